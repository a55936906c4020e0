// Functions is the headrace command with three table functions of its own, one of each kind.
//
//	go run ./examples/functions -i examples/orders.csv 'csv | call instalments price 3 | head 6'
//	go run ./examples/functions worker
package main

import (
	"iter"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/headrace/headrace"
	"github.com/headrace/headrace/tablefn"
)

func main() { headrace.Main(instalments, countNulls, lastShare) }

var (
	integer = arrow.PrimitiveTypes.Int64
	float   = arrow.PrimitiveTypes.Float64
)

// instalments makes many rows from one.
var instalments = tablefn.RowTransform{
	Info: tablefn.Info{
		Name:        "instalments",
		Description: "Spread an amount over some months, to the cent.",
		Args:        []tablefn.Arg{{Name: "amount", Type: float}, {Name: "months", Type: arrow.PrimitiveTypes.Int16, Default: 12}},
	},
	Bind: tablefn.Returns(arrow.Field{Name: "month", Type: integer}, arrow.Field{Name: "due", Type: float}),
	Process: func(p *tablefn.Params, in arrow.RecordBatch) (tablefn.Result, error) {
		amounts, months := in.Column(0).(*array.Float64), in.Column(1).(*array.Int16)
		out := array.NewRecordBuilder(memory.DefaultAllocator, p.OutputSchema)
		var parents []int32
		for row := range amounts.Len() {
			if amounts.IsNull(row) || months.IsNull(row) {
				continue
			}
			cents, count := int64(math.Round(amounts.Value(row)*100)), int64(months.Value(row))
			for month := range count {
				out.Field(0).(*array.Int64Builder).Append(month + 1)
				out.Field(1).(*array.Float64Builder).Append(float64(cents*(month+1)/count-cents*month/count) / 100)
				parents = append(parents, int32(row))
			}
		}
		return tablefn.Result{Batch: out.NewRecordBatch(), ParentRows: parents}, nil
	},
}

// countNulls keeps a state for each worker, and adds them up at the end.
var countNulls = tablefn.TableInOut[map[string]int64]{
	Info:         tablefn.Info{Name: "count_nulls", Description: "Count the nulls of each column."},
	Bind:         tablefn.Returns(arrow.Field{Name: "name", Type: arrow.BinaryTypes.String}, arrow.Field{Name: "nulls", Type: integer}),
	InitialState: func(*tablefn.Params) (map[string]int64, error) { return map[string]int64{}, nil },
	Process: func(_ *tablefn.Params, nulls *map[string]int64, in arrow.RecordBatch) (tablefn.Result, error) {
		for i, values := range in.Columns() {
			(*nulls)[in.ColumnName(i)] += int64(values.NullN())
		}
		return tablefn.Result{}, nil
	},
	Finalize: func(p *tablefn.Params, states []map[string]int64, emit tablefn.Emit) error {
		out := array.NewRecordBuilder(memory.DefaultAllocator, p.OutputSchema)
		for _, field := range p.InputSchema.Fields() {
			var total int64
			for _, nulls := range states {
				total += nulls[field.Name]
			}
			out.Field(0).(*array.StringBuilder).Append(field.Name)
			out.Field(1).(*array.Int64Builder).Append(total)
		}
		return emit(out.NewRecordBatch())
	},
}

// lastShare needs the whole input, and reads it twice.
var lastShare = tablefn.Buffering{
	Info: tablefn.Info{
		Name:        "last_share",
		Description: "Keep the last part of the rows.",
		NamedArgs:   []tablefn.Arg{{Name: "share", Type: float, Default: 0.1, Doc: "From 0 to 1."}},
	},
	Finalize: func(p *tablefn.Params, kept iter.Seq2[arrow.RecordBatch, error], emit tablefn.Emit) error {
		var rows int64
		for batch, err := range kept {
			if err != nil {
				return err
			}
			rows += batch.NumRows()
		}
		skip := rows - int64(math.Round(float64(rows)*p.Args.Float("share")))
		for batch, err := range kept {
			if err == nil && skip < batch.NumRows() {
				err = emit(batch.NewSlice(max(skip, 0), batch.NumRows()))
			}
			if err != nil {
				return err
			}
			skip -= batch.NumRows()
		}
		return nil
	},
}
