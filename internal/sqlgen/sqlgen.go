// Package sqlgen lowers a plan's steps to one DuckDB query that gives the engine's rows, in its order.
//
// The query is written without knowing the input's columns or types. Each step is one or a few
// common table expressions, and a hidden column carries the order of the rows through them.
package sqlgen

import (
	"fmt"
	"strings"

	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/format"
	"github.com/headrace/headrace/internal/plan"
)

// Input is the table or view that a query reads.
const Input = "input_data"

// The hidden columns. row orders the rows; the others live within one step.
const (
	row   = `"#row"`
	first = `"#a"`
	other = `"#b"`
)

// CheckDialect refuses all but duckdb, which is also what the empty name means.
func CheckDialect(name string) error {
	switch strings.ToLower(name) {
	case "", "duckdb":
		return nil
	case "sqlite", "postgres", "postgresql":
		return diag.Usage("the SQL dialect %s is recognised but not implemented", name).WithFix("Use the dialect duckdb.")
	}
	return diag.Unknown("SQL dialect", name, []string{"duckdb"})
}

// Compile returns the query for a plan. It reads lookup files with DuckDB's own readers.
func Compile(p *plan.Plan, dialect string) (string, error) {
	if err := CheckDialect(dialect); err != nil {
		return "", err
	}
	return Lower(p, readFile)
}

// Lower returns the query for a plan's steps. lookup gives the SQL for the table in a file.
func Lower(p *plan.Plan, lookup func(path string) (string, error)) (string, error) {
	if p.Document != nil {
		return "", diag.Usage("a pipeline document has no SQL form").WithFix("Run it on the native engine.")
	}
	q := &query{from: Input, lookup: lookup}
	q.add("SELECT *, row_number() OVER () AS %s FROM %s", row, Input)
	for _, s := range p.Steps {
		if err := q.lower(s); err != nil {
			return "", s.Blame(err)
		}
	}
	return fmt.Sprintf("WITH\n%s\nSELECT * EXCLUDE (%s) FROM %s ORDER BY %[2]s", strings.Join(q.tables, ",\n"), row, q.from), nil
}

// query keeps its first error, so that the lowerings need return none.
type query struct {
	tables []string
	// from is the latest table.
	from   string
	lookup func(path string) (string, error)
	// transformed is set after the first step, and lambdas counts the names that let has given.
	transformed bool
	lambdas     int
	err         error
}

func (q *query) lower(s *plan.Step) error {
	lowering := loweringOf(s.Name())
	if lowering == nil {
		return diag.Usage("%s has no SQL form", s.Name()).WithFix("Run the pipeline on the native engine.")
	}
	a := newArguments(q, s)
	lowering(q, a)
	a.refuseUnread()
	q.transformed = true
	return q.err
}

func (q *query) refuse(format string, args ...any) {
	if q.err == nil {
		q.err = diag.Usage(format, args...).WithFix("Run the pipeline on the native engine.")
	}
}

// add appends a table, and returns its name.
func (q *query) add(format string, args ...any) string {
	q.from = fmt.Sprintf("step_%d", len(q.tables))
	q.tables = append(q.tables, fmt.Sprintf("  %s AS (%s)", q.from, fmt.Sprintf(format, args...)))
	return q.from
}

// set replaces the column of a name in its place, or else appends one. The first branch has no
// rows and no types: it only gives the order of the columns.
func (q *query) set(name, value string) {
	q.add("SELECT constant_or_null(NULL, COLUMNS(*)) FROM %s WHERE false UNION ALL BY NAME SELECT COLUMNS(lambda c: c <> %s), %s AS %s FROM %[1]s",
		q.from, Literal(name), value, Name(name))
}

// replace changes a column that must exist.
func (q *query) replace(column, value string) {
	q.add("SELECT * REPLACE (%s AS %s) FROM %s", value, column, q.from)
}

func (q *query) drop(column string) { q.add("SELECT * EXCLUDE (%s) FROM %s", column, q.from) }

// orderBy numbers the rows anew, and leaves out some helping columns.
func (q *query) orderBy(keys string, helpers ...string) {
	q.add("SELECT * EXCLUDE (%s), row_number() OVER (ORDER BY %s) AS %s FROM %s", list(append(helpers, row)), keys, row, q.from)
}

// open appends a lookup file's table, with its rows numbered. The latest table stays what it was.
func (q *query) open(path string) string {
	table, err := q.lookup(path)
	if q.err == nil {
		q.err = err
	}
	defer func(from string) { q.from = from }(q.from)
	return q.add("SELECT *, row_number() OVER () AS %s FROM %s", row, table)
}

func readFile(path string) (string, error) {
	switch format.Extension(path) {
	case ".jsonl", ".ndjson", ".json":
		return "read_json(" + Path(path) + ")", nil
	case ".parquet", ".pq":
		return "read_parquet(" + Path(path) + ")", nil
	case ".xlsx", ".xlsm", ".arrow", ".arrows", ".feather", ".ipc":
		return "", diag.Usage("DuckDB cannot read %s without an extension", path).AtWord(path).WithFix("Convert it to CSV or Parquet first.")
	}
	return "read_csv(" + Path(path) + ", header = true)", nil
}
