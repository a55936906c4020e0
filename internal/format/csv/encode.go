package csv

import (
	"bytes"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/format"
	"github.com/headrace/headrace/internal/memory"
	"github.com/headrace/headrace/internal/op"
	"github.com/headrace/headrace/internal/simd"
)

type encodeArgs struct {
	Delimiter delimiter `arg:"delimiter" help:"The separator; \\t is a tab."`
}

type encoder struct {
	schema    column.Schema
	separator byte
}

func bindEncoder(b *op.Binder, a *encodeArgs, separator byte) (op.Bound, error) {
	return op.Bound{Operator: &encoder{b.In, a.Delimiter.or(separator)}, Infallible: !b.In.MayHaveLateKeys()}, nil
}

func (e *encoder) Start(t *flow.Task) error {
	var header []byte
	for _, f := range e.schema {
		header = append(e.appendCell(header, column.Text, []byte(f.Name)), e.separator)
	}
	if len(header) > 0 {
		header[len(header)-1] = '\n'
	}
	t.Write(header)
	return nil
}

func (e *encoder) Process(t *flow.Task, b *column.Batch) (*column.Batch, error) {
	if err := format.RefuseLateKeys(b); err != nil || len(b.Columns) == 0 {
		return nil, err
	}
	var pieces []simd.Piece
	for i := 0; i < len(b.Columns); {
		text, count := b.Verbatim(i, e.separator)
		if count == 0 {
			text, count = e.quote(b.Arena, e.schema[i].Spell(b.Arena, b.Cells(i))), 1
		}
		pieces, i = append(pieces, simd.Piece{Data: text.Data, Spans: text.Bits, After: e.separator}), i+count
	}
	pieces[len(pieces)-1].After = '\n'
	format.WriteRows(t, pieces, b.Len)
	return nil, nil
}

// quote returns the cells as they are written. Most columns need no change, and get none.
func (e *encoder) quote(a *memory.Arena, cells column.Vector) column.Vector {
	special := simd.Special{A: e.separator, B: '"', Below: '\r' + 1, Edge: ' '}
	suspects := simd.FindSpecial(cells.Data, cells.Bits, special, memory.Scratch[int32](a, cells.Len()))
	emptyStrings := 0
	for row, tag := range cells.Tags {
		emptyStrings |= column.Bit(tag == column.Raw) & column.Bit(cells.Bits[row]>>32 == 0)
	}
	if len(suspects) == 0 && emptyStrings == 0 {
		return cells
	}
	out := column.NewBuilder(a, cells.Len())
	for row, tag := range cells.Tags {
		text := cells.Bytes(row)
		if len(suspects) > 0 && int(suspects[0]) == row {
			suspects = suspects[1:]
		} else if len(text) > 0 {
			out.PutText(row, tag, text)
			continue
		}
		out.Close(row, tag, e.appendCell(out.Open(2*len(text)+2), tag, text))
	}
	return out.Vector
}

// appendCell quotes what would not read back the same. An empty Raw cell was read under quoted_nulls=false.
func (e *encoder) appendCell(dst []byte, tag column.Tag, text []byte) []byte {
	start, end := column.BlankBounds(text)
	needed := end-start < len(text) || len(text) == 0 && tag == column.Raw
	for i := 0; i < len(text) && !needed; i++ {
		needed = text[i] == e.separator || text[i] == '"' || text[i] == '\n' || text[i] == '\r'
	}
	if !needed {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for {
		quote := bytes.IndexByte(text, '"')
		if quote < 0 {
			return append(append(dst, text...), '"')
		}
		dst, text = append(append(dst, text[:quote+1]...), '"'), text[quote+1:]
	}
}
