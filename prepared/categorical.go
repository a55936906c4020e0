package prepared

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// votes counts a column's categories.
type votes struct {
	*dictionary
	counts []int64
	// closed is set where the dictionary is fixed.
	closed    bool
	textBytes int64
}

func newVotes(fixed []value) *votes {
	return &votes{dictionary: newDictionary(fixed), counts: make([]int64, len(fixed)), closed: fixed != nil}
}

// bytes estimates what the categories take.
func (v *votes) bytes() int64 { return 80*int64(len(v.values)) + v.textBytes }

// add counts a block's cells, up to the first that needs more thought than a vote, whose row it returns.
func (v *votes) add(b *block, row int) int {
	for ; row < len(b.numbers); row++ {
		if x := b.numbers[row]; x == x {
			at := v.find(b, row)
			if at < 0 {
				break
			}
			v.counts[at]++
		}
	}
	return row
}

func (v *votes) discover(category value, limits *Limits) *Error {
	if !utf8.ValidString(category.text) {
		return fail(InvalidArgument, "a category is not UTF-8")
	}
	category.text = strings.Clone(category.text)
	v.dictionary.add(category)
	v.counts, v.textBytes = append(v.counts, 1), v.textBytes+int64(len(category.text))
	return cmp.Or(limits.holdCategories(len(v.values), 0), within(len(category.text), limits.MaxStringBytes, "max_string_bytes"))
}

func unknownCategory(v value) *Error {
	return fail(UnknownCategory, "is not among the column's categories").of(v)
}

// learn finds a categorical column's dictionary and fill value. v is nil where nothing was counted.
func (r *categoricalRecipe) learn(v *votes, dtype DType, rows int64) (s step, err *Error) {
	s = step{categorical: r, categories: r.fixed, fill: r.impute.constant}
	if v == nil {
		return s, nil
	}
	if r.fixed == nil {
		s.categories = slices.SortedFunc(slices.Values(v.values), compareValues)
	}
	var commonest value
	var most int64
	for i, category := range v.values {
		switch count := v.counts[i]; {
		case !contains(s.categories, category):
			if r.refusesUnknown() {
				return s, unknownCategory(category)
			}
		case count > most || count == most && count > 0 && compareValues(category, commonest) < 0:
			commonest, most = category, count
		}
	}
	if r.impute.op == mode {
		s.fill = commonest
		if naught := (value{dtype: dtype}); most == 0 && r.impute.allMissing == zero && dtype != String && (r.fixed == nil || contains(r.fixed, naught)) {
			s.fill = naught
		}
	}
	if at, known := slices.BinarySearchFunc(s.categories, s.fill, compareValues); !known && s.fill.dtype != "" {
		s.categories = slices.Insert(s.categories, at, s.fill)
	}
	switch {
	case r.impute.op == mode && (rows == 0 || s.fill.dtype == ""):
		return s, fail(InsufficientData, "there is no value to take the mode of")
	case r.fixed == nil && (rows == 0 || len(s.categories) == 0):
		return s, fail(InsufficientData, "there is no value to find categories in")
	case s.sentinelCollides():
		return s, fail(InvalidRecipe, "the sentinel %d is the label of a category", r.sentinel)
	}
	return s, nil
}

func (s *step) sentinelCollides() bool {
	return s.categorical.unknown == sentinel && s.categorical.sentinel >= 0 && s.categorical.sentinel < int64(len(s.categories))
}

// encodeInto writes a block's results to the rows of out, which are width apart and hold zeros.
func (s *step) encodeInto(out []float64, width int, b *block) *Error {
	r, count := s.categorical, len(s.categories)
	filled := -1
	if s.fill.dtype != "" {
		filled, _ = slices.BinarySearchFunc(s.categories, s.fill, compareValues)
	}
	isOneHot, isLabel := r.encode == onehot, r.encode == label
	for row, x := range b.numbers {
		at := filled
		if x == x {
			at = s.dictionary.find(b, row)
		} else {
			x = s.fill.number
		}
		if at < 0 {
			switch {
			case math.IsInf(x, 0):
				return infinite(b, row)
			case r.refusesUnknown() && math.IsNaN(b.numbers[row]):
				return fail(UnknownCategory, "the value is missing, and the plan neither fills it nor allows unknown categories").at(row)
			case r.refusesUnknown():
				return unknownCategory(b.at(row)).at(row)
			case r.unknown != other:
				out[row*width] = float64(r.sentinel)
				continue
			}
			at = count
		}
		switch {
		case isOneHot:
			out[row*width+at] = 1
		case isLabel:
			out[row*width] = float64(at)
		default:
			out[row*width] = x
		}
	}
	return nil
}
