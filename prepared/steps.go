package prepared

import (
	"cmp"
	"slices"
)

// Step is the short way to say what to do with a column. An empty word means none.
type Step struct {
	// Column is the input field's ID.
	Column string `json:"column"`
	// Impute is zero, constant, mean or median for numbers, and mode or constant for categories.
	// Learning fails if all values are missing.
	Impute string `json:"impute"`
	// Constant is a float32, a float64 or a string, as the column is.
	Constant any `json:"constant"`
	// Scale is standard or minmax. Standard divides by n, as scikit-learn does.
	Scale string `json:"scale"`
	// Encode is label or onehot.
	Encode string `json:"encode"`
	// Unknown is what an unseen category gives: error, which is the default; other, which is one more
	// category; or ignore, which is the label -1 or a one-hot block of zeros.
	Unknown string `json:"unknown"`
	// Categories, if any, are fixed. They are like Constant, and are numbered in rising order.
	Categories []any `json:"categories"`
}

// NewRecipe makes a recipe with a step for each input column, in the order of the schema.
// Inferring a column's kind and the rarer settings need ParseRecipe.
func NewRecipe(steps ...Step) (*Recipe, error) {
	s, limits := &shape{invalid: InvalidRecipe}, NoLimits()
	columns := make([]any, len(steps))
	for i, step := range steps {
		s.column = step.Column
		columns[i] = s.spell(step)
	}
	s.column = ""
	r := s.recipe(object{
		"format": recipeFormat, "version": 1.0, "policyVersion": 1.0, "outputDtype": string(Float64), "columns": columns,
		"semanticLimits": object{"maxOutputColumns": float64(SafeLimits().MaxOutputColumns), "maxOutputElementsPerApply": float64(SafeLimits().MaxOutputElementsPerCall)},
	}, &limits)
	if s.err != nil {
		return nil, s.err
	}
	return r, nil
}

func (s *shape) given(stated any) value {
	switch v := stated.(type) {
	case float32:
		return value{dtype: Float32, number: float64(v)}
	case float64:
		return float(v)
	case string:
		return value{dtype: String, text: v}
	}
	s.require(stated == nil, "%v is not a float32, a float64 or a string", stated)
	return value{}
}

func (s *shape) spell(step Step) object {
	impute := object{"op": cmp.Or(step.Impute, none), "constant": s.given(step.Constant).tag(), "allMissing": nil}
	if step.Impute == mean || step.Impute == median || step.Impute == mode {
		impute["allMissing"] = refuse
	}
	kind := object{"op": "declared", "value": "numeric", "rule": nil, "maxCategories": nil}
	column := object{"sourceId": step.Column, "kind": kind, "numeric": nil, "categorical": nil}
	if step.Encode == "" && step.Impute != mode {
		s.require(slices.Contains([]string{"", zero, constant, mean, median}, step.Impute), "%q is not an imputation: zero, constant, mean, median or mode", step.Impute)
		s.require(slices.Contains([]string{"", standard, minmax}, step.Scale), "%q is not a scaling: standard or minmax", step.Scale)
		s.require(len(step.Categories) == 0, "categories need an encoding")
		column["numeric"] = object{"impute": impute, "normalize": object{"op": cmp.Or(step.Scale, none), "ddof": when(step.Scale == standard, 0)}}
		return column
	}
	s.require(step.Scale == "", "a column that is encoded, or filled with its mode, cannot be scaled")
	s.require(slices.Contains([]string{"", mode, constant}, step.Impute), "an encoded column can be filled only with its mode or a constant")
	s.require(slices.Contains([]string{"", refuse, other, "ignore"}, step.Unknown), "unknown must be error, other or ignore")
	unknown := cmp.Or(step.Unknown, refuse)
	if step.Encode == "" || unknown == "ignore" {
		unknown = map[string]string{label: sentinel, onehot: allZero}[step.Encode]
	}
	encode := object{"op": cmp.Or(step.Encode, none), "categories": "discover", "unknown": orNull(unknown), "sentinelLabel": when(unknown == sentinel, -1)}
	if len(step.Categories) > 0 {
		fixed := make([]value, len(step.Categories))
		for i, stated := range step.Categories {
			fixed[i] = s.given(stated)
		}
		slices.SortFunc(fixed, compareValues)
		encode["categories"] = tags(fixed)
	}
	kind["value"], column["categorical"] = "categorical", object{"impute": impute, "encode": encode}
	return column
}
