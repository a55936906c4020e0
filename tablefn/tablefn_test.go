package tablefn_test

import (
	"errors"
	"iter"
	"os"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/headrace/headrace"
	"github.com/headrace/headrace/tablefn"
)

func run(t *testing.T, steps, in string, options *headrace.Options, functions ...tablefn.Function) (string, error) {
	t.Helper()
	pipeline, err := headrace.Compile("csv | "+steps+" | csv", functions...)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	_, err = pipeline.Run(t.Context(), strings.NewReader(in), &out, options)
	return out.String(), err
}

func TestTheManualShowsTheExample(t *testing.T) {
	page, _ := os.ReadFile("../docs/table-functions.md")
	source, _ := os.ReadFile("example_test.go")
	if shown := regexp.MustCompile("(?s)```go\n(.*?)```").FindSubmatch(page); shown == nil || !strings.Contains(string(source), string(shown[1])) {
		t.Error("the Go code in docs/table-functions.md differs from example_test.go")
	}
}

func TestWrongDefinitions(t *testing.T) {
	with := func(change func(info *tablefn.Info)) tablefn.Function {
		f := double
		change(&f.Info)
		return &f
	}
	type hidden struct{ Counts []struct{ n int } }
	text := arrow.BinaryTypes.String
	for want, f := range map[string]tablefn.Function{
		"it is nil":                   (*tablefn.RowTransform)(nil),
		"needs Bind, Process":         tablefn.RowTransform{Info: double.Info},
		"needs Finalize":              tablefn.Buffering{Info: tablefn.Info{Name: "f"}},
		"takes as many arguments":     double,
		"one of the two is no row":    tablefn.TableInOut[int]{Info: tablefn.Info{Name: "double"}},
		"letters, digits":             with(func(i *tablefn.Info) { i.Name = "a-b" }),
		"is used twice":               with(func(i *tablefn.Info) { i.NamedArgs = i.Args }),
		"is not of the type utf8":     with(func(i *tablefn.Info) { i.NamedArgs = []tablefn.Arg{{Name: "s", Type: text, Default: []int{1}}} }),
		"follows one with a default":  with(func(i *tablefn.Info) { i.Args = []tablefn.Arg{{Name: "a"}, {Name: "b", Default: 1}, {Name: "c"}} }),
		"n of its state is not expor": tablefn.TableInOut[hidden]{Finalize: func(*tablefn.Params, []hidden, tablefn.Emit) error { return nil }},
	} {
		if _, err := headrace.Compile("csv", double, f); !errors.Is(err, headrace.ErrPipeline) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestConstantsArriveAsGoValues(t *testing.T) {
	var got *tablefn.Params
	f := tablefn.TableInOut[struct{}]{
		Info: tablefn.Info{
			Name: "f", Args: []tablefn.Arg{{Name: "n", Type: arrow.PrimitiveTypes.Int32}, {Name: "anything"}},
			NamedArgs: []tablefn.Arg{
				{Name: "on", Type: arrow.FixedWidthTypes.Boolean}, {Name: "day", Type: arrow.FixedWidthTypes.Date32},
				{Name: "names", Type: arrow.ListOf(arrow.BinaryTypes.String)}, {Name: "ratio", Type: arrow.PrimitiveTypes.Float64, Default: 2},
				{Name: "large", Type: arrow.PrimitiveTypes.Int64, Default: int64(1<<53 + 1)}, {Name: "absent", Type: arrow.BinaryTypes.String},
			},
			RequiredSettings: []tablefn.Arg{{Name: "level", Type: arrow.PrimitiveTypes.Int64}},
			RequiredSecrets:  []tablefn.Secret{{Type: "mine"}},
		},
		Init: func(p *tablefn.Params) ([]byte, error) {
			got = p
			return nil, nil
		},
	}
	options := &headrace.Options{Settings: map[string]string{"level": "3"}, Secrets: map[string]map[string]string{"mine": {"key": "k"}, "other": {"key": "o"}}}
	if _, err := run(t, `call f -7 2.5 on=true day=2024-02-29 names=["a", "b"]`, "x\n1\n", options, f); err != nil {
		t.Fatal(err)
	}
	want := tablefn.Values{
		"n": int64(-7), "anything": 2.5, "on": true, "day": time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC),
		"names": []any{"a", "b"}, "ratio": 2.0, "large": int64(1<<53 + 1),
	}
	if !reflect.DeepEqual(got.Args, want) || got.Settings.Int("level") != 3 || !reflect.DeepEqual(got.Secrets, map[string]tablefn.Values{"mine": {"key": "k"}}) {
		t.Errorf("got %v, %v and %v", got.Args, got.Settings, got.Secrets)
	}
}

// Each first batch waits for the other substreams, so the run ends only if that many work at once.
func TestWorkersRunSideBySideUpToMaxWorkers(t *testing.T) {
	in := "text\n" + strings.Repeat(strings.Repeat("x", 999)+"\n", 8000)
	for _, most := range []int{1, 2, 3} {
		var opened atomic.Int64
		var all sync.WaitGroup
		all.Add(most)
		var states int
		f := tablefn.TableInOut[bool]{
			Info: tablefn.Info{Name: "f", MaxWorkers: most},
			Process: func(_ *tablefn.Params, met *bool, batch arrow.RecordBatch) (tablefn.Result, error) {
				if !*met && opened.Add(1) <= int64(most) {
					*met = true
					all.Done()
					all.Wait()
				}
				return tablefn.Result{Batch: batch}, nil
			},
			Finalize: func(_ *tablefn.Params, all []bool, _ tablefn.Emit) error {
				states = len(all)
				return nil
			},
		}
		if out, err := run(t, "call f", in, &headrace.Options{Threads: 5}, f); err != nil || out != in || states != most {
			t.Errorf("MaxWorkers %d gave %d states, %d bytes and %v", most, states, len(out), err)
		}
	}
}

func TestAFunctionsErrorCanBeMatched(t *testing.T) {
	mine := errors.New("mine")
	f := tablefn.TableInOut[int]{Info: tablefn.Info{Name: "f"}, Finalize: func(*tablefn.Params, []int, tablefn.Emit) error { return mine }}
	if _, err := run(t, "call f", "x\n1\n", nil, f); !errors.Is(err, mine) || !errors.Is(err, headrace.ErrData) {
		t.Errorf("got %v", err)
	}
}

func TestAWrongBatchFailsEvenIfTheErrorIsIgnored(t *testing.T) {
	f := tablefn.Buffering{
		Info: tablefn.Info{Name: "f"}, Bind: double.Bind,
		Finalize: func(_ *tablefn.Params, kept iter.Seq2[arrow.RecordBatch, error], emit tablefn.Emit) error {
			kept(func(batch arrow.RecordBatch, _ error) bool { return emit(batch) == nil })
			return nil
		},
	}
	if _, err := run(t, "call f", "x\n1\n", nil, f); err == nil || !strings.Contains(err.Error(), "function f: a batch has the columns (x int64)") {
		t.Errorf("got %v", err)
	}
}
