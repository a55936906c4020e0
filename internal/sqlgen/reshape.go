package sqlgen

import (
	"fmt"
	"strings"
)

func explode(q *query, a *arguments) {
	x := a.column()
	q.add("SELECT *, coalesce(string_split(%s, %s), [NULL]) AS %s FROM %s", q.text(x), a.delimiter(), first, q.from)
	q.replace(first, fmt.Sprintf("CASE WHEN len(%s) > 1 AND %[1]s[-1] = '' THEN %[1]s[:-2] ELSE %[1]s END", first))
	q.add("SELECT * REPLACE (trim(unnest(%s), ' ' || chr(9)) AS %s), generate_subscripts(%[1]s, 1) AS %[3]s FROM %s", first, x, other, q.from)
	q.orderBy(row+", "+other, first, other)
}

// unpivot is a union, which unlike UNPIVOT widens columns of several types to text.
func unpivot(q *query, a *arguments) {
	names := a.names("columns")
	q.add("%s", strings.Join(each(names, func(name string) string {
		return fmt.Sprintf("SELECT * EXCLUDE (%s), %s AS %s, %s AS %s, list_position(list_transform(list_value(UNPACK(alias(COLUMNS(*)))), lambda c: lower(c)), lower(%[2]s)) AS %[6]s FROM %s",
			list(each(names, Name)), Literal(name), Name(a.text("names_to")), Name(name), Name(a.text("values_to")), first, q.from)
	}), " UNION ALL "))
	q.orderBy(row+", "+first, first)
}

func pivot(q *query, a *arguments) {
	const category, cell = `"#name"`, `"#value"`
	name, value, categories := Name(a.text("name_column")), Name(a.text("value_column")), each(a.texts("categories"), Literal)
	label := q.text(name)
	switch unknown := a.text("unknown"); {
	case len(categories) == 0 && q.transformed:
		q.refuse("pivot has no SQL form after other steps, unless categories= is stated")
	case len(categories) == 0:
		categories = []string{fmt.Sprintf("SELECT name FROM (SELECT %s AS name, row_number() OVER () AS seen FROM %s) WHERE name IS NOT NULL GROUP BY name ORDER BY min(seen)", label, Input)}
	case unknown != "null":
		otherwise := failure("pivot: the column " + name + " has a value outside categories=")
		if unknown == "other" {
			otherwise = "'__other__'"
		}
		label = fmt.Sprintf("CASE WHEN %s NOT IN (%s) THEN %s ELSE %[1]s END", label, list(categories), otherwise)
		if unknown == "other" {
			categories = append(categories, otherwise)
		}
	}
	q.add("SELECT * EXCLUDE (%s, %s), %s AS %s, %[2]s AS %[5]s FROM %s", name, value, label, category, cell, q.from)
	// The constant lets a table without other columns have a key.
	key := strings.Replace(wholeRow(category, cell), "(", "(0, ", 1)
	if a.flag("sorted") {
		q.numberRuns(key)
	} else {
		q.add("SELECT *, min(%s) OVER (PARTITION BY %s) AS %s FROM %s", row, key, first, q.from)
	}
	combined := "count(*)"
	if function := a.text("agg"); function != "count" {
		combined = q.aggregate(function, cell)
	}
	q.add("SELECT * EXCLUDE (%s, %s), %s AS %[2]s FROM %[4]s GROUP BY ALL", row, cell, combined, q.from)
	q.add("SELECT * RENAME (%s AS %s) FROM (PIVOT %s ON %s IN (%s) USING first(%s))", first, row, q.from, category, list(categories), cell)
}
