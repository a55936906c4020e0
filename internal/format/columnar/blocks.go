package columnar

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/headrace/headrace/internal/arrowconv"
	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/format"
	"github.com/headrace/headrace/internal/memory"
	"github.com/headrace/headrace/internal/op"
)

const blockBytes = 2 << 20

// blockWriter writes one format. size is about what the block takes in memory.
type blockWriter interface {
	writeBlock(t *flow.Task, block arrow.RecordBatch, size int64) error
	Close() error
}

// blocks is an encoder. Workers convert their batches side by side; then, in order, rows gather into
// blocks that end by the rows' count and size alone, so that batch cuts do not show in the file.
type blocks struct {
	schema   column.Schema
	target   *arrow.Schema
	mostRows int
	open     func(out io.Writer, schema *arrow.Schema) (blockWriter, error)

	// Owned by the lane.
	out    format.TaskWriter
	writer blockWriter
	// pieces are each column's parts of the block so far.
	pieces [][]arrow.Array
	rows   int
	size   int64
}

func bindBlocks(b *op.Binder, storable retyping, mostRows int, open func(io.Writer, *arrow.Schema) (blockWriter, error)) (op.Bound, error) {
	fields := arrowconv.ExportSchema(b.In).Fields()
	for i := range fields {
		fields[i] = storable.field(fields[i])
	}
	b.Memory.Force(2 * blockBytes)
	e := &blocks{schema: b.In, target: arrow.NewSchema(fields, nil), mostRows: mostRows, open: open, pieces: make([][]arrow.Array, len(fields))}
	return op.Bound{Operator: e, Lanes: 1}, nil
}

func (e *blocks) Start(t *flow.Task) (err error) {
	e.out.Task = t
	e.writer, err = e.open(&e.out, e.target)
	return e.explain(err)
}

func (e *blocks) Process(t *flow.Task, b *column.Batch) (*column.Batch, error) {
	if err := format.RefuseLateKeys(b); err != nil {
		return nil, err
	}
	record, err := arrowconv.Export(b, e.schema, e.target)
	if err != nil {
		return nil, err
	}
	sizes := e.rowSizes(b)
	return nil, t.InOrder(0, func() error {
		e.out.Task = t
		start := 0
		for row, size := range sizes {
			e.rows, e.size = e.rows+1, e.size+size
			if isFull := e.rows == e.mostRows || e.size >= blockBytes; isFull || row == len(sizes)-1 {
				for i, values := range record.Columns() {
					e.pieces[i] = append(e.pieces[i], array.NewSlice(values, int64(start), int64(row+1)))
				}
				if start = row + 1; isFull {
					if err := e.flush(); err != nil {
						return err
					}
				}
			}
		}
		return nil
	})
}

func (e *blocks) rowSizes(b *column.Batch) []int64 {
	sizes := memory.Scratch[int64](b.Arena, b.Len)
	column.Fill(sizes, 8*int64(len(e.schema)))
	for i := range e.schema {
		if _, isFixed := e.target.Field(i).Type.(arrow.FixedWidthDataType); isFixed {
			continue
		}
		cells := b.Cells(i)
		for row, tag := range cells.Tags {
			sizes[row] += cells.Bits[row] >> 32 * int64(column.Bit(tag.IsSpan()))
		}
	}
	return sizes
}

func (e *blocks) flush() error {
	columns := make([]arrow.Array, len(e.pieces))
	for i, pieces := range e.pieces {
		var err error
		if columns[i], err = array.Concatenate(pieces, arrowmemory.DefaultAllocator); err != nil {
			return e.explain(err)
		}
		clear(pieces)
		e.pieces[i] = pieces[:0]
	}
	err := e.writer.writeBlock(e.out.Task, array.NewRecordBatch(e.target, columns, int64(e.rows)), e.size)
	e.rows, e.size = 0, 0
	return e.explain(err)
}

func (e *blocks) Finish(t *flow.Task) (flow.Stream, error) {
	if e.out.Task = t; e.rows > 0 {
		if err := e.flush(); err != nil {
			return nil, err
		}
	}
	return nil, e.explain(e.writer.Close())
}

func (e *blocks) explain(err error) error {
	if err == nil || e.out.Err != nil {
		return e.out.Err
	} else if cause := context.Cause(e.out.Task.Context); cause != nil {
		return cause
	}
	return diag.Data("the table cannot be written in this format (%v)", err).WithFix("Convert the column with cast, or leave it out with drop.")
}
