package op

import (
	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/flow"
)

// WarnOfLateKeys is for a step whose result, such as "the hash", stands for whole rows but is made of their columns alone.
func WarnOfLateKeys(t *flow.Task, b *column.Batch, result string) {
	late, _ := b.HiddenCells(column.LateKeys)
	for row := range late.Tags {
		if len(late.Bytes(row)) > 0 {
			t.Warn(flow.At(b, row), "late_key_left_out", func() *diag.Error {
				return diag.Data("a key first appears after the sample, so %s leaves it out", result).
					WithFix("Declare it on the input codec with types=KEY:TYPE, or raise batch_size=.")
			})
		}
	}
}
