package spill

import (
	"slices"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/memory"
	"github.com/headrace/headrace/internal/simd"
)

// Run is a sequence of records that is written once, by one goroutine at a time, and then read.
type Run struct {
	space    *Space
	segments []segment
	// room is what is left of the last block.
	room extent
	// open holds the records that are in no segment yet.
	open      []byte
	openCount int64
	openSize  int
	onDisk    bool
	count     int64
	size      int64
	spilled   bool
}

// segment is whole records in memory, or else an extent.
type segment struct {
	data []byte
	extent
	count int64
}

// NewSpool returns a run that stays in memory for as long as the budget allows.
func (s *Space) NewSpool() *Run { return &Run{space: s, openSize: s.bufferSize(64, 1<<20)} }

// NewRun returns a run on disk, one of about count that are written at once.
func (s *Space) NewRun(count int) *Run {
	return &Run{space: s, openSize: s.bufferSize(12*count, 256<<10), onDisk: true}
}

// Len counts the records.
func (r *Run) Len() int64 { return r.count }

// Size is the bytes of all records.
func (r *Run) Size() int64 { return r.size }

// Add appends a record.
func (r *Run) Add(key, value []byte) error {
	size := headerSize + len(key) + len(value)
	if err := r.admit(size); err != nil {
		return err
	}
	r.open = appendRecord(r.open, key, value)
	return nil
}

// AddRows appends the records at rows.
func (r *Run) AddRows(records Records, rows []int32) error {
	for len(rows) > 0 {
		var count int
		size := len(r.open)
		r.open, count = records.appendRows(r.open, min(r.openSize, cap(r.open)), rows)
		r.openCount, r.count, r.size = r.openCount+int64(count), r.count+int64(count), r.size+int64(len(r.open)-size)
		if rows = rows[count:]; len(rows) > 0 {
			if err := r.Add(records.Keys.Bytes(int(rows[0])), records.Values.Bytes(int(rows[0]))); err != nil {
				return err
			}
			rows = rows[1:]
		}
	}
	return nil
}

func (r *Run) addRecord(record []byte) error {
	if err := r.admit(len(record)); err != nil {
		return err
	}
	r.open = append(r.open, record...)
	return nil
}

// admit counts a record that is about to be appended to open.
func (r *Run) admit(size int) (err error) {
	if len(r.open)+size > min(r.openSize, cap(r.open)) {
		err = r.makeRoom(size)
	}
	r.openCount, r.count, r.size = r.openCount+1, r.count+1, r.size+int64(size)
	return err
}

func (r *Run) makeRoom(size int) (err error) {
	if len(r.open)+size > r.openSize {
		err = r.seal()
	}
	if r.open == nil && (r.onDisk || r.count > 0) {
		r.open = make([]byte, 0, r.openSize)
	}
	return err
}

// AddValues appends a record with no key for each of values, such as packed rows.
func (r *Run) AddValues(values column.Vector) error {
	for i := range values.Bits {
		if err := r.Add(nil, values.Bytes(i)); err != nil {
			return err
		}
	}
	return nil
}

func (r *Run) seal() (err error) {
	if len(r.open) == 0 {
		return nil
	}
	if !r.onDisk && r.space.Memory.Reserve(int64(cap(r.open))) {
		r.segments, r.open = append(r.segments, segment{data: r.open, count: r.openCount}), nil
	} else {
		err = r.write(r.open, r.openCount)
		r.open = r.open[:0]
	}
	r.openCount = 0
	return err
}

func (r *Run) write(data []byte, count int64) (err error) {
	if !r.spilled {
		r.spilled = true
		r.space.runs.Add(1)
	}
	// A spool's blocks start with a record, for KeepLast.
	if !r.onDisk {
		r.room = extent{}
	}
	for len(data) > 0 {
		if r.room.size == 0 {
			if r.room, err = r.space.newBlock(); err != nil {
				return err
			}
			r.segments = append(r.segments, segment{extent: extent{r.room.file, r.room.at, 0}})
		}
		size, last := min(int64(len(data)), r.room.size), &r.segments[len(r.segments)-1]
		last.size, last.count = last.size+size, last.count+count
		if _, err := r.room.file.WriteAt(data[:size], r.room.at); err != nil {
			return r.space.failure(err)
		}
		r.space.bytes.Add(size)
		r.room.at, r.room.size, data, count = r.room.at+size, r.room.size-size, data[size:], 0
	}
	return nil
}

// End finishes the writing.
func (r *Run) End() error {
	err := r.seal()
	memory.Free(r.open)
	r.open = nil
	return err
}

// KeepLast frees a spool's early records, as long as at least count remain.
func (r *Run) KeepLast(count int64) {
	for len(r.segments) > 0 && r.count-r.segments[0].count >= count {
		first := r.segments[0]
		r.count, r.size, r.segments = r.count-first.count, r.size-first.size-int64(len(first.data)), r.segments[1:]
		r.free(first)
	}
}

// Free gives the run's memory and its room on disk back, once nothing reads it.
func (r *Run) Free() {
	for _, s := range r.segments {
		r.free(s)
	}
	r.segments, r.count, r.size = nil, 0, 0
}

func (r *Run) free(s segment) {
	if s.file != nil {
		r.space.reuse(s.extent)
	}
	r.space.Memory.Release(int64(cap(s.data)))
	memory.Free(s.data)
}

// cursor reads an ended run.
type cursor struct {
	space *Space
	// rest is what has not come into view, and view starts at the next record.
	rest []segment
	view []byte
	buf  []byte
	// reach is how far a merger looks. A merger's cursor owns its blocks, and gives each back once it is read.
	reach int
	owns  bool
	// whole is how much of view is known to be whole records, and last is where the last of them starts.
	whole, last int
}

func (r *Run) cursor(bufferSize int) *cursor {
	c := &cursor{space: r.space, rest: slices.Clone(r.segments)}
	if r.spilled {
		c.buf = make([]byte, min(int64(bufferSize), r.size))
	}
	return c
}

// look makes view[:whole] at least one record, and about size bytes if they are at hand. It is empty at the end.
func (c *cursor) look(size int) error {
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
func (c *cursor) refill(size int) error {
	next := &c.rest[0]
	if next.data != nil {
		c.view, c.rest = next.data, c.rest[1:]
		return nil
	}
	if size > len(c.buf) {
		c.buf = make([]byte, size)
	}
	kept := copy(c.buf, c.view)
	c.view = c.buf[:kept+int(min(int64(len(c.buf)-kept), next.size))]
	if count, err := next.file.ReadAt(c.view[kept:], next.at); count < len(c.view)-kept {
		return c.space.failure(err)
	}
	read := int64(len(c.view) - kept)
	if next.at, next.size = next.at+read, next.size-read; next.size == 0 {
		if c.owns {
			c.space.reuse(next.extent)
		}
		c.rest = c.rest[1:]
	}
	return nil
}

// take consumes size bytes of whole records.
func (c *cursor) take(size int) []byte {
	taken := c.view[:size]
	c.view, c.whole, c.last = c.view[size:], c.whole-size, c.last-size
	return taken
}

func (c *cursor) closeIfSpent() bool {
	spent := len(c.view) == 0 && len(c.rest) == 0
	if spent {
		memory.Free(c.buf)
	}
	return spent
}

func (c *cursor) endsInView() bool { return len(c.rest) == 0 && c.whole == len(c.view) }

// Reader reads records in turn. They live until the arena is rewound; there are none at the end.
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
	*cursor
	batchSize int
}

func (r *Run) inOrder() inOrder {
	size := r.space.bufferSize(128, 256<<10)
	return inOrder{r.cursor(size), size}
}

func (o inOrder) claim(a *memory.Arena) ([]byte, error) {
	if err := o.look(o.batchSize); err != nil {
		return nil, err
	}
	return append(a.Bytes(o.whole + simd.Slack)[:0], o.take(o.whole)...), nil
}

func (inOrder) arrange(a *memory.Arena, data []byte) Records { return splitRecords(a, data) }

// Reader reads an ended run from its start.
func (r *Run) Reader() Reader { return reader{r.inOrder()} }

// Stream reads an ended run from its start, on all workers.
func (r *Run) Stream(convert Convert) flow.Stream {
	r.space.toOutput.Add(r.count)
	return &stream{r.inOrder(), r.space, convert}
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
