package cli

import (
	"runtime"
	"runtime/debug"
	"time"

	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/engine"
	"github.com/headrace/headrace/internal/memory"
)

// The process takes about this much before it reads a byte: the program's own pages, and its libraries' tables.
const (
	programMemory = 12 << 20
	startingHeap  = 4 << 20
)

func (f *flags) limits() (engine.Limits, error) {
	if f.allowBlocking && f.failOnBlocking {
		return engine.Limits{}, diag.Usage("--allow-blocking and --fail-on-blocking contradict each other")
	}
	budget, err := engine.ParseMemory(f.memory)
	return engine.Limits{Memory: budget, Overhead: programMemory + startingHeap, SpillDir: f.spillDir, FailOnBlocking: f.failOnBlocking}, err
}

// limitHeap makes the collector keep to the budget. Only a command that owns its process may do that.
func limitHeap(budget int64) {
	if budget == 0 {
		budget = engine.DefaultMemory()
		// A run that is over by then has no use for the room.
		time.AfterFunc(2*time.Millisecond, memory.ReleaseProgram)
	} else {
		memory.ReleaseProgram()
	}
	debug.SetMemoryLimit(budget - programMemory)
	// The buffers that a run starts with are no reason to collect. After that it makes little garbage,
	// and its state holds few pointers, so collecting often is cheap and keeps the heap flat.
	const untilFirst, afterwards = 300, 30
	debug.SetGCPercent(untilFirst)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, afterwards)
}
