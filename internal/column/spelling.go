package column

import (
	"cmp"
	"slices"

	"github.com/headrace/headrace/internal/calendar"
)

// MergeSpelling makes f read the other's cells too, and reports whether one notation reads both rightly.
func (f *Field) MergeSpelling(other *Field) bool {
	hasPlainPoints := func(c *Field) bool {
		return c.Notation == nil && (c.Type == TypeFloat || c.Mostly == TypeFloat)
	}
	notation := cmp.Or(f.Notation, other.Notation)
	if notation != nil && (other.Notation != nil && *other.Notation != *notation || notation.Point != '.' && (hasPlainPoints(f) || hasPlainPoints(other))) {
		return false
	}
	f.Notation = notation
	sameLayout := func(a, b *calendar.Layout) bool { return a.String() == b.String() }
	if len(f.Layouts) == 0 {
		f.Layouts = other.Layouts
	}
	return len(other.Layouts) == 0 || slices.EqualFunc(f.Layouts, other.Layouts, sameLayout)
}
