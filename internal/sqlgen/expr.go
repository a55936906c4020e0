package sqlgen

import (
	"fmt"
	"strings"

	"github.com/headrace/headrace/internal/calendar"
	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/expr"
)

// value is an expression in SQL, which needs no brackets around it.
type value struct {
	sql  string
	kind kind
	// literal is set for a constant.
	literal *column.Value
}

// kind is what is known of a value's type.
type kind uint8

const (
	anyKind kind = iota
	textKind
	// truthKind is a boolean that is never null.
	truthKind
)

func (q *query) parse(text string) value {
	node, err := expr.Parse(text)
	if err != nil {
		q.err = err
		return value{}
	}
	return q.value(node)
}

func (q *query) value(n *expr.Node) value {
	switch {
	case n.Value != nil:
		return literal(*n.Value)
	case n.Func == nil:
		return value{sql: Name(n.Name)}
	}
	operands := make([]value, len(n.Args))
	for i, argument := range n.Args {
		operands[i] = q.value(argument)
	}
	for _, family := range []func(string, []value) value{q.logic, q.arithmetic, q.textFunction, q.dateFunction} {
		if result := family(n.Func.Name, operands); result.sql != "" {
			return result
		}
	}
	q.refuse("the function %s has no SQL form", n.Func.Name)
	return value{}
}

func literal(v column.Value) value {
	text := string(new(column.Field).AppendText(nil, v))
	switch {
	case v.Tag.IsNull():
		return value{"NULL", anyKind, &v}
	case v.Tag.IsString():
		return value{Literal(text), textKind, &v}
	case v.Tag == column.Bool:
		return value{text, truthKind, &v}
	case v.Tag.IsTime():
		text = strings.ToUpper(v.Type().String()) + " " + Literal(strings.TrimSuffix(text, "Z"))
	case strings.HasPrefix(text, "-"):
		text = "(" + text + ")"
	}
	return value{text, anyKind, &v}
}

func plain(v value) string { return v.sql }

// truth is the pipe language's two-valued reading of a condition.
func (v value) truth() string {
	if v.kind == truthKind {
		return v.sql
	}
	return "coalesce(CAST(" + v.sql + " AS BOOLEAN), false)"
}

func condition(format string, args ...any) value {
	return value{sql: "(" + fmt.Sprintf(format, args...) + ")", kind: truthKind}
}

func computed(format string, args ...any) value { return value{sql: fmt.Sprintf(format, args...)} }

// moment makes a text with a time of day a timestamp in UTC: DuckDB would drop its offset, and beside a date its time too.
func (v value) moment() string {
	if v.literal != nil && v.kind == textKind {
		if m, ok := calendar.ParseISO(v.literal.Text); ok && m.HasClock {
			return literal(column.MomentValue(m)).sql
		}
	}
	return v.sql
}

func equals(x, y value) string { return "(" + x.moment() + " IS NOT DISTINCT FROM " + y.moment() + ")" }

// shared is let for a value.
func (q *query) shared(v value, use func(x value) string) string {
	return q.let(v.sql, func(name string) string { return use(value{name, v.kind, v.literal}) })
}

func (q *query) logic(name string, in []value) value {
	switch name {
	case "==":
		return value{sql: equals(in[0], in[1]), kind: truthKind}
	case "!=":
		return condition("%s IS DISTINCT FROM %s", in[0].moment(), in[1].moment())
	case "<", "<=", ">", ">=":
		return condition("(%s %s %s) IS TRUE", in[0].moment(), name, in[1].moment())
	case "between":
		return condition("(%s BETWEEN %s AND %s) IS TRUE", in[0].moment(), in[1].moment(), in[2].moment())
	case "and", "if_all":
		return condition("%s", strings.Join(each(in, value.truth), " AND "))
	case "or", "if_any":
		return condition("%s", strings.Join(each(in, value.truth), " OR "))
	case "not":
		return condition("NOT %s", in[0].truth())
	case "is_null":
		return condition("%s IS NULL", in[0].sql)
	case "is_in":
		return condition("%s", q.shared(in[0], func(x value) string {
			return strings.Join(each(in[1:], func(item value) string { return equals(x, item) }), " OR ")
		}))
	case "if", "case_when":
		return computed("%s", cases(in, value.truth))
	case "case_match":
		return computed("%s", q.shared(in[0], func(x value) string {
			return cases(in[1:], func(key value) string { return equals(x, key) })
		}))
	case "coalesce", "nullif":
		return computed("%s(%s)", name, list(each(in, plain)))
	}
	return value{}
}

func cases(in []value, test func(value) string) string {
	text := "CASE"
	for ; len(in) > 1; in = in[2:] {
		text += " WHEN " + test(in[0]) + " THEN " + in[1].sql
	}
	if len(in) > 0 {
		text += " ELSE " + in[0].sql
	}
	return text + " END"
}
