package prepared_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/headrace/headrace/prepared"
)

type hexRows [][]*string

type vectors struct {
	Recipes       map[string]json.RawMessage
	SemanticCases []struct {
		ID, Recipe string
		InputDtype prepared.DType
		Analyze    struct {
			Rows        hexRows
			ChunkSplits [][]int
		}
		Apply         struct{ Rows, ExpectedRows hexRows }
		ExpectedPlan  map[string]any
		ExpectedError struct {
			Code  prepared.Code
			Phase string
		}
	}
	SqrtCases       []struct{ ID, Input, Expected string }
	ValidationCases []struct {
		ID, Recipe, Phase string
		Rows              hexRows
		ExpectedCode      prepared.Code
		Mutation          struct {
			Recipe, Path string
			Value        any
		}
	}
}

func readVectors(t *testing.T) (v vectors) {
	text, err := os.ReadFile("../../shared/spec/prepared-vectors.json")
	if err != nil {
		t.Skip("prepared-vectors.json is absent")
	}
	if err := json.Unmarshal(text, &v); err != nil || len(v.SemanticCases) == 0 {
		t.Fatal(err)
	}
	return v
}

func fromHex(text string) float64 {
	bits, _ := strconv.ParseUint(text, 16, 64)
	return math.Float64frombits(bits)
}

func (rows hexRows) table() prepared.Table {
	var c prepared.Column
	for _, row := range rows {
		x := math.NaN()
		if row[0] != nil {
			x = fromHex(*row[0])
		}
		c.Float64, c.Float32 = append(c.Float64, x), append(c.Float32, float32(x))
	}
	return prepared.Table{Rows: len(rows), Columns: []prepared.Column{c}}
}

func codeOf(err error) prepared.Code {
	if fault, ok := errors.AsType[*prepared.Error](err); ok {
		return fault.Code
	}
	return 0
}

// learn returns a plan, or else the phase that failed and its error.
func learn(t *testing.T, recipe []byte, dtype prepared.DType, rows hexRows, split []int) (*prepared.Plan, string, error) {
	r, err := prepared.ParseRecipe(recipe, prepared.Limits{})
	if err != nil {
		return nil, "recipe", err
	}
	a := must(r.Analyzer([]prepared.Field{{ID: "x0", DType: cmp.Or(dtype, prepared.Float64)}}, prepared.Limits{}))
	for _, size := range split {
		if err := a.Push(t.Context(), rows[:size].table()); err != nil {
			return nil, "analyze", err
		}
		rows = rows[size:]
	}
	p, err := a.Finalize(t.Context())
	return p, "finalize", err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSemanticVectors(t *testing.T) {
	v := readVectors(t)
	for _, c := range v.SemanticCases {
		t.Run(c.ID, func(t *testing.T) {
			var first []byte
			for _, split := range c.Analyze.ChunkSplits {
				p, phase, err := learn(t, v.Recipes[c.Recipe], c.InputDtype, c.Analyze.Rows, split)
				var result prepared.Dense
				if err == nil {
					file := must(p.Export(prepared.Limits{}))
					if first != nil && !bytes.Equal(file, first) || p.Version() != 1 {
						t.Errorf("the split %v gives another plan", split)
					}
					first, p, phase = file, must(prepared.Import(file, prepared.Limits{})), "apply"
					for key, want := range c.ExpectedPlan {
						if got := planFacts(file)[key]; !reflect.DeepEqual(got, want) {
							t.Errorf("%s is %v, want %v", key, got, want)
						}
					}
					result, err = must(p.Apply(p.Schema(), prepared.Limits{})).Run(t.Context(), c.Apply.Rows.table())
				}
				if codeOf(err) != c.ExpectedError.Code || err != nil && phase != c.ExpectedError.Phase {
					t.Fatalf("%s gives %v, want %+v", phase, err, c.ExpectedError)
				}
				var got, want []string
				for _, x := range result.Data {
					got = append(got, fmt.Sprintf("%016x", math.Float64bits(x)))
				}
				for _, row := range c.Apply.ExpectedRows {
					for _, cell := range row {
						want = append(want, *cmp.Or(cell, new("7ff8000000000000")))
					}
				}
				if !reflect.DeepEqual(got, want) {
					t.Errorf("got %v, want %v", got, want)
				}
			}
		})
	}
}

// planFacts spells a plan of one column as the vectors do.
func planFacts(file []byte) map[string]any {
	type tag struct{ V any }
	var plan struct {
		OutputSchema []struct{ ID string }
		Steps        []struct {
			Kind                 string
			Numeric, Categorical struct {
				Impute     struct{ Value tag }
				Normalize  struct{ Location, Scale tag }
				Categories []tag
				Encode     map[string]any
			}
		}
	}
	_ = json.Unmarshal(file[52:], &plan)
	s, ids, categories := plan.Steps[0], []any{}, []any{}
	for _, field := range plan.OutputSchema {
		ids = append(ids, field.ID)
	}
	for _, category := range s.Categorical.Categories {
		categories = append(categories, category.V)
	}
	return map[string]any{
		"kind": s.Kind, "outputIds": ids, "categories": categories, "impute": cmp.Or(s.Numeric.Impute.Value.V, s.Categorical.Impute.Value.V),
		"location": s.Numeric.Normalize.Location.V, "scale": s.Numeric.Normalize.Scale.V,
		"unknown": s.Categorical.Encode["unknown"], "sentinelLabel": s.Categorical.Encode["sentinelLabel"], "otherOrdinal": s.Categorical.Encode["otherOrdinal"],
	}
}

func TestSquareRootVectors(t *testing.T) {
	for _, c := range readVectors(t).SqrtCases {
		if got := math.Sqrt(fromHex(c.Input)); got != fromHex(c.Expected) {
			t.Errorf("%s gives %x", c.ID, got)
		}
	}
}

// withMember sets the member of a JSON text that a pointer names.
func withMember(text []byte, pointer string, value any) []byte {
	if pointer == "" {
		return text
	}
	var document any
	_ = json.Unmarshal(text, &document)
	keys, at := strings.Split(pointer, "/")[1:], document
	for _, key := range keys[:len(keys)-1] {
		if index, err := strconv.Atoi(key); err == nil {
			at = at.([]any)[index]
		} else {
			at = at.(map[string]any)[key]
		}
	}
	at.(map[string]any)[keys[len(keys)-1]] = value
	return must(json.Marshal(document))
}

func TestValidationVectors(t *testing.T) {
	v := readVectors(t)
	for _, c := range v.ValidationCases {
		recipe := withMember(v.Recipes[cmp.Or(c.Mutation.Recipe, c.Recipe)], c.Mutation.Path, c.Mutation.Value)
		_, phase, err := learn(t, recipe, "", c.Rows, []int{len(c.Rows)})
		if c.Phase == "recipe" && phase != "recipe" {
			phase, err = "recipe", nil
		}
		if codeOf(err) != c.ExpectedCode || !strings.HasPrefix(c.Phase, phase) {
			t.Errorf("%s: %s gives %v, want %d at %s", c.ID, phase, err, c.ExpectedCode, c.Phase)
		}
	}
}

func TestKnownAnswer(t *testing.T) {
	p, _, err := learn(t, must(prepared.NewRecipe(prepared.Step{Column: "x0"})).JSON(), "", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	file := must(p.Export(prepared.Limits{}))
	const header = "544654520100000034000000d403000000000000b11e01f8a0152e7d64b623a728bb04e0d2edb22a1f98f3601b3bda44a70f9d1e"
	if fmt.Sprintf("%x", file[:52]) != header || !bytes.Equal(file, must(os.ReadFile("testdata/known-answer.tftr"))) {
		t.Errorf("the plan is %q", file)
	}
}
