// Package format is how a codec is declared, and holds what the text codecs share: reading in
// chunks, character sets and type inference. An encoder is an operation that writes and passes no rows on.
package format

import (
	"io"

	"github.com/headrace/headrace/internal/args"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/op"
)

// Codec is a file format. Either direction may be nil.
type Codec struct {
	Name string
	// Extensions are the endings of its files' names, with the dot.
	Extensions []string
	Decoder    Opener
	Encoder    op.Operation
}

// Input is one stream of bytes to decode.
type Input struct {
	// Name is what messages call it; empty for a stream without one.
	Name string
	// Number goes into each row's origin.
	Number int
	Reader io.Reader
	// File is set for a regular file, which workers read side by side. It holds what Reader would give.
	File *io.SectionReader
	// Secrets are the columns that the codec's diagnostics must not show.
	Secrets *op.Secrets
	Settings
}

// Settings are a run's wishes for all of its inputs.
type Settings struct {
	// ChunkSize is about how many bytes make one task.
	ChunkSize int
	// Follow makes the sample one row.
	Follow bool
	// RowNumbers and Records ask for the hidden columns RowNumber and Record.
	RowNumbers, Records bool
	// JSONSpellings infers only numbers and booleans as JSON spells them: no dates, notations or null markers.
	JSONSpellings bool
}

// Pushed is a reader that a host feeds, and that wants all complete rows processed before it is
// asked for more than it has.
type Pushed interface {
	io.Reader
	// Buffered reports whether a Read would return at once.
	Buffered() bool
}

// Opener is a Decoder of any argument type.
type Opener interface {
	op.Declared
	OpenArgs(t *flow.Task, in *Input, arguments any) (*flow.Table, error)
}

// Decoder declares how a format is read. Its arguments are the struct A.
type Decoder[A any] struct {
	// Name is the plan's name for it, such as codec.csv.decode.
	Name          string
	Summary, Help string
	Examples      []op.Example
	Syntax        func(words []args.Word) ([]args.Word, error)
	// Open reads enough to know the columns. Each field gets a Use, which is filled in before the first Next.
	Open func(t *flow.Task, in *Input, a *A) (*flow.Table, error)
}

// Info implements op.Declared.
func (d *Decoder[A]) Info() op.Info {
	return op.Info{Name: d.Name, Summary: d.Summary, Help: d.Help, Examples: d.Examples, Syntax: d.Syntax}
}

// NewArgs implements op.Declared.
func (d *Decoder[A]) NewArgs() any { return new(A) }

// ContractOf implements op.Declared.
func (d *Decoder[A]) ContractOf(any) op.Contract { return op.Stateless(op.DataDependent) }

// OpenArgs implements Opener.
func (d *Decoder[A]) OpenArgs(t *flow.Task, in *Input, arguments any) (*flow.Table, error) {
	return d.Open(t, in, arguments.(*A))
}

// BytesIn is the counter for the bytes that a decoder consumed.
const BytesIn = "bytes_in"
