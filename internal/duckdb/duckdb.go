// Package duckdb runs a plan's steps in DuckDB. The engine still reads the inputs and writes the
// output, so formats, detection and a host's policy are the same on both engines; DuckDB gets typed
// copies of the tables, and the query of package sqlgen.
package duckdb

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/op"
	"github.com/headrace/headrace/internal/plan"
	"github.com/headrace/headrace/internal/sqlgen"
)

// Job is work for a new connection to DuckDB.
type Job struct {
	// SQL is several statements.
	SQL string
	// With Settings.InMemory, the statements read Inputs and write Outputs, whose Data the runner fills in.
	Inputs, Outputs []*File
}

// Settings say how DuckDB is reached.
type Settings struct {
	Run func(ctx context.Context, job *Job) error
	// InMemory hands over the files' bytes, for a DuckDB that shares no file system with the engine.
	InMemory bool
	// Folder takes the temporary files; the empty one is the system's. Memory and Threads, unless 0, limit DuckDB.
	Folder  string
	Memory  int64
	Threads int
}

// Plan returns a plan with the same codecs, whose one step has DuckDB do the work of all of p's.
func Plan(p *plan.Plan, settings Settings) (*plan.Plan, error) {
	var lookups []string
	query, err := sqlgen.Lower(p, func(path string) (string, error) {
		lookups = append(lookups, path)
		return lookupView(len(lookups)), nil
	})
	if err != nil {
		return nil, err
	}
	explodes := slices.ContainsFunc(p.Steps, func(s *plan.Step) bool { return s.Name() == "explode" })
	return &plan.Plan{Source: p.Source, Sink: p.Sink, Steps: []*plan.Step{plan.Default(&op.Decl[struct{}]{
		Name:     "duckdb",
		Contract: op.Contract{Memory: op.BoundedState, Emit: op.OnFlush, Schema: op.DataDependent, State: "O(1)"},
		Bind: func(b *op.Binder, _ *struct{}) (op.Bound, error) {
			if explodes && slices.ContainsFunc(b.In, func(f column.Field) bool { return f.Type == column.TypeList }) {
				return op.Bound{}, diag.Usage("explode has no SQL form for an input with lists").WithFix("Run the pipeline on the native engine.")
			}
			d := &delegate{Settings: settings, query: query, schema: b.In}
			for _, path := range lookups {
				table, err := b.Open(path, "")
				if err != nil {
					return op.Bound{}, err
				}
				d.lookups = append(d.lookups, table)
			}
			return op.Bound{Operator: d, Deferred: true, Lanes: 1}, nil
		},
	})}}, nil
}

func lookupView(number int) string { return "lookup_" + strconv.Itoa(number) }

type delegate struct {
	Settings
	query   string
	schema  column.Schema
	lookups []*flow.Table
	files   workspace
	main    *export
}

func (d *delegate) Start(*flow.Task) (err error) {
	if err = d.files.open(d.InMemory, d.Folder); err == nil {
		d.main, err = newExport(&d.files, sqlgen.Input, d.schema)
	}
	return err
}

func (d *delegate) Process(t *flow.Task, b *column.Batch) (*column.Batch, error) {
	return nil, d.main.add(t, b)
}

func (d *delegate) Finish(t *flow.Task) (flow.Stream, error) {
	if len(d.schema) == 0 {
		return &flow.Table{Stream: flow.Rows(0, nil)}, nil
	}
	job, statements := &Job{}, d.limits()
	exports := []*export{d.main}
	for i, table := range d.lookups {
		e, err := newExport(&d.files, lookupView(i+1), table.Schema)
		if err == nil {
			err = t.Drain(table, e.add)
		}
		if err != nil {
			return nil, err
		}
		exports = append(exports, e)
	}
	for _, e := range exports {
		view, err := e.finish()
		if err != nil {
			return nil, err
		}
		job.Inputs, statements = append(job.Inputs, e.file), append(statements, view)
	}
	result := newResult(&d.files)
	job.Outputs, job.SQL = result.files(), strings.Join(append(statements, result.statements(d.query)...), ";\n")+";\n"
	if err := d.Run(t.Context, job); err != nil {
		return nil, err
	}
	return result.open(t)
}

func (d *delegate) limits() (statements []string) {
	if d.InMemory {
		return nil // that database is the caller's
	}
	statements = append(statements, "SET temp_directory = "+sqlgen.Literal(d.files.folder))
	if d.Memory > 0 {
		statements = append(statements, fmt.Sprintf("SET memory_limit = '%dKiB'", d.Memory>>10))
	}
	if d.Threads > 0 {
		statements = append(statements, fmt.Sprintf("SET threads = %d", d.Threads))
	}
	return statements
}

func (d *delegate) Close() error { return d.files.close() }

// Failure is the run's error for what DuckDB said. The lines that quote the query would only puzzle.
func Failure(said string) error {
	said, _, _ = strings.Cut(strings.TrimSpace(said), "\nLINE ")
	if strings.Contains(said, "Binder Error") {
		return diag.Usage("DuckDB refuses the pipeline: %s", strings.TrimSpace(said)).WithFix("Check the columns' names and types; the native engine says more.")
	}
	return diag.Data("DuckDB failed: %s", strings.TrimSpace(said))
}
