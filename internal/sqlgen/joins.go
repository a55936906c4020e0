package sqlgen

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/headrace/headrace/internal/args"
)

func join(q *query, a *arguments) {
	left, right, how := q.from, q.open(a.text("file")), cmp.Or(a.text("how"), strings.TrimSuffix(a.step, "-join"))
	if a.flag("sorted") && how == "full" {
		q.refuse("join has no SQL form with both sorted= and how=full")
	}
	equal := " = "
	if a.flag("nulls_equal") {
		equal = " IS NOT DISTINCT FROM "
	}
	// Keys match by their text, since SQL would match the code 00123 with the number 123.
	var conditions, merged, theirs []string
	for _, item := range (args.Word{Raw: a.text("on")}).Items() {
		mine, their := Name(item.Text()), Name(item.Text())
		if name, value, isPair := item.Pair(); isPair {
			mine, their = Name(name), Name(value.Text())
		}
		conditions = append(conditions, q.text("l."+mine)+equal+q.text("r."+their))
		merged, theirs = append(merged, fmt.Sprintf("coalesce(l.%s, r.%s) AS %[1]s", mine, their)), append(theirs, their)
	}
	on := fmt.Sprintf("FROM %s l %s JOIN %s r ON %s", left, strings.ToUpper(how), right, strings.Join(conditions, " AND "))
	if how == "semi" || how == "anti" {
		q.add("SELECT l.* %s", on)
		return
	}
	own := "l.*"
	if how == "full" {
		own += " REPLACE (" + list(merged) + ")"
	}
	// DuckDB adds _1 to a name that clashes. Every name gets a mark first, so that such a one can
	// be told from a column that ends in _1, and take its _right from the mark.
	q.add(`SELECT COLUMNS(%s) AS "\0#_right#", COLUMNS(r.* EXCLUDE (%s, %s)) AS "\0#_right#", r.%[2]s AS "#a#_right#" %[4]s`, own, row, list(theirs), on)
	q.add(`SELECT COLUMNS('(?s)^(?:(.*)#_right#|(.*)#(_right)#_1)$') AS "\1\2\3" FROM %s`, q.from)
	q.orderBy(row+" NULLS LAST, "+first, first)
}

// appendFile adds a file's rows, with their columns matched by name. A hidden column says which they are.
func (q *query) appendFile(file, before, theirsBefore string) {
	q.add("SELECT %s*, false AS %s FROM %s UNION ALL BY NAME SELECT %s*, true AS %[2]s FROM %[5]s", before, first, q.from, theirsBefore, file)
}

func stack(q *query, a *arguments) {
	var mine, theirs string
	if tag, value := a.text("tag"), cmp.Or(a.text("tag_value"), a.text("file")); tag != "" {
		mine, theirs = "'input' AS "+Name(tag)+", ", Literal(value)+" AS "+Name(tag)+", "
	}
	q.appendFile(q.open(a.text("file")), mine, theirs)
	q.orderBy(first+", "+row, first)
}

func union(q *query, a *arguments) {
	stack(q, a)
	q.keepFirst(nil)
}

// compareSets numbers the copies of each row, and counts how many the file has.
func compareSets(q *query, a *arguments) {
	a.flag("sorted") // the rows are the same without
	mine, file := q.from, q.open(a.text("file"))
	q.appendFile(file, "", "")
	key := wholeRow(first)
	copies, theirs := "row_number() "+over([]string{first, key}, ""), fmt.Sprintf("count(*) FILTER (%s) OVER (PARTITION BY %s)", first, key)
	q.add("SELECT *, %s AS %s FROM %s", map[string]string{
		"intersect": copies + " = 1 AND " + theirs + " > 0", "intersect-all": copies + " <= " + theirs,
		"setdiff": copies + " = 1 AND " + theirs + " = 0", "setdiff-all": copies + " > " + theirs,
	}[a.step], other, q.from)
	names := "(SELECT list_sort(list(lower(column_name))) FROM (DESCRIBE %s))"
	q.add("SELECT * FROM %s WHERE %s IN (SELECT %[2]s FROM %s WHERE %s AND NOT %s) AND CASE WHEN %s = %s THEN true ELSE %s END", mine, row, q.from, other, first,
		fmt.Sprintf(names, mine), fmt.Sprintf(names, file), failure(a.step+": in SQL the file must have the same columns as the input"))
}
