package cli

import (
	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/output"
	"github.com/headrace/headrace/internal/plan"
)

// checkOutputs refuses two outputs in one file, since the last would replace the first.
func (f *flags) checkOutputs(p *plan.Plan) error {
	type named struct{ name, path string }
	outputs := []named{{"the output", f.output}, {"--errors", f.errors}, {"--samples", f.samples}, {"--stats-json", f.statsJSON}}
	if p.Document != nil {
		outputs = append(outputs, named{"the quarantine", p.Document.Quarantine})
	}
	var files []named
	for _, later := range outputs {
		if later.path == "" || later.path == "-" {
			continue
		}
		for _, earlier := range files {
			if output.Clash(earlier.path, later.path) {
				return diag.Usage("%s and %s share the path %s", earlier.name, later.name, later.path).WithFix("Give each a file of its own.")
			}
		}
		files = append(files, later)
	}
	return nil
}
