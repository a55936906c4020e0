package headrace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/headrace/headrace"
)

// Each sample is what -j printed in the release that names it, and must never change.
func TestStoredJSONPlansStillRun(t *testing.T) {
	t.Chdir("testdata/plans")
	read := func(name string) string {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	samples, _ := filepath.Glob("*.json")
	if len(samples) == 0 {
		t.Fatal("there are no samples")
	}
	for _, name := range samples {
		p, err := headrace.Compile(read(name))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var out strings.Builder
		if _, err := p.Run(t.Context(), strings.NewReader(read("orders.csv")), &out, nil); err != nil || out.String() != read("expected.jsonl") {
			t.Errorf("%s gives %q, %v", name, out.String(), err)
		}
	}
}
