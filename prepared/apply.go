package prepared

import (
	"cmp"
	"context"
	"slices"
)

// Applier applies a plan to any number of tables. After a fault it answers InvalidState.
// It is not safe for concurrent use, but a plan can have many.
type Applier struct {
	intake
	plan   *Plan
	limits Limits
}

// Apply starts to transform tables of a schema, which must equal the plan's.
func (p *Plan) Apply(schema []Field, limits Limits) (*Applier, error) {
	limits, err := limits.orSafe()
	if err == nil {
		schema, err = checkedSchema(schema, &limits)
	}
	if err = cmp.Or(err, p.match(schema), p.hold(&limits)); err != nil {
		return nil, err
	}
	return &Applier{intake{schema: schema, kind: "apply", mostRows: limits.MaxApplyRows, mostBytes: limits.MaxApplyInputBytes}, p, limits}, nil
}

func (p *Plan) match(schema []Field) *Error {
	for i, f := range p.input {
		switch {
		case i == len(schema):
			return fail(SchemaMismatch, "the plan needs it, and the schema ends before it").in(f.Name)
		case schema[i] != f:
			return fail(SchemaMismatch, "the plan has it as field %d with the id %q and the dtype %s, where the schema has %q with %q and %s",
				i, f.ID, f.DType, schema[i].Name, schema[i].ID, schema[i].DType).in(f.Name)
		}
	}
	if len(schema) > len(p.input) {
		return fail(SchemaMismatch, "it is not in the plan").in(schema[len(p.input)].Name)
	}
	return nil
}

// Width is the number of columns in a result.
func (a *Applier) Width() int { return len(a.plan.outputs) }

// Expect fails as Run would if the result for so many rows is past a limit. It is for a caller that
// makes one result from several tables.
func (a *Applier) Expect(rows int) error { return a.end(a.holdResult(rows)) }

func (a *Applier) holdResult(rows int) *Error {
	elements := min(int64(rows), maxSafeInteger/int64(a.Width())) * int64(a.Width())
	return cmp.Or(within(elements, a.limits.MaxOutputElementsPerCall, "max_output_elements_per_call"),
		within(elements, a.plan.recipe.mostOutput, "maxOutputElementsPerApply"), within(8*elements, a.limits.MaxAllocationBytes, "max_allocation_bytes"))
}

// Run transforms a table. On a fault there is no result.
func (a *Applier) Run(ctx context.Context, t Table) (Dense, error) { return a.RunInto(ctx, t, nil) }

// RunInto is Run with the result in room, if its capacity is enough.
func (a *Applier) RunInto(ctx context.Context, t Table, room []float64) (Dense, error) {
	if err := cmp.Or(a.admit(&t), a.holdResult(t.Rows)); err != nil {
		return Dense{}, a.end(err)
	}
	width := a.Width()
	data := slices.Grow(room[:0], t.Rows*width)[:t.Rows*width]
	err := a.eachBlock(ctx, &t, width, func(start int, blocks []block) (first *Error) {
		rows := data[start*width:][:len(blocks[0].numbers)*width]
		clear(rows)
		for i := range blocks {
			s := &a.plan.steps[i]
			into := s.scaleInto
			if s.dictionary != nil {
				into = s.encodeInto
			}
			if err := into(rows[s.first:], width, &blocks[i]); err != nil {
				first = earlier(first, err.in(a.schema[i].Name))
			}
		}
		return first
	})
	if err != nil {
		return Dense{}, a.end(err)
	}
	return Dense{Rows: t.Rows, Columns: width, Data: data}, nil
}
