// Package tablefn defines table functions: your own steps, written over Arrow batches.
//
// One definition serves the pipe language's call step and, through `headrace worker`, DuckDB.
// Hand your functions to headrace.Main for the whole command, or to headrace.Compile for a library.
//
// There are three kinds. A [RowTransform] maps each row to any number of rows. A [TableInOut] streams
// a table and may keep a state. A [Buffering] function sees the whole input before it answers.
//
// Callbacks run on many goroutines at once, and under DuckDB in many processes. Batches live on Go's
// heap: keep any that you are given, release none, and do not change one after you return it.
// An error or a panic fails the run, with the function's name.
package tablefn

import (
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
)

// Function is a [RowTransform], a [TableInOut] or a [Buffering], or a pointer to one.
type Function interface{ isFunction() }

// Info is what every kind of function declares.
type Info struct {
	// Name is letters, digits and underscores. Row transforms that take different numbers of
	// arguments may share one.
	Name        string
	Description string

	// Args are the positional arguments. A row transform's are its input columns, and any other
	// function's are constants. The last ones may have defaults.
	Args []Arg
	// Varargs follows Args one or more times. Only a row transform has it.
	Varargs *Arg
	// NamedArgs are optional constants.
	NamedArgs []Arg

	// ProjectionPushdown makes [Params.OutputSchema] hold only the columns that the caller uses.
	ProjectionPushdown bool
	// FilterPushdown sets [Params.Filters]. The function must then drop the rows that fail them,
	// unless AutoApplyFilters has that done for it.
	FilterPushdown, AutoApplyFilters bool

	Stability  Stability
	Examples   []Example
	Categories []string
	Tags       map[string]string

	// MaxWorkers bounds the substreams that run at once; 0 is no bound. With 1, batches come in input order.
	MaxWorkers int

	// RequiredSettings must each be set by the caller, or have a default.
	RequiredSettings []Arg
	// RequiredSecrets must each be given by the caller.
	RequiredSecrets []Secret
}

// Arg declares an argument or a setting.
type Arg struct {
	Name string
	// Type is nil for an argument of any type.
	Type arrow.DataType
	// Default is a value that encoding/json spells as one of the type, or nil.
	Default any
	Doc     string
}

// Secret declares a kind of credentials.
type Secret struct {
	// Type is the TYPE of DuckDB's CREATE SECRET, and the key in the command's --secrets file.
	Type string
	// Fields names its text parameters. Leave it empty for a type that DuckDB has already, such as s3.
	Fields []string
	Doc    string
}

// Example is a query that shows the function in use.
type Example struct{ SQL, Description string }

// Stability says when the same input gives the same result.
type Stability uint8

const (
	// Consistent functions always do.
	Consistent Stability = iota
	// ConsistentWithinQuery functions do within one query.
	ConsistentWithinQuery
	// Volatile functions never promise to.
	Volatile
)

// RowTransform maps each row of its argument columns to no, one or many rows, which are joined to
// the row that they came from. DuckDB sends each distinct row once, so the result must depend on the row alone.
type RowTransform struct {
	Info
	// Bind chooses the output's columns. [Returns] makes one for fixed columns.
	Bind func(p *Params) (Binding, error)
	// Process takes a batch with a column for each positional argument, in the declared types.
	Process func(p *Params, batch arrow.RecordBatch) (Result, error)
}

// TableInOut streams a table. Each substream has a state S, which is saved with encoding/gob, since
// Finalize may run in another process. Use struct{} where there is none.
type TableInOut[S any] struct {
	Info
	// Bind chooses the output's columns; by default they are the input's.
	Bind func(p *Params) (Binding, error)
	// Init runs once for an execution, before its substreams. Its result becomes [Params.InitData].
	Init func(p *Params) ([]byte, error)
	// InitialState starts a substream; by default with the zero S.
	InitialState func(p *Params) (S, error)
	// Process takes a substream's next batch; by default it passes it on.
	Process func(p *Params, state *S, batch arrow.RecordBatch) (Result, error)
	// Finalize runs after all input, with the states of the execution's substreams. DuckDB makes each
	// of its threads an execution, so work that needs the whole input there is a [Buffering] function.
	Finalize func(p *Params, states []S, emit Emit) error
}

// Buffering answers once it has seen the whole input, which waits on disk.
type Buffering struct {
	Info
	// Parallel lets batches be processed side by side, and kept in any order.
	Parallel bool
	// Bind and Init are as for [TableInOut].
	Bind func(p *Params) (Binding, error)
	Init func(p *Params) ([]byte, error)
	// Process returns what to keep of a batch, in any schema, or nil; by default all of it.
	Process func(p *Params, batch arrow.RecordBatch) (arrow.RecordBatch, error)
	// Finalize makes the output from the batches that were kept, which it may read more than once.
	Finalize func(p *Params, kept iter.Seq2[arrow.RecordBatch, error], emit Emit) error
}

// Emit passes a batch of output on. Return its error: the caller may want no more.
type Emit func(batch arrow.RecordBatch) error

func (RowTransform) isFunction()  {}
func (TableInOut[S]) isFunction() {}
func (Buffering) isFunction()     {}

// Returns is the Bind of a function whose columns are always the same.
func Returns(fields ...arrow.Field) func(*Params) (Binding, error) {
	return func(*Params) (Binding, error) { return Binding{Schema: arrow.NewSchema(fields, nil)}, nil }
}
