package prepared

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A document is made of object, []any, string, float64, bool and nil.
type object = map[string]any

const maxSafeInteger = 1<<53 - 1

// decoder reads JSON under limits, and refuses a repeated key.
type decoder struct {
	*json.Decoder
	limits          *Limits
	invalid         Code
	keys, textBytes int64
}

func decode(text []byte, limits *Limits, invalid Code) (any, *Error) {
	if !utf8.Valid(text) {
		return nil, fail(invalid, "the JSON is not UTF-8")
	}
	d := &decoder{Decoder: json.NewDecoder(bytes.NewReader(text)), limits: limits, invalid: invalid}
	document, err := d.value(1)
	if err != nil {
		return nil, err
	}
	if _, end := d.Token(); !errors.Is(end, io.EOF) {
		return nil, fail(invalid, "more follows the JSON value")
	}
	return document, nil
}

func (d *decoder) token() (json.Token, *Error) {
	token, err := d.Token()
	if err != nil {
		return nil, fail(d.invalid, "the JSON is not valid at byte %d: %v", d.InputOffset(), err)
	}
	text, _ := token.(string)
	d.textBytes += int64(len(text))
	return token, cmp.Or(within(len(text), d.limits.MaxStringBytes, "max_string_bytes"), within(d.textBytes, d.limits.MaxDecodedStringBytes, "max_decoded_string_bytes"))
}

func (d *decoder) value(depth int64) (any, *Error) {
	// Whatever the limit says, the stack must hold.
	const deepest = 10_000
	token, err := d.token()
	open, nests := token.(json.Delim)
	if err != nil || !nests {
		return token, err
	}
	if err := within(depth, min(d.limits.MaxJSONDepth, deepest), "max_json_depth"); err != nil {
		return nil, err
	}
	var members object
	if open == '{' {
		members = object{}
	}
	items := []any{}
	for d.More() {
		var key string
		if open == '{' {
			if key, err = d.key(members); err != nil {
				return nil, err
			}
		}
		item, err := d.value(depth + 1)
		if err != nil {
			return nil, err
		}
		if open == '{' {
			members[key] = item
		} else {
			items = append(items, item)
		}
	}
	if _, err = d.token(); open == '{' {
		return members, err
	}
	return items, err
}

func (d *decoder) key(members object) (string, *Error) {
	token, err := d.token()
	key, _ := token.(string)
	if _, repeated := members[key]; repeated && err == nil {
		return "", fail(d.invalid, "the key %q is repeated", key)
	}
	d.keys++
	return key, cmp.Or(err, within(d.keys, d.limits.MaxObjectKeys, "max_object_keys"))
}

// canonical appends the one spelling that a document has in a plan. Its numbers are whole.
func canonical(dst []byte, document any) []byte {
	switch v := document.(type) {
	case string:
		dst = append(dst, '"')
		for _, c := range []byte(v) {
			switch {
			case c < ' ':
				dst = fmt.Appendf(dst, `\u%04x`, c)
			case c == '"' || c == '\\':
				dst = append(dst, '\\', c)
			default:
				dst = append(dst, c)
			}
		}
		return append(dst, '"')
	case float64:
		return strconv.AppendInt(dst, int64(v), 10)
	case []any:
		dst = append(dst, '[')
		for _, item := range v {
			dst = append(canonical(dst, item), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), ']')
	case object:
		dst = append(dst, '{')
		for _, key := range slices.Sorted(maps.Keys(v)) {
			dst = append(canonical(append(canonical(dst, key), ':'), v[key]), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), '}')
	}
	return append(dst, "null"...)
}

// orNull spells an empty choice as null.
func orNull(choice string) any {
	if choice == "" {
		return nil
	}
	return choice
}

// when is a number where it applies, and null elsewhere.
func when(applies bool, number int64) any {
	if !applies {
		return nil
	}
	return float64(number)
}

// shape checks a document's parts. It keeps the first fault, and gives zero values from then on.
type shape struct {
	invalid Code
	column  string
	err     *Error
}

func (s *shape) note(err *Error) {
	if s.err == nil && err != nil {
		s.err = err.in(s.column)
	}
}

func (s *shape) require(ok bool, format string, args ...any) {
	if !ok {
		s.note(fail(s.invalid, format, args...))
	}
}

func (s *shape) object(v any, what string, keys ...string) object {
	members, _ := v.(object)
	for _, key := range keys {
		_, ok := members[key]
		s.require(ok && len(members) == len(keys), "%s must be an object of exactly the keys %s", what, strings.Join(keys, ", "))
	}
	return members
}

// choice reads a member that is one of some words, where "" stands for null.
func (s *shape) choice(from object, key string, words ...string) string {
	for _, word := range words {
		if from[key] == orNull(word) {
			return word
		}
	}
	s.require(false, "%s must be %s here", key, cmp.Or(strings.Join(words, " or "), "null"))
	return ""
}

// choiceIf is choice where the member applies, and requires null elsewhere.
func (s *shape) choiceIf(applies bool, from object, key string, words ...string) string {
	if !applies {
		words = []string{""}
	}
	return s.choice(from, key, words...)
}

// integerIf reads a whole number of at least least where the member applies, and requires null elsewhere.
func (s *shape) integerIf(applies bool, from object, key string, least int64) int64 {
	if !applies {
		s.choice(from, key, "")
		return 0
	}
	number, ok := from[key].(float64)
	s.require(ok && number == math.Trunc(number) && number >= float64(least) && number <= maxSafeInteger,
		"%s must be an integer from %d to %d", key, least, maxSafeInteger)
	return int64(number)
}

func (s *shape) version(from object, key string, known ...int64) {
	if version := s.integerIf(true, from, key, 0); !slices.Contains(known, version) {
		s.note(fail(UnsupportedVersion, "%s %d is not supported", key, version))
	}
}
