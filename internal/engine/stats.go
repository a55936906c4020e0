package engine

import (
	"slices"

	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/format"
)

// Result is what a run did. RowsIn + Added = RowsOut + Dropped + Quarantined + Skipped.
type Result struct {
	Progress
	// Dropped and Added count the rows by which steps shrank or grew the stream.
	Dropped, Added, Quarantined, Skipped int64
	Warnings                             []diag.Warning
}

func (s *stage) counted(name string) int64 {
	for _, c := range s.counters {
		if c.name == name {
			return c.count
		}
	}
	return 0
}

func (r *run) progress() Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	source := r.stages[0]
	return Progress{
		RowsIn:  r.stages[1].arrived.rows + source.counted(flow.Skipped) + source.counted(flow.Quarantined),
		RowsOut: r.stages[len(r.stages)-1].arrived.rows,
		BytesIn: source.counted(format.BytesIn), BytesOut: r.bytesOut, Finishing: r.finishing,
	}
}

func (r *run) steps() []*stage { return r.stages[1 : len(r.stages)-1] }

func (r *run) result() *Result {
	result := &Result{
		Progress: r.progress(), Warnings: r.warnings,
		Skipped: r.stages[0].counted(flow.Skipped), Quarantined: r.stages[0].counted(flow.Quarantined),
	}
	for _, s := range r.steps() {
		quarantined := s.counted(flow.Quarantined)
		lost := s.arrived.rows - r.stages[s.index+1].arrived.rows - quarantined
		result.Quarantined += quarantined
		result.Dropped += max(lost, 0)
		result.Added += max(-lost, 0)
	}
	if r.secrets.Any() {
		for _, w := range result.Warnings {
			w.First.Redact()
		}
	}
	return result
}

func (r *run) writeStats(result *Result) error {
	if r.Channels[flow.Stats] == nil {
		return nil
	}
	var lines []byte
	add := func(record flow.Record) { lines = append(append(lines, record.JSON()...), '\n') }
	steps := []flow.Record{}
	for _, s := range r.steps() {
		in, out := s.arrived, r.stages[s.index+1].arrived
		if name := s.Name(); name == "filter" || name == "grep" {
			add(flow.Record{}.With("op", name).With("rows_in", in.rows).With("rows_out", out.rows))
		}
		record := slices.Concat(flow.Record{}.With("index", s.index).With("op", s.Name()), s.Contract().Record()).
			With("execution_target", "native").With("warnings", s.Contract().Warnings()).
			With("rows_in", in.rows).With("rows_out", out.rows).With("batches_in", in.batches).With("batches_out", out.batches)
		if s.Label != "" {
			record = record.With("id", s.Label)
		}
		steps = append(steps, s.withOwnStats(record))
	}
	summary := flow.Record{}.With("rows_in", result.RowsIn).With("rows_out", result.RowsOut).
		With("bytes_in", result.BytesIn).With("bytes_out", result.BytesOut).With("rows_dropped", result.Dropped).
		With("rows_added", result.Added).With(flow.Quarantined, result.Quarantined).With(flow.Skipped, result.Skipped)
	add(r.stages[0].withOwnStats(summary))
	add(flow.Record{}.With("type", "step_stats").With("steps", steps))
	return r.send(flow.Stats, lines)
}

// withOwnStats adds what the step reports and counted. A count replaces a reported member of its
// name, so a step reports 0 for a counter that it always shows.
func (s *stage) withOwnStats(record flow.Record) flow.Record {
	fixed := len(record)
	if reporter, ok := s.Operator.(flow.Reporter); ok {
		record = append(record, reporter.Stats()...)
	}
	for _, c := range s.counters {
		switch at := slices.IndexFunc(record, func(m flow.Member) bool { return m.Key == c.name }); {
		case at < 0:
			record = record.With(c.name, c.count)
		case at >= fixed:
			record[at].Value = c.count
		}
	}
	return record
}
