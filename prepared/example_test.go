package prepared_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/headrace/headrace/prepared"
)

func Example() {
	ctx := context.Background()
	schema := []prepared.Field{{ID: "age", DType: prepared.Float64}, {ID: "city", DType: prepared.String}}
	recipe, err := prepared.NewRecipe(
		prepared.Step{Column: "age", Impute: "median", Scale: "minmax"},
		prepared.Step{Column: "city", Encode: "onehot", Unknown: "ignore"},
	)
	if err != nil {
		log.Fatal(err)
	}
	analyzer, err := recipe.Analyzer(schema, prepared.Limits{})
	if err != nil {
		log.Fatal(err)
	}
	reference := prepared.Table{Rows: 3, Columns: []prepared.Column{{Float64: []float64{20, 30, 60}}, {String: []string{"Oslo", "Lima", "Oslo"}}}}
	if err := analyzer.Push(ctx, reference); err != nil {
		log.Fatal(err)
	}
	plan, err := analyzer.Finalize(ctx)
	if err != nil {
		log.Fatal(err)
	}

	applier, err := plan.Apply(schema, prepared.Limits{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := applier.Run(ctx, prepared.Table{Rows: 2, Columns: []prepared.Column{{Float64: []float64{math.NaN(), 40}}, {String: []string{"Oslo", "Pune"}}}})
	fmt.Println(plan.Columns()[1].Outputs, result.Data, err)
	// Output: [city_Lima city_Oslo] [0.25 0 1 0.5 0 0] <nil>
}
