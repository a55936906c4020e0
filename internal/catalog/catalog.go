// Package catalog holds the plain lists of all that a pipeline can name.
package catalog

import (
	"github.com/headrace/headrace/internal/format"
	"github.com/headrace/headrace/internal/format/csv"
	"github.com/headrace/headrace/internal/format/jsonl"
	"github.com/headrace/headrace/internal/format/table"
	"github.com/headrace/headrace/internal/format/text"
	"github.com/headrace/headrace/internal/op/checks"
	"github.com/headrace/headrace/internal/op/clean"
	"github.com/headrace/headrace/internal/op/columns"
	"github.com/headrace/headrace/internal/op/features"
	"github.com/headrace/headrace/internal/op/groups"
	"github.com/headrace/headrace/internal/op/joins"
	"github.com/headrace/headrace/internal/op/model"
	"github.com/headrace/headrace/internal/op/nested"
	"github.com/headrace/headrace/internal/op/order"
	"github.com/headrace/headrace/internal/op/profile"
	"github.com/headrace/headrace/internal/op/reshape"
	"github.com/headrace/headrace/internal/op/rows"
	"github.com/headrace/headrace/internal/op/series"
	"github.com/headrace/headrace/internal/op/strict"
	"github.com/headrace/headrace/internal/plan"
)

// New returns the built-in catalogue, which the caller may add to.
func New() *plan.Catalog {
	return &plan.Catalog{
		Families: append([]plan.Family{
			{Title: "Choosing rows", Operations: rows.Operations},
			{Title: "Columns", Operations: columns.Operations},
			{Title: "Cleaning", Operations: clean.Operations},
			{Title: "Sequences", Operations: series.Operations},
			{Title: "Ordering", Operations: order.Operations},
			{Title: "Groups", Operations: groups.Operations},
			{Title: "Joins and sets", Operations: joins.Operations},
			{Title: "Reshaping", Operations: reshape.Operations},
			{Title: "Preparing for models", Operations: features.Operations},
			{Title: "Prepared transforms", Operations: model.Operations},
			{Title: "Nested JSON", Operations: nested.Operations},
			{Title: "Profiles", Operations: profile.Operations},
			{Title: "Checks", Operations: checks.Operations},
			{Title: "Strict parsing and ranks", Operations: strict.Steps},
		}, callFamilies()...),
		Recipes: recipes(),
		Codecs: append([]*format.Codec{
			&csv.CSV,
			&csv.TSV,
			&jsonl.Lines,
			&jsonl.Array,
			&text.Codec,
			&table.Codec,
			{Name: "report", Encoder: profile.Report},
		}, binaryCodecs()...),
	}
}
