package series

import (
	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/memory"
	"github.com/headrace/headrace/internal/op"
	"github.com/headrace/headrace/internal/spill"
)

// notes are records that a step writes on its first pass over the rows, and reads in turn on its second.
type notes struct {
	*spill.Run
	reader spill.Reader
	arena  memory.Arena
	unread spill.Records
}

// twoPasses chains the stages that write and read the notes, with all rows held between them.
func twoPasses(n *notes, write, read flow.Func, schema column.Schema) []op.Stage {
	return []op.Stage{
		op.Ready(op.Bound{Operator: noteWriter{write, n}, Lanes: 1, ReadsOnlyNamed: true, Infallible: true}),
		op.Hold,
		op.Ready(op.Bound{Operator: read, Schema: schema, Lanes: 1, ReadsOnlyNamed: true, Infallible: true}),
	}
}

type noteWriter struct {
	flow.Func
	notes *notes
}

func (w noteWriter) Finish(*flow.Task) (flow.Stream, error) {
	err := w.notes.End()
	w.notes.reader = w.notes.Reader()
	return nil, err
}

// next returns a note, which lasts until the next call. Past the last one, found is false.
func (n *notes) next() (key []byte, cell column.Value, found bool, err error) {
	if n.unread.Len() == 0 {
		n.arena.Reset()
		if n.unread, err = n.reader.Read(&n.arena); n.unread.Len() == 0 {
			return nil, column.NullValue, false, err
		}
	}
	key = n.unread.Keys.Bytes(0)
	cell, _ = column.ReadCell(n.unread.Values.Bytes(0))
	n.unread = n.unread.Slice(1, n.unread.Len())
	return key, cell, true, err
}
