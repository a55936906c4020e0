package worker

import (
	"io"
	"sync"
	"time"
)

// mostKept bounds the state that clients can leave behind. Past it, what has been idle longest goes.
const mostKept = 4096

// expiring holds state between calls, and closes what nobody has borrowed for a while.
type expiring[T io.Closer] struct {
	lifetime time.Duration
	mu       sync.Mutex
	entries  map[string]*entry[T]
}

type entry[T io.Closer] struct {
	value     T
	borrowers int
	idleSince time.Time
	// removed has the last borrower close the value.
	removed bool
}

// closeIfDone does not wait, since a function that is stopped may be slow to return.
func (e *entry[T]) closeIfDone() {
	if e.removed && e.borrowers == 0 {
		go e.value.Close()
	}
}

func newExpiring[T io.Closer](lifetime time.Duration) *expiring[T] {
	return &expiring[T]{lifetime: lifetime, entries: map[string]*entry[T]{}}
}

// add keeps a value in place of any other of its key, as borrowed by the caller.
func (e *expiring[T]) add(key string, value T) (giveBack func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.drop(key)
	if len(e.entries) >= mostKept {
		oldestKey, oldest := "", time.Now()
		for key, other := range e.entries {
			if other.borrowers == 0 && other.idleSince.Before(oldest) {
				oldestKey, oldest = key, other.idleSince
			}
		}
		e.drop(oldestKey)
	}
	e.entries[key] = &entry[T]{value: value}
	return e.lend(e.entries[key])
}

func (e *expiring[T]) borrow(key string) (value T, giveBack func(), ok bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if found := e.entries[key]; found != nil && !e.expired(found) {
		return found.value, e.lend(found), true
	}
	e.drop(key)
	return value, nil, false
}

// take removes a value that is never borrowed, and leaves it open.
func (e *expiring[T]) take(key string) (value T, ok bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if found := e.entries[key]; found != nil && !e.expired(found) {
		delete(e.entries, key)
		return found.value, true
	}
	e.drop(key)
	return value, false
}

func (e *expiring[T]) expired(found *entry[T]) bool {
	return found.borrowers == 0 && time.Since(found.idleSince) > e.lifetime
}

func (e *expiring[T]) lend(found *entry[T]) (giveBack func()) {
	found.borrowers++
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		found.borrowers--
		found.idleSince = time.Now()
		found.closeIfDone()
	}
}

func (e *expiring[T]) drop(key string) {
	if found := e.entries[key]; found != nil {
		delete(e.entries, key)
		found.removed = true
		found.closeIfDone()
	}
}

func (e *expiring[T]) remove(key string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.drop(key)
}

// sweep removes what has expired, and the values that are unwanted.
func (e *expiring[T]) sweep(unwanted func(T) bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for key, found := range e.entries {
		if e.expired(found) || unwanted != nil && unwanted(found.value) {
			e.drop(key)
		}
	}
}
