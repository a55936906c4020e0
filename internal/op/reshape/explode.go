package reshape

import (
	"bytes"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/memory"
	"github.com/headrace/headrace/internal/op"
)

var explode = &op.Decl[explodeArgs]{
	Name:     "explode",
	Summary:  "Make a row for each piece of a cell's text.",
	Help:     "Pieces lose their outer blanks. A null cell keeps its one row, and nothing after the last delimiter makes none.",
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
	schema, _ := b.In.With(column.Field{Name: reader.Field.Name, Type: column.TypeString})
	e, delimiter := &expansion{expansionCaps: a.expansionCaps}, a.Delimiter.Bytes()
	return e.bind(schema, func(t *flow.Task, b *column.Batch) (*column.Batch, error) {
		texts, _ := reader.Read(b)
		p := cutPieces(b, texts, delimiter)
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
	column.Vector
	sources []int32
	counts  []int64
}

func cutPieces(b *column.Batch, texts column.Vector, delimiter []byte) *pieces {
	most := b.Len
	for row := range b.Len {
		most += bytes.Count(texts.Bytes(row), delimiter)
	}
	p := &pieces{column.NewVector(b.Arena, most), memory.Scratch[int32](b.Arena, most)[:0], memory.Scratch[int64](b.Arena, b.Len)}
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
