package sqlgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headrace/headrace/internal/args"
	"github.com/headrace/headrace/internal/column"
)

func selectColumns(q *query, a *arguments) {
	q.add("SELECT %s, %s FROM %s", list(a.columns("columns")), row, q.from)
}

func drop(q *query, a *arguments) { q.drop(list(a.columns("columns"))) }

func relocate(q *query, a *arguments) {
	q.add("SELECT %s, * EXCLUDE (%[1]s) FROM %s", list(a.columns("columns")), q.from)
}

func rename(q *query, a *arguments) {
	pairs := a.mapping()
	// RENAME passes over a name that no column has, so the condition asks for each.
	q.add("SELECT * RENAME (%s) FROM %s WHERE typeof(row(%s)) IS NOT NULL",
		list(each(pairs, func(p args.Pair) string { return Name(p.Name) + " AS " + Name(p.Value) })), q.from,
		list(each(pairs, func(p args.Pair) string { return Name(p.Name) })))
}

func derive(q *query, a *arguments) {
	var definitions []struct{ Name, Expr string }
	a.decode("columns", &definitions)
	for _, d := range definitions {
		q.set(d.Name, q.parse(d.Expr).sql)
	}
}

func validate(q *query, a *arguments) {
	if rule := a.text("expr"); rule != "" {
		q.set(a.text("result"), q.parse(rule).truth())
	}
}

func trim(q *query, a *arguments) {
	q.add("SELECT * REPLACE (%s) FROM %s", list(each(a.explicitColumns(), func(c string) string {
		return fmt.Sprintf("CASE WHEN typeof(%s) = 'VARCHAR' THEN cast_to_type(%s, %[1]s) ELSE %[1]s END AS %[1]s", c, trimmed("CAST("+c+" AS VARCHAR)"))
	})), q.from)
}

// fillNull is a union, which unlike coalesce widens the column to text where the value needs that.
func fillNull(q *query, a *arguments) {
	for _, pair := range a.mapping() {
		value := new(column.Field).ReadValue(column.Value{Tag: column.Raw, Text: []byte(pair.Value)})
		q.add("SELECT * FROM %s WHERE %s IS NOT NULL UNION ALL SELECT * REPLACE (%s AS %[2]s) FROM %[1]s WHERE %[2]s IS NULL",
			q.from, Name(pair.Name), literal(value).sql)
	}
}

func clip(q *query, a *arguments) {
	x, cases := a.column(), ""
	for _, end := range [][2]string{{"<", a.text("min")}, {">", a.text("max")}} {
		if end[1] != "" {
			cases += fmt.Sprintf("WHEN %s %s %s THEN %[3]s ", x, end[0], end[1])
		}
	}
	if cases != "" {
		q.replace(x, "CASE "+cases+"ELSE "+x+" END")
	}
}

func replace(q *query, a *arguments) {
	text, pattern, with := q.text(a.column()), Literal(a.text("pattern")), a.text("replacement")
	if !a.flag("regex") {
		q.replace(a.column(), fmt.Sprintf("replace(%s, %s, %s)", text, pattern, Literal(with)))
		return
	}
	with = strings.NewReplacer(`\&`, "&", "&", `\0`, `\`, `\\`).Replace(with)
	q.replace(a.column(), fmt.Sprintf("regexp_replace(%s, %s, %s, 'g')", text, pattern, Literal(with)))
}

func bin(q *query, a *arguments) {
	x, cases, label := a.operand("DOUBLE"), "", "<"
	for _, boundary := range a.texts("boundaries") {
		cases, label = cases+fmt.Sprintf("WHEN %s < %s THEN %s ", x, boundary, Literal(label+boundary)), boundary+"-"
	}
	q.set(cmp.Or(a.text("result"), a.text("column")+"_bin"),
		fmt.Sprintf("CASE %sWHEN %s IS NOT NULL THEN %s END", cases, x, Literal(strings.TrimSuffix(label, "-")+"+")))
}

func split(q *query, a *arguments) {
	q.add("SELECT *, string_split(%s, %s) AS %s FROM %s", q.text(a.column()), a.delimiter(), first, q.from)
	names := a.texts("names")
	for i, name := range names {
		piece := fmt.Sprintf("%s[%d]", first, i+1)
		if i+1 == len(names) {
			piece = fmt.Sprintf("CASE WHEN len(%s) > %d THEN array_to_string(%[1]s[%[3]d:], %s) END", first, i, i+1, a.delimiter())
		}
		q.set(name, piece)
	}
	q.drop(first)
}

func datetime(q *query, a *arguments) {
	wanted, x := a.texts("extract"), a.operand("TIMESTAMP")
	for i, part := range []string{"year", "month", "day", "hour", "minute", "second", "weekday", "epoch", "quarter", "week"} {
		if len(wanted) == 0 && i < 8 || slices.Contains(wanted, part) {
			q.set(a.text("column")+"_"+part, datePart(part, x))
		}
	}
}

func datePart(part, x string) string {
	if part == "epoch" {
		return fmt.Sprintf("epoch_us(date_trunc('second', CAST(%s AS TIMESTAMP))) // 1000000", x)
	}
	return fmt.Sprintf("date_part('%s', CAST(%s AS TIMESTAMP))", part, x)
}

func dateTrunc(q *query, a *arguments) {
	start := q.truncated(a.operand("TIMESTAMP"), Literal(a.text("trunc")))
	if result := a.text("result"); result != "" {
		q.set(result, start)
	} else {
		q.replace(a.column(), start)
	}
}

// truncated keeps a date a date.
func (q *query) truncated(value, unit string) string {
	return q.let(value, func(x string) string {
		return fmt.Sprintf("cast_to_type(date_trunc(%s, CAST(%s AS TIMESTAMP)), %[2]s)", unit, x)
	})
}
