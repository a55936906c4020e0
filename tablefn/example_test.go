package tablefn_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/headrace/headrace"
	"github.com/headrace/headrace/tablefn"
)

var double = tablefn.RowTransform{
	Info: tablefn.Info{Name: "double", Args: []tablefn.Arg{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}},
	Bind: tablefn.Returns(arrow.Field{Name: "twice", Type: arrow.PrimitiveTypes.Int64}),
	Process: func(p *tablefn.Params, in arrow.RecordBatch) (tablefn.Result, error) {
		numbers := in.Column(0).(*array.Int64)
		out := array.NewRecordBuilder(memory.DefaultAllocator, p.OutputSchema)
		var parents []int32
		for row := range numbers.Len() {
			if numbers.IsValid(row) {
				out.Field(0).(*array.Int64Builder).Append(2 * numbers.Value(row))
				parents = append(parents, int32(row))
			}
		}
		return tablefn.Result{Batch: out.NewRecordBatch(), ParentRows: parents}, nil
	},
}

func Example() {
	pipeline, err := headrace.Compile("csv | call double qty | csv", double)
	if err == nil {
		_, err = pipeline.Run(context.Background(), strings.NewReader("id,qty\n007,2\n008,\n009,5\n"), os.Stdout, nil)
	}
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// id,qty,twice
	// 007,2,4
	// 009,5,10
}
