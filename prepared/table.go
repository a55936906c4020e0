package prepared

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"
)

// DType is the type of an input column.
type DType string

// The dtypes. A String column must be encoded, since results are numbers.
const (
	Float32 DType = "float32"
	Float64 DType = "float64"
	String  DType = "string"
)

// Field describes an input column. Name defaults to ID.
type Field struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	DType DType  `json:"dtype"`
}

// Table is some rows, with its columns in the order of the schema. Calls do not keep it.
type Table struct {
	Rows    int
	Columns []Column
}

// Column holds cells in the slice that its field's dtype names. A NaN is missing.
type Column struct {
	Float32 []float32
	Float64 []float64
	String  []string
	// Stride is the distance from one number to the next, for a column of a matrix. 0 means 1.
	Stride int
	// Validity, unless nil, has a bit for each row, lowest first. A cell is missing where it is 0.
	Validity []byte
}

// Dense is a result: Rows times Columns numbers, row by row. A missing value is NaN.
type Dense struct {
	Rows, Columns int
	Data          []float64
}

func checkedSchema(given []Field, limits *Limits) ([]Field, *Error) {
	if len(given) == 0 {
		return nil, fail(InvalidArgument, "the schema has no fields")
	}
	if err := within(len(given), limits.MaxInputColumns, "max_input_columns"); err != nil {
		return nil, err
	}
	schema, ids, names := make([]Field, len(given)), map[string]bool{}, map[string]bool{}
	for i, f := range given {
		f.Name = cmp.Or(f.Name, f.ID)
		switch both := f.ID + " " + f.Name; {
		case f.ID == "" || !utf8.ValidString(both) || strings.ContainsRune(both, 0):
			return nil, fail(InvalidArgument, "the id and name of field %d must be UTF-8 that is not empty and has no NUL", i)
		case ids[f.ID] || names[f.Name]:
			return nil, fail(InvalidArgument, "two fields have this id or name").in(f.Name)
		case f.DType != Float32 && f.DType != Float64 && f.DType != String:
			return nil, fail(InvalidArgument, "the dtype %q is not float32, float64 or string", f.DType).in(f.Name)
		}
		if err := within(max(len(f.ID), len(f.Name)), limits.MaxStringBytes, "max_string_bytes"); err != nil {
			return nil, err
		}
		schema[i], ids[f.ID], names[f.Name] = f, true, true
	}
	return schema, nil
}

// block is some cells of one column. Its numbers are widened, and NaN where missing, also beside texts.
type block struct {
	dtype   DType
	numbers []float64
	texts   []string
}

func (b *block) at(row int) value {
	if b.texts != nil {
		return value{dtype: String, text: b.texts[row]}
	}
	return value{dtype: b.dtype, number: b.numbers[row]}
}

func (b *block) load(c *Column, start, rows int) {
	b.numbers = b.numbers[:rows]
	switch stride := max(c.Stride, 1); b.dtype {
	case Float32:
		widen(b.numbers, c.Float32[start*stride:], stride)
	case Float64:
		widen(b.numbers, c.Float64[start*stride:], stride)
	default:
		clear(b.numbers)
		b.texts = c.String[start : start+rows]
	}
	for row := 0; c.Validity != nil && row < rows; row++ {
		if at := start + row; c.Validity[at/8]>>(at%8)&1 == 0 {
			b.numbers[row] = canonicalNaN()
		}
	}
}

func widen[F float32 | float64](into []float64, from []F, stride int) {
	for i := range into {
		into[i] = float64(from[i*stride])
	}
}

// intake takes the tables of an Analyzer or an Applier, and ends it at the first fault.
type intake struct {
	schema []Field
	// kind names the limits, as in max_analyzer_rows.
	kind                string
	mostRows, mostBytes int64
	rows, bytes         int64
	blocks              []block
	ended               bool
}

// admit checks a table's shape, and counts it against the limits.
func (in *intake) admit(t *Table) *Error {
	switch {
	case in.ended:
		return fail(InvalidState, "the %s object has failed or is finalized", in.kind)
	case t.Rows < 0:
		return fail(InvalidArgument, "the table has %d rows", t.Rows)
	case len(t.Columns) != len(in.schema):
		return fail(SchemaMismatch, "the table has %d columns, and the schema %d", len(t.Columns), len(in.schema))
	}
	for i, f := range in.schema {
		c := &t.Columns[i]
		cells, size, stride := len(c.Float64), 8, max(c.Stride, 1)
		switch f.DType {
		case Float32:
			cells, size = len(c.Float32), 4
		case String:
			cells, size, stride = len(c.String), 0, 1
			for _, text := range c.String[:min(cells, t.Rows)] {
				in.bytes += int64(len(text))
			}
		}
		if t.Rows > 0 && (cells == 0 || c.Stride < 0 || (cells-1)/stride < t.Rows-1 || c.Validity != nil && len(c.Validity) <= (t.Rows-1)/8) {
			return fail(InvalidArgument, "it does not hold %d cells of %s", t.Rows, f.DType).in(f.Name)
		}
		in.bytes += int64(t.Rows) * int64(size)
	}
	return cmp.Or(within(in.rows+int64(t.Rows), in.mostRows, "max_"+in.kind+"_rows"), within(in.bytes, in.mostBytes, "max_"+in.kind+"_input_bytes"))
}

// eachBlock passes an admitted table to use in stretches of rows that stay in the cache, at width cells a row.
func (in *intake) eachBlock(ctx context.Context, t *Table, width int, use func(start int, blocks []block) *Error) *Error {
	size := min(max(4096/width, 16), t.Rows)
	if len(in.blocks) == 0 || cap(in.blocks[0].numbers) < size {
		in.blocks = make([]block, len(in.schema))
		room := make([]float64, size*len(in.schema))
		for i, f := range in.schema {
			in.blocks[i] = block{dtype: f.DType, numbers: room[i*size:][:size:size]}
		}
	}
	for start := 0; start < t.Rows; start += size {
		if err := cancellation(ctx); err != nil {
			return err
		}
		rows := min(size, t.Rows-start)
		for i := range in.blocks {
			in.blocks[i].load(&t.Columns[i], start, rows)
		}
		if err := use(start, in.blocks); err != nil {
			if err.Row > 0 {
				err.Row += in.rows
			}
			return err
		}
		in.rows += int64(rows)
	}
	return cancellation(ctx)
}

// end makes a fault final.
func (in *intake) end(err *Error) error {
	if err == nil {
		return nil
	}
	in.ended = true
	return err
}

func infinite(b *block, row int) *Error {
	return fail(NumericDomain, "is not a finite number").of(b.at(row)).at(row)
}
