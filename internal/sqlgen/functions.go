package sqlgen

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

func (q *query) arithmetic(name string, in []value) value {
	where := func(test string) value {
		return computed("%s", q.let(in[0].sql, func(x string) string {
			return fmt.Sprintf("CASE WHEN %s %s THEN %s(%[1]s) END", x, test, strings.Replace(name, "log", "ln", 1))
		}))
	}
	switch name {
	case "+", "-", "*":
		return computed("(%s %s %s)", in[0].sql, name, in[1].sql)
	case "/":
		return computed("(%s / nullif(%s, 0))", in[0].sql, in[1].sql)
	case "mod":
		return computed("(%s %% nullif(%s, 0))", in[0].sql, in[1].sql)
	case "negate":
		return computed("(- %s)", in[0].sql)
	case "abs", "sign", "exp":
		return computed("%s(%s)", name, in[0].sql)
	case "floor", "ceil":
		return computed("CAST(%s(%s) AS BIGINT)", name, in[0].sql)
	case "round":
		if len(in) == 1 {
			return computed("CAST(round(%s) AS BIGINT)", in[0].sql)
		}
		return computed("round(%s, CAST(%s AS INTEGER))", in[0].sql, in[1].sql)
	case "sqrt":
		return where(">= 0")
	case "log":
		return where("> 0")
	case "pow":
		return computed("%s", q.let(fmt.Sprintf("pow(%s, %s)", in[0].sql, in[1].sql), func(x string) string {
			return fmt.Sprintf("CASE WHEN isfinite(%s) THEN %[1]s END", x)
		}))
	case "least", "greatest":
		return computed("%s", q.let("["+list(each(in, plain))+"]", func(x string) string {
			return fmt.Sprintf("CASE WHEN list_count(%s) = %d THEN list_%s(%[1]s) END", x, len(in), map[string]string{"least": "min", "greatest": "max"}[name])
		}))
	}
	return value{}
}

func (q *query) textOf(v value) string {
	if v.kind == textKind {
		return v.sql
	}
	return q.text(v.sql)
}

func (q *query) textFunction(name string, in []value) value {
	text := func(format string, args ...any) value {
		return value{sql: fmt.Sprintf(format, args...), kind: textKind}
	}
	if len(in) == 0 {
		return value{}
	}
	whole := func(i int) string { return "CAST(" + in[i].sql + " AS INTEGER)" }
	switch s := q.textOf(in[0]); name {
	case "starts_with", "ends_with", "contains":
		return computed("%s(%s, %s)", name, s, q.textOf(in[1]))
	case "matches":
		return computed("regexp_matches(%s, %s)", s, q.textOf(in[1]))
	case "len":
		return computed("length(%s)", s)
	case "upper", "lower", "concat", "replace":
		return text("%s(%s)", name, list(each(in, q.textOf)))
	case "trim":
		return text("%s", trimmed(s))
	case "initcap":
		return text(`list_reduce(list_transform(regexp_extract_all(%s, '[^\s_-]+|[\s_-]'), lambda w: upper(w[1]) || lower(w[2:])), lambda a, b: a || b, '')`, s)
	case "left", "right":
		return text("%s(%s, %s)", name, s, q.atLeastZero(whole(1)))
	case "slice":
		rest := q.let(s, func(s string) string {
			return q.let(whole(1), func(from string) string {
				return fmt.Sprintf("CASE WHEN %s < 0 THEN right(%s, - %[1]s) ELSE substring(%[2]s, %[1]s + 1) END", from, s)
			})
		})
		if len(in) == 2 {
			return text("%s", rest)
		}
		return text("left(%s, %s)", rest, q.let(whole(2), func(n string) string { return fmt.Sprintf("CASE WHEN %s < 0 THEN 2147483647 ELSE %[1]s END", n) }))
	case "pad_left", "pad_right":
		fill := "' '"
		if len(in) > 2 {
			fill = "left(" + q.textOf(in[2]) + " || ' ', 1)"
		}
		return text("%s", q.let(s, func(s string) string {
			padding := fmt.Sprintf("repeat(%s, %s - length(%s))", fill, whole(1), s)
			if name == "pad_left" {
				return "(" + padding + " || " + s + ")"
			}
			return "(" + s + " || " + padding + ")"
		}))
	case "extract":
		return value{sql: q.extract(s, in), kind: textKind}
	}
	return value{}
}

func (q *query) atLeastZero(count string) string {
	return q.let(count, func(n string) string { return fmt.Sprintf("CASE WHEN %s < 0 THEN 0 ELSE %[1]s END", n) })
}

// extract is empty unless the pattern and the group are constants.
func (q *query) extract(s string, in []value) string {
	if in[1].literal == nil || in[len(in)-1].literal == nil {
		return ""
	}
	pattern, err := regexp.Compile(string(in[1].literal.Text))
	if err != nil {
		return ""
	}
	group := strconv.Itoa(min(pattern.NumSubexp(), 1))
	if len(in) > 2 {
		if group = in[2].sql; in[2].kind == textKind {
			group = strconv.Itoa(pattern.SubexpIndex(string(in[2].literal.Text)))
		}
	}
	return fmt.Sprintf("regexp_extract_all(%s, %s, %s)[1]", s, in[1].sql, group)
}

func (q *query) dateFunction(name string, in []value) value {
	switch name {
	case "year", "month", "day", "hour", "minute", "second", "weekday", "epoch":
		return computed("(%s)", datePart(name, in[0].moment()))
	case "date_trunc":
		return computed("%s", q.truncated(in[0].moment(), in[1].sql))
	}
	return value{}
}
