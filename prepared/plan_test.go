package prepared_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/headrace/headrace/prepared"
)

var nan = math.NaN()

func numbers(cells ...float64) prepared.Table {
	return prepared.Table{Rows: len(cells), Columns: []prepared.Column{{Float64: cells}}}
}

// words are missing where they are "?".
func words(cells ...string) prepared.Table {
	validity := make([]byte, len(cells)/8+1)
	for row, cell := range cells {
		if cell != "?" {
			validity[row/8] |= 1 << (row % 8)
		}
	}
	return prepared.Table{Rows: len(cells), Columns: []prepared.Column{{String: cells, Validity: validity}}}
}

func fit(ctx context.Context, r *prepared.Recipe, limits prepared.Limits, tables ...prepared.Table) (*prepared.Plan, error) {
	field := prepared.Field{ID: "x0", DType: prepared.Float64}
	if tables[0].Columns[0].String != nil {
		field.DType = prepared.String
	}
	a, err := r.Analyzer([]prepared.Field{field}, limits)
	for i := 0; i < len(tables) && err == nil; i++ {
		err = a.Push(ctx, tables[i])
	}
	if err != nil {
		return nil, err
	}
	return a.Finalize(ctx)
}

func recipeOf(step prepared.Step) *prepared.Recipe {
	step.Column = "x0"
	return must(prepared.NewRecipe(step))
}

// inferring makes a step's column one whose kind is inferred from up to three categories.
func inferring(step prepared.Step) *prepared.Recipe {
	text := withMember(recipeOf(step).JSON(), "/columns/0/kind", map[string]any{"op": "infer", "value": nil, "rule": "finite-integer-cardinality-v1", "maxCategories": 3})
	numeric := `"numeric":{"impute":{"op":"none","constant":null,"allMissing":null},"normalize":{"op":"minmax","ddof":null}}`
	return must(prepared.ParseRecipe(bytes.Replace(text, []byte(`"numeric":null`), []byte(numeric), 1), prepared.Limits{}))
}

func TestWhatNeedsOurOwnVersion(t *testing.T) {
	fixed := prepared.Step{Impute: "mode", Encode: "label", Categories: []any{9.0, 1.0, 2.0}}
	lenient := fixed
	lenient.Unknown = "other"
	for _, c := range []struct {
		recipe         *prepared.Recipe
		reference, new prepared.Table
		want           string
	}{
		{recipeOf(fixed), numbers(2, 2, 1), numbers(9, nan), "1 [2 1]"},
		{recipeOf(prepared.Step{Impute: "constant", Constant: 5.0}), numbers(1), numbers(nan), "1 [5]"},
		{recipeOf(prepared.Step{Impute: "mode", Encode: "label"}), words("é", "b", "", "b", "é", "?"), words("é", "", "?"), "1001 [2 0 1]"},
		{recipeOf(prepared.Step{Encode: "onehot", Unknown: "other", Categories: []any{"b", "a"}}), words("z"), words("b", "?"), "1001 [0 1 0 0 0 1]"},
		{recipeOf(prepared.Step{Impute: "constant", Constant: "none", Encode: "label"}), words("a", "z"), words("?", "z"), "1001 [1 2]"},
		{recipeOf(prepared.Step{Impute: "constant", Constant: -1.0, Encode: "onehot"}), numbers(nan, 4), numbers(nan), "1001 [1 0]"},
		{recipeOf(prepared.Step{Encode: "label"}), words("a"), words("a", "b\x1b"), `column "x0", row 2: "b\x1b" is not among the column's categories (code 108)`},
		{recipeOf(prepared.Step{Impute: "mode", Encode: "label"}), words("?"), words(), `column "x0": there is no value to take the mode of (code 103)`},
		{recipeOf(prepared.Step{}), words("a"), words(), `column "x0": it holds text, so it needs label or one-hot encoding (code 102)`},
		{inferring(fixed), numbers(2, 2, 1), numbers(9, nan), "1001 [2 1]"},
		{inferring(fixed), numbers(0, 1, 2, 4), numbers(1), "1001 [0.25]"},
		{inferring(fixed), numbers(1, 7), numbers(), `column "x0": "7" is not among the column's categories (code 108)`},
		{inferring(lenient), numbers(7, 7, 1), numbers(7, nan), "1001 [3 0]"},
		{inferring(prepared.Step{Impute: "constant", Constant: 0.5, Encode: "label"}), numbers(0, 1, 2), numbers(nan, 2), "1001 [1 3]"},
		{inferring(prepared.Step{Encode: "label"}), words("a", "b", "c", "d"), words("d"), "1001 [3]"},
	} {
		p, err := fit(t.Context(), c.recipe, prepared.Limits{}, c.reference)
		var result prepared.Dense
		if err == nil {
			p = must(prepared.Import(must(p.Export(prepared.Limits{})), prepared.Limits{}))
			result, err = must(p.Apply(p.Schema(), prepared.Limits{})).Run(t.Context(), c.new)
		}
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(p.Version(), result.Data)
		}
		if got != c.want {
			t.Errorf("%s\ngives %s, want %s", c.recipe.JSON(), got, c.want)
		}
	}
}

func TestMedianAndCutsOnGeneratedData(t *testing.T) {
	random, recipe := rand.New(rand.NewPCG(1, 2)), recipeOf(prepared.Step{Impute: "median", Scale: "standard"})
	for round := range 120 {
		cells := make([]float64, 1+random.IntN(9000))
		for i := range cells {
			cells[i] = [...]float64{random.NormFloat64(), float64(random.IntN(3)), float64(i), float64(min(i, len(cells)-i)), 7, float64(i % 2 * i)}[round%6]
		}
		sorted, cut := slices.Sorted(slices.Values(cells)), random.IntN(len(cells))
		whole := must(fit(t.Context(), recipe, prepared.Limits{}, numbers(cells...)))
		if got, want := whole.Columns()[0].Fill, sorted[len(cells)/2]/2+sorted[(len(cells)-1)/2]/2; got != want {
			t.Fatalf("round %d: the median is %v, want %v", round, got, want)
		}
		parts := must(fit(t.Context(), recipe, prepared.Limits{}, numbers(cells[:cut]...), numbers(cells[cut:]...)))
		if !bytes.Equal(must(whole.Export(prepared.Limits{})), must(parts.Export(prepared.Limits{}))) {
			t.Fatalf("round %d: a cut at %d changes the plan", round, cut)
		}
	}
}

func TestLimitsAndCancelling(t *testing.T) {
	table, onehot := numbers(1, 2, 3, 4), recipeOf(prepared.Step{Encode: "onehot"})
	for name, limits := range map[string]prepared.Limits{
		"max_analyzer_rows": {MaxAnalyzerRows: 7}, "max_analyzer_input_bytes": {MaxAnalyzerInputBytes: 63}, "max_resident_state_bytes": {MaxResidentStateBytes: 300},
		"max_categories_per_column": {MaxCategoriesPerColumn: 3}, "max_total_categories": {MaxTotalCategories: 3}, "max_output_columns": {MaxOutputColumns: 3},
		"max_plan_bytes": {MaxPlanBytes: 99}, "max_json_depth": {MaxJSONDepth: 3}, "max_object_keys": {MaxObjectKeys: 9}, "max_string_bytes": {MaxStringBytes: 9},
		"max_decoded_string_bytes": {MaxDecodedStringBytes: 99}, "max_apply_rows": {MaxApplyRows: 3}, "max_apply_input_bytes": {MaxApplyInputBytes: 31},
		"max_output_elements_per_call": {MaxOutputElementsPerCall: 15}, "max_allocation_bytes": {MaxAllocationBytes: 127},
	} {
		p, err := fit(t.Context(), onehot, limits, table, table)
		if err == nil {
			p, err = prepared.Import(must(p.Export(prepared.Limits{})), limits)
		}
		if err == nil {
			_, err = must(p.Apply(p.Schema(), limits)).Run(t.Context(), table)
		}
		if codeOf(err) != prepared.ResourceLimit || !strings.Contains(err.Error(), name) {
			t.Errorf("%s gives %v", name, err)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	p := must(fit(t.Context(), onehot, prepared.Limits{}, table))
	a := must(p.Apply(p.Schema(), prepared.Limits{}))
	if result, err := a.Run(cancelled, table); codeOf(err) != prepared.Cancelled || !errors.Is(err, context.Canceled) || result.Data != nil {
		t.Errorf("a cancelled run gives %v, %v", result, err)
	}
	if _, err := a.Run(t.Context(), table); codeOf(err) != prepared.InvalidState {
		t.Errorf("the next run gives %v", err)
	}
}

// The samples were written by headrace fit, and must never change.
func TestStoredPlansStillApply(t *testing.T) {
	for name, want := range map[string]string{"v1": "1 [0.5 0 1 0]", "v1001": "1001 [0.5 0 1 0]"} {
		p := must(prepared.Import(must(os.ReadFile("testdata/"+name+".tftr")), prepared.Limits{}))
		table := prepared.Table{Rows: 1, Columns: []prepared.Column{{Float64: []float64{nan}}, {Float64: []float64{2}, String: []string{"Oslo"}}}}
		if got := fmt.Sprint(p.Version(), must(must(p.Apply(p.Schema(), prepared.Limits{})).Run(t.Context(), table)).Data); got != want {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
}

// sealed gives a payload a header with the right size and hash.
func sealed(header, payload []byte) []byte {
	sum := sha256.Sum256(payload)
	return slices.Concat(binary.LittleEndian.AppendUint64(slices.Clone(header[:12]), uint64(len(payload))), sum[:], payload)
}

func TestDamagedPlansAreRefused(t *testing.T) {
	file := must(os.ReadFile("testdata/v1.tftr"))
	for at := 1; at < len(file); at++ {
		altered, want := slices.Clone(file), prepared.CorruptPlan
		if altered[at]++; at >= 4 && at < 8 {
			want = prepared.UnsupportedVersion
		}
		_, cutErr := prepared.Import(file[:at], prepared.Limits{})
		if _, err := prepared.Import(altered, prepared.Limits{}); codeOf(err) != want || codeOf(cutErr) != prepared.CorruptPlan {
			t.Fatalf("at byte %d, a change gives %v and a cut %v", at, err, cutErr)
		}
	}
	const two, three = `{"t":"f64","v":"4000000000000000"}`, `{"t":"f64","v":"4008000000000000"}`
	for _, c := range []struct {
		old, new string
		want     prepared.Code
	}{
		{`{"format"`, `{ "format"`, 0}, {`{"format"`, `{"a":1,"format"`, 0}, {`"steps":`, `"steps":[],"steps":`, 0}, {`"age"`, `"\u0061ge"`, 0},
		{`"stateVersion":1`, `"stateVersion":1.0`, 0}, {`"recipeSha256":"`, `"recipeSha256":"0`, 0}, {`"role":"onehot"`, `"role":"label"`, 0},
		{`"scale":{"t":"f64","v":"4`, `"scale":{"t":"f64","v":"c`, 0}, {`"location":{"t":"f64","v":"403`, `"location":{"t":"f64","v":"7ff`, 0},
		{two + "," + three, three + "," + two, 0}, {two + "," + three, two + "," + two, 0}, {`"otherOrdinal":null`, `"otherOrdinal":3`, 0},
		{`"kind":"numeric"`, `"kind":"categorical"`, 0}, {`"op":"mode","value":{"t":"f64","v":"3`, `"op":"mode","value":{"t":"f64","v":"2`, 0},
		{`"stateVersion":1`, `"stateVersion":2`, prepared.UnsupportedVersion}, {`],"version":1}`, `],"version":2}`, prepared.UnsupportedVersion},
		{`],"version":1}`, `],"version":1001}`, 0},
	} {
		_, err := prepared.Import(sealed(file, bytes.Replace(file[52:], []byte(c.old), []byte(c.new), 1)), prepared.Limits{})
		if codeOf(err) != cmp.Or(c.want, prepared.CorruptPlan) {
			t.Errorf("%s as %s gives %v", c.old, c.new, err)
		}
	}
}

// The payload gets a right hash, so that the fuzzer reaches the reader behind it.
func FuzzImport(f *testing.F) {
	for _, name := range []string{"known-answer", "v1", "v1001"} {
		f.Add(must(os.ReadFile("testdata/" + name + ".tftr")))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, err := prepared.Import(file, prepared.Limits{}); err != nil && len(file) >= 52 {
			file = sealed(file, file[52:])
		}
		p, err := prepared.Import(file, prepared.Limits{})
		if err != nil {
			if codeOf(err) == 0 {
				t.Fatalf("the error has no code: %v", err)
			}
			return
		}
		if !bytes.Equal(must(p.Export(prepared.Limits{})), file) {
			t.Fatal("the plan exports other bytes")
		}
		column := prepared.Column{Float32: []float32{0, 2, 1}, Float64: []float64{0, 2, 1}, String: []string{"", "Oslo", "a"}, Validity: []byte{6}}
		table := prepared.Table{Rows: 3, Columns: slices.Repeat([]prepared.Column{column}, len(p.Schema()))}
		if _, err := must(p.Apply(p.Schema(), prepared.Limits{})).Run(t.Context(), table); err != nil && codeOf(err) != prepared.UnknownCategory && codeOf(err) != prepared.NumericDomain {
			t.Fatal(err)
		}
	})
}

func FuzzParseRecipe(f *testing.F) {
	f.Add(inferring(prepared.Step{Impute: "mode", Encode: "label", Unknown: "ignore", Categories: []any{1.0, 2.0}}).JSON())
	f.Add(recipeOf(prepared.Step{Impute: "constant", Constant: 1.0, Scale: "standard"}).JSON())
	f.Fuzz(func(t *testing.T, text []byte) {
		r, err := prepared.ParseRecipe(text, prepared.Limits{})
		if err != nil {
			return
		}
		if p, err := fit(t.Context(), r, prepared.Limits{}, numbers(1, 2, nan)); err == nil {
			must(prepared.Import(must(p.Export(prepared.Limits{})), prepared.Limits{}))
		}
	})
}
