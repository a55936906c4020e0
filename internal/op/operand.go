package op

import (
	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/flow"
)

// Lenience is embedded in the arguments of a step that computes on one column of numbers or dates.
type Lenience struct {
	Missing     string `arg:"missing" default:"error" enum:"error|null|ignore" help:"If there is no such column: fail, give nulls, or leave the rows as they are."`
	OnTypeError string `arg:"on_type_error" default:"fail" enum:"fail|null" help:"What a cell of the wrong type gives."`
}

// Operand reads a step's column under its Lenience. It is safe for concurrent use.
type Operand struct {
	// Index is the input column, or -1 for a missing one, which reads as nulls.
	Index int
	// Field describes the cells that Read returns.
	Field column.Field

	reader       column.Reader
	nullsMisfits bool
}

// Skipped is what a step binds to when Operand returns none.
func Skipped() Bound { return Bound{Operator: flow.Unchanged, ReadsOnlyNamed: true, Infallible: true} }

// Operand resolves the column. It returns nil for a missing one under missing=ignore.
func (l Lenience) Operand(b *Binder, name Column, as column.Reading) (*Operand, error) {
	index, err := b.Column(name)
	switch {
	case err != nil && l.Missing == "null":
		return &Operand{Index: -1, Field: (&column.Field{Name: string(name)}).After(as)}, nil
	case err != nil && l.Missing == "ignore":
		return nil, nil
	case err != nil:
		return nil, err
	}
	field := &b.In[index]
	o := &Operand{Index: index, Field: field.After(as)}
	// An ambiguous notation is the user's to settle, and no type error.
	if o.nullsMisfits = l.OnTypeError == "null" && as >= column.AsNumbers && field.Doubt == nil; o.nullsMisfits {
		o.reader = column.Reader{Index: index, Field: *field, As: as}
		return o, nil
	}
	o.reader, err = b.In.Reader(index, as)
	return o, err
}

// Read returns the column's cells, and counts those that it nulls. The error is a column.RowError.
func (o *Operand) Read(t *flow.Task, b *column.Batch) (column.Vector, error) {
	if o.Index < 0 {
		return column.Repeat(b.Arena, column.NullValue, b.Len), nil
	}
	if !o.nullsMisfits {
		return o.reader.Read(b)
	}
	cells, misfits := o.reader.Field.Convert(b.Arena, b.Cells(o.Index), o.reader.As)
	for _, row := range misfits {
		t.Count(flow.At(b, int(row)), "type_errors_nulled", 1)
	}
	return cells, nil
}
