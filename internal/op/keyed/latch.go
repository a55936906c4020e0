package keyed

import (
	"runtime"
	"sync/atomic"
)

// latch lets many workers read a table, or one write it. It spins, since each holds it for less time
// than a thread takes to sleep and wake.
type latch struct {
	readers atomic.Int32
	writing atomic.Bool
}

func (l *latch) read(work func()) {
	for l.readers.Add(1); l.writing.Load(); l.readers.Add(1) {
		l.readers.Add(-1)
		spinWhile(l.writing.Load)
	}
	defer l.readers.Add(-1)
	work()
}

// write is for the worker whose turn it is in the table's lane.
func (l *latch) write(work func()) {
	l.writing.Store(true)
	defer l.writing.Store(false)
	spinWhile(func() bool { return l.readers.Load() > 0 })
	work()
}

func spinWhile(busy func() bool) {
	for spins := 1; busy(); spins++ {
		if spins%4096 == 0 {
			runtime.Gosched()
		}
	}
}
