package format

import (
	"encoding/json"

	"github.com/headrace/headrace/internal/args"
	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/simd"
)

// WriteRows writes each row as its pieces in turn.
func WriteRows(t *flow.Task, pieces []simd.Piece, rows int) {
	if len(pieces) == 1 && !pieces[0].Constant {
		if whole, ok := contiguous(&pieces[0]); ok {
			t.Write(whole)
			return
		}
	}
	out := t.Arena.Bytes(simd.InterleavedSize(pieces, rows))
	simd.Interleave(out, pieces, rows)
	t.Write(out)
}

// contiguous returns the rows without a copy if they already lie in the input as they are to be written.
func contiguous(p *simd.Piece) ([]byte, bool) {
	first := int(uint32(p.Spans[0]))
	next := first
	for _, span := range p.Spans {
		end := next + int(span>>32)
		if int(uint32(span)) != next || end >= len(p.Data) || p.Data[end] != p.After {
			return nil, false
		}
		next = end + 1
	}
	return p.Data[first:next], true
}

// RefuseLateKeys fails at the first row with a JSON key for which an output with fixed columns has no place.
func RefuseLateKeys(b *column.Batch) error {
	late, _ := b.HiddenCells(column.LateKeys)
	for row := range late.Tags {
		if text := late.Bytes(row); len(text) > 0 {
			members, _ := args.Members(json.RawMessage("{" + string(text) + "}"))
			key := members[0].Key
			return column.Fail(row, diag.Data("the key %q first appears after the sample, and the output's columns are already fixed", diag.Shorten(key)).
				WithFix("Declare it on the input codec with types=%s:string, name the columns with select, or write jsonl.", args.Quote(diag.Shorten(key))))
		}
	}
	return nil
}
