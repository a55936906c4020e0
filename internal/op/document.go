package op

import (
	"io"

	"github.com/headrace/headrace/internal/flow"
)

// DocumentEnv is what the engine's Env adds for the steps of a pipeline document.
type DocumentEnv interface {
	// OpenWith is Open with a stated decoder. The path - is standard input.
	OpenWith(path string, decoder Declared, arguments any) (*flow.Table, error)
	// Divert gives a channel's records to take as they commit, never twice at once, and returns the
	// channel's writer, which may be nil.
	Divert(channel flow.Channel, take func(records [][]byte) error) io.Writer
}

// Then returns the step with one more operator after all that it has.
func (b Bound) Then(last Bound) Bound {
	next := b.Next
	b.Next = func(binder *Binder) (Bound, error) {
		if next == nil {
			return last, nil
		}
		bound, err := next(binder)
		return bound.Then(last), err
	}
	return b
}
