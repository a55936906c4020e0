package headrace_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/headrace/headrace"
)

func TestDocumentUsesItsPathsUnlessGivenStreams(t *testing.T) {
	t.Chdir(t.TempDir())
	p, err := headrace.Compile(`{"version":1,"source":{"path":"in.csv"},"sink":{"path":"out.csv"},"quarantine":{"path":"rejects.jsonl"},
		"operations":[{"id":"whole","type":"cast","column":"n","to":"int64"}]}`)
	if err != nil {
		t.Fatal(err)
	}
	const in, clean, reject = "n\n1.0\nx\n", "n\n1\n", `"record":{"n":"x"}}`
	var out, quarantine strings.Builder
	result, err := p.Run(t.Context(), strings.NewReader(in), &out, &headrace.Options{Quarantine: &quarantine})
	if err != nil || out.String() != clean || !strings.Contains(quarantine.String(), reject) ||
		!slices.Equal(result.Rejects, []headrace.Rejects{{Operation: "whole", Code: "CAST_FAILED", Count: 1}}) {
		t.Errorf("got %q, %q, %+v, %v", out.String(), quarantine.String(), result, err)
	}
	if _, err := p.Run(t.Context(), nil, nil, nil); err == nil {
		t.Error("a missing source is no error")
	}
	if entries, _ := os.ReadDir("."); len(entries) > 0 {
		t.Errorf("the runs left %v", entries)
	}
	if err := os.WriteFile("in.csv", []byte(in), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = p.Run(t.Context(), nil, nil, nil)
	written, _ := os.ReadFile("out.csv")
	if rejects, _ := os.ReadFile("rejects.jsonl"); err != nil || string(written) != clean || string(rejects) != quarantine.String() {
		t.Errorf("got %q, %q, %v", written, rejects, err)
	}
}
