package spill

import (
	"errors"
	"math/bits"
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

	mu sync.Mutex
	// files take the blocks in turn. A system locks a file for each write, so with several, writers rarely meet.
	files  []File
	blocks int64
	// spare blocks are written over, which costs the system far less than new ones do.
	spare []extent

	bytes, runs, outputBatches, outputRows, toOutput atomic.Int64
}

// extent is a stretch of a file, within one block.
type extent struct {
	file     File
	at, size int64
}

// blockSize is a power of two, so that blocks share no page.
func (s *Space) blockSize() int64 { return 1 << bits.Len(uint(s.bufferSize(32, 2<<20)-1)) }

// newBlock returns room for one run to fill.
func (s *Space) newBlock() (extent, error) {
	const mostFiles = 8
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.spare) - 1; last >= 0 {
		block := s.spare[last]
		s.spare = s.spare[:last]
		return block, nil
	}
	if len(s.files) < mostFiles {
		create := s.Create
		if create == nil {
			create = s.Folder.Create
		}
		created, err := create()
		if err != nil {
			return extent{}, s.failure(err)
		}
		s.files = append(s.files, created)
	}
	block := extent{s.files[s.blocks%mostFiles], s.blocks / mostFiles * s.blockSize(), s.blockSize()}
	s.blocks++
	return block, nil
}

// reuse makes the block that an extent ends in spare.
func (s *Space) reuse(e extent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spare = append(s.spare, extent{e.file, (e.at + e.size - 1) &^ (s.blockSize() - 1), s.blockSize()})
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
	// Dropping a large file's pages takes a while.
	var group sync.WaitGroup
	for _, f := range s.files {
		group.Go(func() { _ = f.Close() })
	}
	group.Wait()
	s.files, s.spare, s.blocks = nil, nil, 0
	return nil
}

// bufferSize is a fraction of the step's share, up to most. Only tests have budgets that make it tiny.
func (s *Space) bufferSize(fraction, most int) int {
	return int(min(max(s.Memory.Share()/int64(fraction), 64), int64(most)))
}
