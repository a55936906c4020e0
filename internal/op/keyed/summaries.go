package keyed

import (
	"errors"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/memory"
)

// summarise returns some rows from start on, and the fault of the key after them if it has one.
func summarise(t *flow.Task, state State, start, end int) (*column.Batch, *diag.Error, error) {
	b, err := state.(Summary).Summarise(t, start, end)
	if fault, inRow := errors.AsType[*column.RowError](err); inRow {
		return b.Slice(0, fault.Row), fault.Err, nil
	}
	return b, nil, err
}

// summaries streams the lanes' rows in first-seen order, straight from their states.
type summaries struct {
	operator *operator
	// next is each lane's first key that was not yet summarised.
	next []int
	// ready holds each lane's rows that were summarised but not yet passed on.
	ready []pending
	ended bool
}

type pending struct {
	arena  memory.Arena
	rows   column.Vector
	firsts []int64
	fault  *diag.Error
}

func (o *operator) summaries() flow.Stream {
	return &summaries{operator: o, next: make([]int, len(o.lanes)), ready: make([]pending, len(o.lanes))}
}

func (s *summaries) Next(t *flow.Task) (flow.Load, error) {
	if s.ended {
		return nil, nil
	}
	next := s.fromOneLane
	if len(s.next) > 1 {
		next = s.fromAllLanes
	}
	b, fault, err := next(t)
	if err != nil || b == nil {
		return nil, err
	}
	if s.ended = fault != nil; s.ended {
		err = fault
	}
	return func(*flow.Task) (*column.Batch, error) { return b, err }, nil
}

func (s *summaries) advance(t *flow.Task, i int) (*column.Batch, *diag.Error, error) {
	l := s.operator.lanes[i]
	if s.next[i] >= l.table.Len() {
		s.operator.release(l)
		return nil, nil, nil
	}
	b, fault, err := summarise(t, l.state, s.next[i], min(s.next[i]+flow.BatchRows, l.table.Len()))
	if err == nil {
		s.next[i] += b.Len
	}
	return b, fault, err
}

func (s *summaries) fromOneLane(t *flow.Task) (*column.Batch, *diag.Error, error) {
	return s.advance(t, 0)
}

func (s *summaries) fromAllLanes(t *flow.Task) (*column.Batch, *diag.Error, error) {
	rows, count := column.NewBuilder(t.Arena, flow.BatchRows), 0
	var fault *diag.Error
	for ; count < flow.BatchRows && len(rows.Data) < 1<<20; count++ {
		var earliest *pending
		for i := range s.ready {
			p := &s.ready[i]
			if err := s.refill(t, i, p); err != nil {
				return nil, nil, err
			}
			if len(p.firsts) > 0 && (earliest == nil || p.firsts[0] < earliest.firsts[0]) {
				earliest = p
			}
		}
		if earliest == nil {
			break
		}
		if len(earliest.rows.Bits) == 0 {
			fault = earliest.fault
			break
		}
		rows.PutText(count, column.Text, earliest.rows.Bytes(0))
		earliest.rows.Bits, earliest.firsts = earliest.rows.Bits[1:], earliest.firsts[1:]
	}
	if count == 0 && fault == nil {
		return nil, nil, nil
	}
	return column.Unpack(t.Arena, column.Vector{Bits: rows.Bits[:count], Data: rows.Data}, s.operator.Width), fault, nil
}

// refill summarises a lane's next keys once its earlier ones are passed on. A fault takes one entry of firsts.
func (s *summaries) refill(t *flow.Task, i int, p *pending) error {
	if len(p.firsts) > 0 || s.next[i] < 0 {
		return nil
	}
	p.arena.Reset()
	start, aside := s.next[i], t.Aside(t.Worker)
	aside.Arena = &p.arena
	b, fault, err := s.advance(aside, i)
	if b == nil || err != nil {
		s.next[i] = -1
		return err
	}
	p.rows, p.fault = column.Pack(b, false), fault
	p.firsts = s.operator.lanes[i].firsts[start : start+b.Len+column.Bit(fault != nil)]
	return nil
}
