package format

import (
	"bytes"
	"slices"
	"strings"

	"github.com/headrace/headrace/internal/args"
	"github.com/headrace/headrace/internal/calendar"
	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/memory"
	"github.com/headrace/headrace/internal/number"
	"github.com/headrace/headrace/internal/simd"
)

// TypeOptions are the arguments of the codecs that infer types.
type TypeOptions struct {
	Types       StatedTypes `arg:"types" help:"States columns' types, as in zip:string,qty:int."`
	Nulls       []string    `arg:"nulls" help:"More texts that mean null, in every column."`
	Decimal     string      `arg:"decimal" enum:".|," help:"The decimal mark; detected if omitted."`
	Thousands   string      `arg:"thousands" help:"The mark between thousands; detected if omitted."`
	DateFormat  DateFormat  `arg:"date_format" help:"How dates are written, as in %d/%m/%Y; detected if omitted. A time of day may follow."`
	OnTypeError string      `arg:"on_type_error" default:"fail" enum:"fail|null|quarantine" help:"What becomes of a cell that a step computes on and that does not fit."`
}

// StatedTypes maps columns' names to types' names.
type StatedTypes args.Mapping

// Kind implements args.Kinded.
func (StatedTypes) Kind() string { return "mapping" }

// AddWord implements args.Custom.
func (s *StatedTypes) AddWord(w args.Word) error {
	items := w.Items()
	if len(items) == 1 {
		items = args.Word{Raw: w.Text(), Span: w.Span}.Items()
	}
	for _, item := range items {
		parts := item.Parts(':')
		if len(parts) != 2 {
			return diag.Usage("%q is not of the form NAME:TYPE", item.Text()).AtWord(item.Raw)
		}
		*s = append(*s, args.Pair{Name: parts[0], Value: parts[1]})
	}
	return nil
}

// Words implements args.Custom.
func (s StatedTypes) Words() (words []string) {
	for _, pair := range s {
		words = append(words, args.QuoteAlways(pair.Name)+":"+pair.Value)
	}
	return words
}

// MarshalJSON implements json.Marshaler.
func (s StatedTypes) MarshalJSON() ([]byte, error) { return args.Mapping(s).MarshalJSON() }

// UnmarshalJSON implements json.Unmarshaler.
func (s *StatedTypes) UnmarshalJSON(object []byte) error {
	return (*args.Mapping)(s).UnmarshalJSON(object)
}

// Check implements args.Checker.
func (s StatedTypes) Check() error {
	for _, pair := range s {
		if _, err := column.ParseType(pair.Value); err != nil {
			return err
		}
	}
	return nil
}

// isText reports whether a column is stated to be text.
func (s StatedTypes) isText(schema column.Schema, index int) bool {
	return slices.ContainsFunc(s, func(stated args.Pair) bool {
		found, _ := schema.Find(stated.Name)
		kind, _ := column.ParseType(stated.Value)
		return found == index && kind == column.TypeString
	})
}

// Infer gives each field the type that its cells in the sample fit, unless one is stated, and a Use.
// The sample may be nil. Its columns are loaded side by side.
func (o *TypeOptions) Infer(t *flow.Task, in *Input, schema column.Schema, sample *column.Batch) error {
	if err := o.checkNotation(); err != nil {
		return err
	}
	onlyMarkers, hasOffsets := make([]bool, len(schema)), make([]bool, len(schema))
	if sample != nil {
		mark := sample.Arena.Mark
		err := inParallel(t, sample, func(i int, one *column.Batch) {
			cells := one.Cells(0)
			onlyMarkers[i], hasOffsets[i] = inferField(one.Arena, &schema[i], cells, in.JSONSpellings), showsOffsets(cells)
		})
		if err != nil {
			return err
		}
		o.DetectNotations(in, schema, func(i int) column.Vector {
			sample.Arena.Rewind(mark)
			return sample.Pick([]int{i}).Cells(0)
		})
		sample.Arena.Rewind(mark)
	}
	for _, stated := range o.Types {
		index, err := schema.Find(stated.Name)
		if err != nil {
			return err
		}
		f := &schema[index]
		f.Type, _ = column.ParseType(stated.Value)
		f.Mostly, f.Mixed, f.Stated, onlyMarkers[index] = column.TypeUnknown, false, true, false
	}
	for i := range schema {
		schema[i].Use = &column.Use{FromText: true, OnlyMarkers: onlyMarkers[i], WallClock: !hasOffsets[i]}
	}
	return nil
}

// inParallel passes each column of a sample to look, as a batch of its own.
func inParallel(t *flow.Task, sample *column.Batch, look func(index int, one *column.Batch)) error {
	// Neighbouring columns share cache lines, and a tiny sample is not worth a thread.
	const leastCells = 1 << 13
	width, arenas := len(sample.Columns), make([]memory.Arena, t.Workers)
	stride := max(width/(4*t.Workers), leastCells/max(sample.Len, 1), 1)
	return t.Parallel((width+stride-1)/stride, func(worker, part int) error {
		for i := part * stride; i < min((part+1)*stride, width); i++ {
			one := sample.Pick([]int{i})
			one.Arena = &arenas[worker]
			look(i, one)
			one.Arena.Reset()
		}
		return nil
	})
}

// tally counts a column's sampled cells by what they look like.
type tally struct {
	byType         column.TypeCounts
	markers, codes int
}

func inferField(a *memory.Arena, f *column.Field, cells column.Vector, jsonSpellings bool) (onlyMarkers bool) {
	var seen tally
	scales := a.Bytes(cells.Len())
	if column.Fill(scales, simd.NotParsed); cells.Count(column.Raw)+cells.Count(column.Null) == cells.Len() {
		simd.ParseNumbers(cells.Data, cells.Bits, '.', memory.Scratch[int64](a, cells.Len()), scales)
	}
	if bytes.IndexByte(scales, simd.NotParsed) < 0 && len(scales) > 0 {
		f.Type = f.Type.Merge(column.TypeInt + column.Type(column.Bit(bytes.Count(scales, []byte{0}) < len(scales))))
		return false
	}
	for row, tag := range cells.Tags {
		if scales[row] != simd.NotParsed {
			seen.byType[column.TypeInt+column.Type(min(scales[row], 1))]++
		} else if !tag.IsNull() {
			seen.add(cells.At(row), jsonSpellings)
		}
		if seen.codes > 0 || 2*seen.byType[column.TypeString] >= cells.Len() {
			break // it is text, and orders as text
		}
	}
	kind := seen.byType.Merged()
	if f.Type = f.Type.Merge(kind); seen.codes > 0 || kind == column.TypeUnknown && seen.markers > 0 {
		f.Type = column.TypeString
		return seen.codes == 0
	}
	if f.Type == column.TypeString && !jsonSpellings {
		f.Mostly = seen.byType.Mostly()
	}
	return false
}

func (t *tally) add(cell column.Value, jsonSpellings bool) {
	text := cell.Text
	if cell.Tag != column.Raw {
		t.byType[cell.Type()]++
		return
	}
	// Numbers, dates, booleans and null markers start with a digit, a sign or one of few letters.
	if len(text) > 0 && text[0] > '9' && strings.IndexByte(`tTfFnNiI\`, text[0]) < 0 {
		t.byType[column.TypeString]++
		return
	}
	kind := column.TypeString
	if moment, ok := calendar.ParseISO(text); ok && !jsonSpellings {
		kind = column.MomentValue(moment).Type()
	} else if _, form := number.Parse(text); form != 0 && (!jsonSpellings || column.IsJSONNumber(text)) {
		if !column.FitsNumber(text, form) {
			t.codes++
			return
		}
		if kind = column.TypeFloat; form&number.Whole != 0 {
			kind = column.TypeInt
		}
	} else if _, ok := column.ParseBool(text); ok && (!jsonSpellings || string(text) == "true" || string(text) == "false") {
		kind = column.TypeBool
	} else if column.IsNullMarker(text) && len(text) > 0 {
		t.markers++
		return
	}
	t.byType[kind]++
}

// showsOffsets reports whether one of a column's first cells is a time of day with an offset.
func showsOffsets(cells column.Vector) bool {
	const mostTried = 64
	tried := 0
	for row := 0; row < cells.Len() && tried < mostTried; row++ {
		if cells.Tags[row].IsString() {
			if tried++; calendar.HasOffset(cells.Bytes(row)) {
				return true
			}
		}
	}
	return false
}
