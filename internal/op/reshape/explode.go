package reshape

import (
	"bytes"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/jsontext"
	"github.com/headrace/headrace/internal/memory"
	"github.com/headrace/headrace/internal/op"
)

var explode = &op.Decl[explodeArgs]{
	Name:     "explode",
	Summary:  "Make a row for each piece of a cell's text, or each item of a list.",
	Help:     "Pieces lose their outer blanks. A null cell or an empty list keeps its one row, and nothing after the last delimiter makes none.",
	Examples: []op.Example{{Steps: "explode tags ;", In: "id,tags\n1,red; big\n2,\n", Out: "id,tags\n1,red\n1,big\n2,\n"}},
	Contract: op.Stateless(op.Stable),
	Bind:     bindExplode,
}

type explodeArgs struct {
	Column        op.Column    `arg:"column,positional,required" help:"The column to cut."`
	Delimiter     op.Separator `arg:"delimiter,positional,free" default:"," help:"The text between the pieces."`
	MaxTokens     int64        `arg:"max_tokens_per_row" min:"1" help:"Fail if a cell has more pieces."`
	MaxTokenBytes int          `arg:"max_token_bytes" min:"1" help:"Fail if a piece is longer."`
	expansionCaps
}

func bindExplode(b *op.Binder, a *explodeArgs) (op.Bound, error) {
	reader, err := b.Reader(a.Column, column.AsText)
	if err != nil {
		return op.Bound{}, err
	}
	piece, isList := column.TextFrom("", reader.Field), reader.Field.Type == column.TypeList
	if isList {
		reader.As, piece.Type = column.AsCells, column.TypeUnknown
		if len(reader.Field.Children) > 0 {
			piece = reader.Field.Children[0]
		}
	}
	schema, _ := b.In.With(piece.Named(reader.Field.Name))
	e, delimiter := &expansion{expansionCaps: a.expansionCaps}, a.Delimiter.Bytes()
	return e.bind(schema, func(t *flow.Task, b *column.Batch) (*column.Batch, error) {
		var p *pieces
		if cells, _ := reader.Read(b); isList {
			p = listItems(b, cells)
		} else {
			p = cutPieces(b, cells, delimiter)
		}
		if err := a.check(p); err != nil {
			return nil, err
		}
		if err := e.admit(b, func(row int) int64 { return p.counts[row] }); err != nil {
			return nil, err
		}
		return inParts(t, b, len(p.sources), func(start, end int) *column.Batch {
			return b.Take(p.sources[start:end]).With(reader.Index, column.Vector{Tags: p.Tags[start:end], Bits: p.Bits[start:end], Data: p.Data})
		})
	}), nil
}

// pieces are the new cells, with the row that each comes from, and how many each row has.
type pieces struct {
	*column.Builder
	sources []int32
	counts  []int64
}

// newPieces has room for a piece after each delimiter.
func newPieces(b *column.Batch, cells column.Vector, delimiter []byte) *pieces {
	most := b.Len
	for row, tag := range cells.Tags {
		if tag.IsSpan() {
			most += bytes.Count(cells.Bytes(row), delimiter)
		}
	}
	return &pieces{column.NewBuilder(b.Arena, most), memory.Scratch[int32](b.Arena, most)[:0], memory.Scratch[int64](b.Arena, b.Len)}
}

// listItems leaves a cell that is no list as it is.
func listItems(b *column.Batch, cells column.Vector) *pieces {
	p := newPieces(b, cells, []byte{','})
	for row := range b.Len {
		cell, first := cells.At(row), len(p.sources)
		if jsontext.FromCell(cell).IsArray() {
			for items := jsontext.Walk(cell.Text); items.Next(); p.sources = append(p.sources, int32(row)) {
				items.Value.Put(p.Builder, len(p.sources))
			}
			cell = column.NullValue
		}
		if len(p.sources) == first {
			p.Put(first, cell)
			p.sources = append(p.sources, int32(row))
		}
		p.counts[row] = int64(len(p.sources) - first)
	}
	return p
}

func cutPieces(b *column.Batch, texts column.Vector, delimiter []byte) *pieces {
	p := newPieces(b, texts, delimiter)
	p.Data = texts.Data
	for row, tag := range texts.Tags {
		if tag.IsSpan() {
			tag = column.Text
		}
		text, first := texts.Bytes(row), len(p.sources)
		for at := 0; at == 0 || at < len(text); {
			piece, _, _ := bytes.Cut(text[at:], delimiter)
			start, end := column.BlankBounds(piece)
			p.Set(len(p.sources), tag, texts.Bits[row])
			p.Narrow(len(p.sources), at+start, at+end)
			p.sources, at = append(p.sources, int32(row)), at+len(piece)+len(delimiter)
		}
		p.counts[row] = int64(len(p.sources) - first)
	}
	return p
}

func (a *explodeArgs) check(p *pieces) error {
	if a.MaxTokens == 0 && a.MaxTokenBytes == 0 {
		return nil
	}
	for i, row := range p.sources {
		if a.MaxTokens > 0 && p.counts[row] > a.MaxTokens {
			return capPassed(int(row), "the cell has more pieces", "max_tokens_per_row", a.MaxTokens)
		}
		if a.MaxTokenBytes > 0 && p.Tags[i].IsSpan() && len(p.Bytes(i)) > a.MaxTokenBytes {
			return capPassed(int(row), "a piece of the cell is longer", "max_token_bytes", int64(a.MaxTokenBytes))
		}
	}
	return nil
}
