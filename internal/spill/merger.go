package spill

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/memory"
)

// merger merges sorted runs without comparing them record by record. It looks a little way into
// each run, and claims from all of them what lies up to the least key at which a look ends. Nothing
// unclaimed comes before that, so a worker can sort the claim by radix, in its cache, beside the others.
type merger struct {
	runs      []*Run
	windows   []*window
	batchSize int
	// held is the windows' buffers, which leave that much less for a step that takes the merged rows.
	held memory.Holding
}

// mergeDown merges runs into longer ones until the budget has a buffer for each.
func (s *Sorter) mergeDown(t *flow.Task) (*merger, error) {
	const leastBuffer, mostRuns = 16 << 10, 1024
	room := max(min(s.space.Memory.Available(), s.space.Memory.Share()), s.space.Memory.Share()/8) / 2
	fanIn := int(min(max(room/leastBuffer, 2), mostRuns))
	for {
		onDisk := slices.DeleteFunc(slices.Clone(s.runs), func(r *Run) bool { return !r.spilled })
		if len(onDisk) <= fanIn {
			return s.newMerger(s.runs, room, len(onDisk)), nil
		}
		s.runs = slices.DeleteFunc(s.runs, func(r *Run) bool { return r.spilled })
		// Only as many runs are merged as it takes, in groups that the workers can hold side by side.
		var groups [][]*Run
		for size := max(fanIn/t.Workers, 2); len(onDisk) > 1 && len(onDisk)+len(groups) > fanIn; {
			count := min(size, len(onDisk))
			groups, onDisk = append(groups, onDisk[:count]), onDisk[count:]
		}
		s.runs = append(s.runs, onDisk...)
		err := t.Parallel(len(groups), func(worker, group int) error {
			return s.mergeToRun(t.Aside(worker), s.newMerger(groups[group], room/int64(t.Workers), len(groups[group])))
		})
		if err != nil {
			return nil, err
		}
	}
}

func (s *Sorter) mergeToRun(t *flow.Task, m *merger) error {
	merged := s.space.NewRun(len(s.buffers))
	for _, run := range m.runs {
		merged.Expected += run.count
	}
	err := Each(t, reader{m}, func(records Records) error {
		return merged.AddRows(records, column.EveryRow(t.Arena, records.Len()))
	})
	if err != nil {
		return err
	}
	return s.AddRun(merged)
}

func (s *Sorter) newMerger(runs []*Run, room int64, onDisk int) *merger {
	m := &merger{runs: runs, held: memory.Holding{Account: s.space.Memory}, batchSize: s.space.bufferSize(128, 256<<10)}
	var buffered, total int64
	for _, run := range runs {
		total += run.size
	}
	for _, run := range runs {
		// A run that holds much of the data has as much of each look, or its look would end first and keep all claims small.
		share := float64(run.size) / float64(total)
		c := run.window(int(min(max((room/int64(max(onDisk, 1))+int64(share*float64(room)))/2, 64), 128<<10)))
		c.reach = max(int(share*float64(m.batchSize*(1+len(runs)/128))), m.batchSize/128, 1)
		c.owns, run.segments = true, slices.DeleteFunc(run.segments, func(s segment) bool { return s.file != nil })
		m.windows, buffered = append(m.windows, c), buffered+int64(len(c.buf))
	}
	m.held.Set(buffered)
	return m
}

func (m *merger) claim(a *memory.Arena) ([]byte, error) {
	data := a.Bytes(2 * m.batchSize)[:0]
	for len(data) < m.batchSize*3/4 && len(m.windows) > 0 {
		var bound []byte
		bounded := false
		for _, c := range m.windows {
			if err := c.look(c.reach); err != nil {
				return nil, err
			}
			if last := keyOf(c.view[c.last:]); !c.endsInView() && (!bounded || isAfter(bound, last)) {
				bound, bounded = last, true
			}
		}
		for _, c := range m.windows {
			size := c.whole
			if bounded && isAfter(keyOf(c.view[c.last:]), bound) {
				for size = 0; !isAfter(keyOf(c.view[size:]), bound); {
					size += recordSize(c.view[size:])
				}
			}
			data = append(a.Grow(data, size), c.take(size)...)
		}
		m.windows = slices.DeleteFunc(m.windows, (*window).closeIfSpent)
	}
	if len(m.windows) == 0 {
		m.held.Set(0)
		for _, run := range m.runs {
			run.Free()
		}
	}
	return data, nil
}

func isAfter(a, b []byte) bool {
	if len(a) >= 8 && len(b) >= 8 {
		if x, y := binary.BigEndian.Uint64(a), binary.BigEndian.Uint64(b); x != y {
			return x > y
		}
	}
	return bytes.Compare(a, b) > 0
}

func (*merger) arrange(a *memory.Arena, data []byte) Records {
	return sortedRecords(a, data, countRecords(data))
}
