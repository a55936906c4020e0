package duckdb

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/headrace/headrace/internal/args"
	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/format"
	"github.com/headrace/headrace/internal/number"
	"github.com/headrace/headrace/internal/sqlgen"
)

// export writes a table as CSV in the plain notation, and learns the types that hold all of it.
// Each line starts with an empty cell, so that none is blank.
type export struct {
	view    string
	schema  column.Schema
	file    *File
	seen    []cellsSeen
	longest int
}

// cellsSeen is the type of a column's cells, and the most decimal places among them.
type cellsSeen struct {
	kind  column.Type
	scale number.Scale
}

func (s *cellsSeen) merge(other cellsSeen) {
	s.kind, s.scale = s.kind.Merge(other.kind), max(s.scale, other.scale)
}

func newExport(w *workspace, view string, schema column.Schema) (*export, error) {
	folded := map[string]string{}
	for _, f := range schema {
		if twin, clashes := folded[strings.ToLower(f.Name)]; clashes {
			return nil, diag.Data("the columns %q and %q differ only by case, which DuckDB ignores", twin, f.Name).WithFix("Run the pipeline on the native engine.")
		}
		folded[strings.ToLower(f.Name)] = f.Name
	}
	file, err := w.create(view)
	if err != nil {
		return nil, err
	}
	return &export{view: view, schema: schema, file: file, seen: make([]cellsSeen, len(schema))}, file.write([]byte(strings.Repeat(",c", len(schema)) + "\n"))
}

func (e *export) add(t *flow.Task, b *column.Batch) error {
	if err := format.RefuseLateKeys(b); err != nil {
		return err
	}
	cells, seen := make([]column.Vector, len(e.schema)), make([]cellsSeen, len(e.schema))
	for i := range e.schema {
		cells[i], _ = e.schema[i].Read(b.Arena, b.Cells(i), column.AsValues)
	}
	var text []byte
	longest := 0
	for row := range b.Len {
		start := len(text)
		for i := range e.schema {
			f, value := &e.schema[i], cells[i].At(row)
			switch text = append(text, ','); {
			case value.Tag.IsNull():
			case f.Type >= column.TypeString || f.Type == column.TypeUnknown && value.Tag.IsSpan():
				original := b.Cells(i)
				text, seen[i].kind = appendQuoted(text, f.AppendText(nil, original.At(row))), column.TypeString
			case value.Tag.IsSpan() || f.Type != column.TypeUnknown && f.Type.Merge(value.Type()) == column.TypeString:
				return column.Fail(row, diag.Data("does not fit the column's type in DuckDB, which is %s", f.Type).WithValue(f.AppendText(nil, value)).InColumn(f.Name).
					WithFix("State types=%s:string on the input codec, or make that text a null with nulls=.", args.Quote(f.Name)))
			default:
				text = (&column.Field{Zoneless: true}).AppendText(text, value)
				if seen[i].merge(cellsSeen{kind: value.Type()}); value.Tag.IsNum() {
					seen[i].scale = max(seen[i].scale, value.Num().Scale)
				}
			}
		}
		text, longest = append(text, '\n'), max(longest, len(text)-start)
	}
	return t.InOrder(0, func() error {
		for i := range seen {
			e.seen[i].merge(seen[i])
		}
		e.longest = max(e.longest, longest)
		return e.file.write(text)
	})
}

func appendQuoted(dst, text []byte) []byte {
	return append(append(append(dst, '"'), bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))...), '"')
}

// sqlType makes decimals exact, as far as their products still have room.
func (s cellsSeen) sqlType() string {
	const mostPlaces = 8
	switch s.kind {
	case column.TypeFloat:
		if s.scale <= mostPlaces {
			return fmt.Sprintf("DECIMAL(38, %d)", s.scale)
		}
		return "DOUBLE"
	case column.TypeBool:
		return "BOOLEAN"
	case column.TypeInt:
		return "BIGINT"
	case column.TypeDate, column.TypeTimestamp:
		return strings.ToUpper(s.kind.String())
	}
	return "VARCHAR"
}

// finish returns the statement that makes the table's view.
func (e *export) finish() (string, error) {
	if len(e.schema) == 0 {
		return "", diag.Data("a lookup file has no columns").WithFix("Give it a header, or run the pipeline on the native engine.")
	}
	var types, names []string
	for i, f := range e.schema {
		seen, cell := e.seen[i], fmt.Sprintf("c%d", i)
		seen.merge(cellsSeen{kind: f.Type})
		if types = append(types, fmt.Sprintf("%s: '%s'", cell, seen.sqlType())); seen.kind == column.TypeUnknown {
			cell = "NULL"
		}
		names = append(names, cell+" AS "+sqlgen.Name(f.Name))
	}
	const usualLine = 2_000_000
	return fmt.Sprintf(`CREATE TEMP VIEW %s AS SELECT %s FROM read_csv(%s, auto_detect = false, header = true, delim = ',', quote = '"', escape = '"', `+
		`new_line = '\n', allow_quoted_nulls = false, hive_partitioning = false, max_line_size = %d, columns = {blank: 'VARCHAR', %s})`,
		e.view, strings.Join(names, ", "), sqlgen.Path(e.file.Name), max(usualLine, 2*e.longest), strings.Join(types, ", ")), nil
}
