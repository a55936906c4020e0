package cli

import (
	"strings"
	"testing"

	"github.com/headrace/headrace/internal/catalog"
)

func TestAPipelineWithoutItsQuotesIsRecognised(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"head 2 a.csv":       "headrace 'head 2' FILE",
		"select id,city":     "headrace 'select id,city' FILE",
		"head missing.csv":   "cannot open missing.csv",
		"orders.csv head":    "A file is not a step",
		"csv missing-folder": "cannot open missing-folder",
	} {
		var out, said strings.Builder
		c := &Command{Catalog: catalog.New(), Stdin: strings.NewReader(""), Stdout: &out, Stderr: &said}
		if exit := c.Run(t.Context(), strings.Fields(line)); exit == 0 || !strings.Contains(said.String(), want) {
			t.Errorf("%s exits with %d: %s", line, exit, said.String())
		}
	}
}
