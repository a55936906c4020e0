package op

import (
	"slices"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/flow"
)

// Result returns the input's columns with a new one, and its index. A name that the user stated
// replaces a column of that name, as in derive; the default name never does.
func (b *Binder) Result(f column.Field, stated, byDefault string) (column.Schema, int) {
	if stated != "" {
		return b.In.With(f.Named(stated))
	}
	return append(slices.Clone(b.In), f.Named(byDefault)), len(b.In)
}

// RowCounter numbers the rows that reach a step, from 0, in the step's lane 0.
type RowCounter struct{ seen int64 }

// Claim returns the number of a batch's first row.
func (c *RowCounter) Claim(t *flow.Task, b *column.Batch) (first int64, err error) {
	err = t.InOrder(0, func() error {
		first, c.seen = c.seen, c.seen+int64(b.Len)
		return nil
	})
	return first, err
}
