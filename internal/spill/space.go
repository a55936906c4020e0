package spill

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/memory"
)

// Space is one step's memory and temporary files. It is safe for concurrent use.
type Space struct {
	Memory *memory.Account
	Folder Folder
	// Create makes a file; nil means Folder.Create.
	Create func() (File, error)

	mu    sync.Mutex
	files []*file
	// idle files are not being written to. A system locks a file for each write, so writers never share one.
	idle []*file

	bytes, runs, outputBatches, outputRows, toOutput atomic.Int64
}

type file struct {
	File
	size int64
	// spare lists the stretches that are no longer needed, under the space's lock.
	spare []extent
}

// extent is a stretch of a file.
type extent struct {
	file     *file
	at, size int64
}

// write stores data, or with reuse perhaps only its start. Writing over spare room keeps the files small,
// and costs the system far less than new pages do.
func (s *Space) write(data []byte, reuse bool) (extent, error) {
	f, err := s.borrow()
	if err != nil {
		return extent{}, err
	}
	s.mu.Lock()
	written := f.place(int64(len(data)), reuse)
	s.mu.Unlock()
	_, err = f.WriteAt(data[:written.size], written.at)
	s.bytes.Add(written.size)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, f)
	return written, s.failure(err)
}

func (f *file) place(size int64, reuse bool) extent {
	last := len(f.spare) - 1
	if !reuse || last < 0 {
		f.size += size
		return extent{f, f.size - size, size}
	}
	room := &f.spare[last]
	placed := extent{f, room.at, min(size, room.size)}
	if room.at, room.size = room.at+placed.size, room.size-placed.size; room.size == 0 {
		f.spare = f.spare[:last]
	}
	return placed
}

func (s *Space) release(e extent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e.file.spare = append(e.file.spare, e)
}

func (s *Space) borrow() (*file, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		f := s.idle[last]
		s.idle = s.idle[:last]
		return f, nil
	}
	create := s.Create
	if create == nil {
		create = s.Folder.Create
	}
	created, err := create()
	if err != nil {
		return nil, s.failure(err)
	}
	s.files = append(s.files, &file{File: created})
	return s.files[len(s.files)-1], nil
}

func (s *Space) failure(err error) error {
	if _, known := errors.AsType[*diag.Error](err); known || err == nil {
		return err
	}
	return s.Folder.failure(err)
}

// Spilled reports whether anything was written to disk.
func (s *Space) Spilled() bool { return s.bytes.Load() > 0 }

// Progress counts the records that streams have passed on, and all that they hold.
func (s *Space) Progress() (done, total int64) { return s.outputRows.Load(), s.toOutput.Load() }

// Stats counts what was spilled, if anything was.
func (s *Space) Stats() flow.Record {
	if !s.Spilled() {
		return nil
	}
	return flow.Record{}.With("spill_bytes", s.bytes.Load()).With("spill_runs", s.runs.Load()).
		With("spill_output_batches", s.outputBatches.Load()).With("spill_output_rows", s.outputRows.Load())
}

// Close removes the files. Their content is no longer needed, so a failure to close loses nothing.
func (s *Space) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.files {
		_ = f.Close()
	}
	s.files, s.idle = nil, nil
	return nil
}

// bufferSize is a fraction of the step's share, up to most. Only tests have budgets that make it tiny.
func (s *Space) bufferSize(fraction, most int) int {
	return int(min(max(s.Memory.Share()/int64(fraction), 64), int64(most)))
}
