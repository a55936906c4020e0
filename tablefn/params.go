package tablefn

import (
	"context"
	"iter"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
)

// Params is what a callback knows of its call. Do not change it.
type Params struct {
	// Context ends when the result is no longer wanted.
	Context context.Context
	// Args holds the constant arguments by name, with their defaults. A row transform's positional
	// arguments are not here, but in its batches.
	Args Values
	// Settings holds the required settings, and Secrets the required secrets by type.
	Settings Values
	Secrets  map[string]Values
	// InputSchema is the columns of every input batch.
	InputSchema *arrow.Schema
	// Warn tells the user of something that does not fail the call.
	Warn func(message string)

	// The rest is set after Bind.

	// OutputSchema is the columns to return. Under projection pushdown the bound ones will do too.
	OutputSchema *arrow.Schema
	// Filters must all be true of every output row.
	Filters []Filter
	// BindData is [Binding.Data], and InitData is what Init returned.
	BindData, InitData []byte
	// ExecutionID is shared by the substreams that are finalized together. SubstreamID is the
	// same for all batches of one substream, and may be empty if there is only one.
	ExecutionID, SubstreamID []byte
	Storage                  Storage

	// IfNoneMatch and IfModifiedSince are set when the caller holds a stale result for this very batch.
	// If that is still right, answer with [CacheControl.NotModified].
	IfNoneMatch     string
	IfModifiedSince time.Time
}

// Binding is what Bind decides.
type Binding struct {
	// Schema is the output's columns. All of them may hold nulls.
	Schema *arrow.Schema
	// Data reaches the later callbacks, which may run in another process.
	Data []byte
}

// Result is the output for one batch of input.
type Result struct {
	// Batch is nil or empty for no rows.
	Batch arrow.RecordBatch
	// ParentRows holds, for each row of a row transform's Batch, the index of the input row that it
	// came from. It is nil where each input row gave exactly one row.
	ParentRows []int32
	// Cache lets DuckDB reuse the result for the same input.
	Cache *CacheControl
}

// CacheControl says how long a result stays right, as HTTP's header does.
type CacheControl struct {
	// TTL is how long the result is fresh, in whole seconds.
	TTL time.Duration
	// With an ETag or a LastModified, the caller asks whether a stale result still holds.
	ETag         string
	LastModified time.Time
	// NotModified answers that it does. The result then has no rows.
	NotModified bool
}

// Values are constants by name. Each is nil, a bool, int64, uint64, float64, string, []byte,
// time.Time, []any or map[string]any. Other types, such as decimals, come as their text.
type Values map[string]any

// String returns a text value, or "" for any other.
func (v Values) String(name string) string {
	text, _ := v[name].(string)
	return text
}

// Int returns a signed integer, or 0 for any other value.
func (v Values) Int(name string) int64 {
	n, _ := v[name].(int64)
	return n
}

// Float returns a floating-point value, or 0 for any other.
func (v Values) Float(name string) float64 {
	x, _ := v[name].(float64)
	return x
}

// Bool returns a boolean, or false for any other value.
func (v Values) Bool(name string) bool {
	truth, _ := v[name].(bool)
	return truth
}

// Storage is shared by all phases, substreams and worker processes of one execution, and ends with it.
// It is a SQLite database in which each key holds a list of values. Every call is atomic.
type Storage interface {
	// Put makes value the key's only one, and Append adds it to the others.
	Put(key string, value []byte) error
	Append(key string, value []byte) error
	// Get returns the key's first value, and Pop also removes it. Both return nil if there is none.
	Get(key string) ([]byte, error)
	Pop(key string) ([]byte, error)
	// Scan yields the key's values in order.
	Scan(key string) iter.Seq2[[]byte, error]
}

// Filter is a condition on the output's columns, or a part of one. Its logic is SQL's.
type Filter struct {
	// Op is one of:
	//
	//	column, constant                        no operands
	//	not, is_null, in                        one
	//	eq, ne, lt, le, gt, ge                  two
	//	distinct_from, not_distinct_from        two
	//	starts_with, ends_with, contains        two
	//	and, or                                 any number
	Op       string
	Operands []Filter
	// Column is a column's name, and then those of the struct fields within it.
	Column []string
	// Values holds the constant, or the members for in.
	Values arrow.Array
}
