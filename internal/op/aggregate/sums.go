package aggregate

import (
	"math"
	"math/big"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/memory"
	"github.com/headrace/headrace/internal/number"
	"github.com/headrace/headrace/internal/op/keyed"
)

// perGroup is the storage of an accumulator.
type perGroup[T any] struct{ of []T }

func (p *perGroup[T]) grow(capacity int) { p.of = memory.Resize(p.of, capacity) }

func (p *perGroup[T]) touch(ids []int32) { memory.Touch(p.of, ids) }

func (p *perGroup[T]) size() int64 { return memory.SizeOf(p.of) }

func (p *perGroup[T]) free() {
	memory.Free(p.of)
	p.of = nil
}

type counts struct {
	perGroup[int64]
	in *column.Reader
}

func newCounts(_ *state, in *column.Reader) accumulator { return &counts{in: in} }

func (c *counts) add(r *keyed.Rows, cells column.Vector) error {
	of, ids := c.of, r.IDs
	if c.in == nil {
		for _, row := range r.Rows {
			of[ids[row]]++
		}
		return nil
	}
	for _, row := range r.Rows {
		of[ids[row]] += int64(column.Bit(!c.in.Field.IsNull(cells.At(int(row)))))
	}
	return nil
}

func (c *counts) result(_ *flow.Task, id int) (column.Value, error) {
	return column.IntValue(c.of[id]), nil
}

type sums struct {
	perGroup[number.Sum]
	in          *column.Reader
	mean, float bool
}

func newSums(mean bool) func(*state, *column.Reader) accumulator {
	return func(s *state, in *column.Reader) accumulator {
		return &sums{in: in, mean: mean, float: s.FloatSums && in.Field.Type == column.TypeFloat}
	}
}

func (s *sums) add(r *keyed.Rows, cells column.Vector) error {
	of, ids := s.of, r.IDs
	for _, row := range r.Rows {
		if sum := &of[ids[row]]; !sum.AddSameScale(cells.Num(int(row))) {
			addValue(sum, cells.At(int(row)))
		}
	}
	return nil
}

func addValue(sum *number.Sum, v column.Value) {
	if v.Tag.IsNum() {
		sum.Add(v.Num())
	} else if v.Tag == column.Numeral {
		sum.AddText(v.Text)
	}
}

func (s *sums) result(_ *flow.Task, id int) (column.Value, error) {
	sum := &s.of[id]
	if sum.Count() == 0 {
		return column.NullValue, nil
	} else if s.mean {
		return column.FloatValue(sum.Mean()), nil
	}
	if s.float && sum.Finite() {
		nearest, _ := sum.Rat().Float64()
		if math.IsInf(nearest, 0) {
			return column.NullValue, diag.Data("the sum overflows a float").InColumn(s.in.Field.Name).WithFix("Scale the values down first.")
		}
		return column.FloatValue(nearest), nil
	}
	total, long, fits := sum.Total()
	switch {
	case !fits:
		return column.NullValue, diag.Data("the sum overflows a 64-bit integer").InColumn(s.in.Field.Name).
			WithFix("Divide the values first, or cast the column to float.")
	case long != nil:
		return column.Value{Tag: column.Numeral, Text: long}, nil
	}
	return column.NumValue(total), nil
}

// spreads keeps exact sums of the values and their squares, so that no digit is lost to cancellation.
type spreads struct {
	perGroup[struct{ values, squares number.Sum }]
	root bool
}

func newSpreads(root bool) func(*state, *column.Reader) accumulator {
	return func(*state, *column.Reader) accumulator { return &spreads{root: root} }
}

func (s *spreads) add(r *keyed.Rows, cells column.Vector) error {
	for _, row := range r.Rows {
		group, v := &s.of[r.IDs[row]], cells.At(int(row))
		if addValue(&group.values, v); v.Tag.IsNum() {
			group.squares.AddSquare(v.Num())
		} else if v.Tag == column.Numeral {
			group.squares.AddSquareOfText(v.Text)
		}
	}
	return nil
}

func (s *spreads) result(_ *flow.Task, id int) (column.Value, error) {
	group := &s.of[id]
	count := group.values.Count()
	if count < 2 {
		return column.NullValue, nil
	} else if !group.values.Finite() {
		return column.FloatValue(math.NaN()), nil
	}
	sum := group.values.Rat()
	sum.Quo(sum.Mul(sum, sum), big.NewRat(count, 1))
	variance := sum.Quo(sum.Sub(group.squares.Rat(), sum), big.NewRat(count-1, 1))
	if s.root {
		return column.FloatValue(number.Root(variance)), nil
	}
	nearest, _ := variance.Float64()
	return column.FloatValue(nearest), nil
}
