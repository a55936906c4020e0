package spill

import (
	"slices"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/memory"
	"github.com/headrace/headrace/internal/simd"
)

// window reads an ended run.
type window struct {
	space *Space
	// rest is what has not come into view, and view starts at the next record.
	rest []segment
	view []byte
	buf  []byte
	// reach is how far a merger looks. A merger's window owns its blocks, and gives each back once it is read.
	reach int
	owns  bool
	// whole is how much of view is known to be whole records, and last is where the last of them starts.
	whole, last int
}

func (r *Run) window(bufferSize int) *window {
	c := &window{space: r.space, rest: slices.Clone(r.segments)}
	if r.spilled {
		c.buf = newBuffer(int(min(int64(bufferSize), r.size)))
	}
	return c
}

func newBuffer(size int) []byte { return make([]byte, size, size+simd.Slack) }

// look makes view[:whole] at least one record, and about size bytes if they are at hand. It is empty at the end.
func (c *window) look(size int) error {
	for {
		need := headerSize
		// Each record's place depends on the one before, so their cache misses would not overlap.
		memory.TouchAll(c.view[c.whole:max(min(size, len(c.view)), c.whole)])
		for c.whole < size && len(c.view)-c.whole >= headerSize {
			if need = recordSize(c.view[c.whole:]); len(c.view)-c.whole < need {
				break
			}
			c.last, c.whole, need = c.whole, c.whole+need, headerSize
		}
		if c.whole >= size || len(c.rest) == 0 || c.whole > 0 && (c.rest[0].data != nil || len(c.view) > len(c.buf)/2) {
			return nil
		}
		if err := c.refill(c.whole + need); err != nil {
			return err
		}
	}
}

// refill brings more into view, with room for at least size bytes.
func (c *window) refill(size int) error {
	next := &c.rest[0]
	if next.data != nil {
		c.view, c.rest = next.data, c.rest[1:]
		return nil
	}
	if size > len(c.buf) {
		c.buf = newBuffer(size)
	}
	kept := copy(c.buf, c.view)
	c.view = c.buf[:kept+int(min(int64(len(c.buf)-kept), next.size))]
	if count, err := next.file.ReadAt(c.view[kept:], next.at); count < len(c.view)-kept {
		return c.space.failure(err)
	}
	read := int64(len(c.view) - kept)
	if next.at, next.size = next.at+read, next.size-read; next.size == 0 {
		if c.owns {
			c.space.freeBlock(next.extent)
		}
		c.rest = c.rest[1:]
	}
	return nil
}

// take consumes size bytes of whole records.
func (c *window) take(size int) []byte {
	taken := c.view[:size]
	c.view, c.whole, c.last = c.view[size:], c.whole-size, c.last-size
	return taken
}

func (c *window) closeIfSpent() bool {
	spent := len(c.view) == 0 && len(c.rest) == 0
	if spent {
		memory.Free(c.buf)
	}
	return spent
}

func (c *window) endsInView() bool { return len(c.rest) == 0 && c.whole == len(c.view) }

// Reader reads records in turn. They live until the next call, or until the arena is rewound; there are none at the end.
type Reader interface {
	Read(a *memory.Arena) (Records, error)
}

// batches is a sequence of records that can be claimed in turn and then arranged side by side.
type batches interface {
	claim(a *memory.Arena) ([]byte, error)
	arrange(a *memory.Arena, data []byte) Records
}

type reader struct{ batches }

func (r reader) Read(a *memory.Arena) (Records, error) {
	data, err := r.claim(a)
	return r.arrange(a, data), err
}

// Convert makes a batch from records. It may call InOrder with lane 0.
type Convert func(t *flow.Task, r Records) (*column.Batch, error)

// AsRows converts records whose values are packed rows of width columns.
func AsRows(width int) Convert {
	return func(t *flow.Task, r Records) (*column.Batch, error) {
		return column.Unpack(t.Arena, r.Values, width), nil
	}
}

type stream struct {
	batches
	space   *Space
	convert Convert
}

func (s *stream) Next(t *flow.Task) (flow.Load, error) {
	data, err := s.claim(t.Arena)
	if len(data) == 0 || err != nil {
		return nil, err
	}
	return func(t *flow.Task) (*column.Batch, error) {
		records := s.arrange(t.Arena, data)
		s.space.outputBatches.Add(1)
		s.space.outputRows.Add(int64(records.Len()))
		return s.convert(t, records)
	}, nil
}

// inOrder hands out a run's records as they were added.
type inOrder struct {
	*window
	batchSize int
	// shared is set where several batches are in use at once, which need copies.
	shared bool
}

func (r *Run) inOrder(shared bool) inOrder {
	size := r.space.bufferSize(128, 256<<10)
	return inOrder{r.window(size), size, shared}
}

func (o inOrder) claim(a *memory.Arena) ([]byte, error) {
	if err := o.look(o.batchSize); err != nil {
		return nil, err
	}
	if !o.shared {
		return o.take(o.whole), nil
	}
	return append(a.Bytes(o.whole + simd.Slack)[:0], o.take(o.whole)...), nil
}

func (inOrder) arrange(a *memory.Arena, data []byte) Records { return splitRecords(a, data) }

// Reader reads an ended run from its start.
func (r *Run) Reader() Reader { return reader{r.inOrder(false)} }

// Stream reads an ended run from its start, on all workers.
func (r *Run) Stream(convert Convert) flow.Stream {
	r.space.toOutput.Add(r.count)
	return &stream{r.inOrder(true), r.space, convert}
}

// Each passes all of a reader's records to use, resetting the task's arena after each batch.
// The task must be one from Aside.
func Each(t *flow.Task, r Reader, use func(Records) error) error {
	for t.Context.Err() == nil {
		t.Arena.Reset()
		records, err := r.Read(t.Arena)
		if err != nil || records.Len() == 0 {
			return err
		}
		if err := use(records); err != nil {
			return err
		}
	}
	return t.Context.Err()
}
