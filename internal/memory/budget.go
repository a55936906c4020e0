// Package memory counts what a run holds, and hands out the large blocks that hold it.
package memory

import "sync/atomic"

// Budget is the bytes that all steps of a run may keep together. It is safe for concurrent use.
type Budget struct {
	limit int64
	used  atomic.Int64
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Limit is the budget's size.
func (b *Budget) Limit() int64 { return b.limit }

// Account is one step's share of a budget. It is safe for concurrent use.
type Account struct {
	budget     *Budget
	used, peak atomic.Int64
}

// Open starts an empty account.
func (b *Budget) Open() *Account { return &Account{budget: b} }

// Budget is the budget that the account draws on.
func (a *Account) Budget() *Budget { return a.budget }

// Reserve takes size bytes, or takes nothing and reports that the budget is reached.
func (a *Account) Reserve(size int64) bool {
	if a.budget.used.Add(size) > a.budget.limit && size > 0 {
		a.budget.used.Add(-size)
		return false
	}
	a.count(size)
	return true
}

// Force takes size bytes even past the budget, for the least that a step needs to make progress.
func (a *Account) Force(size int64) {
	a.budget.used.Add(size)
	a.count(size)
}

// Release gives size bytes back.
func (a *Account) Release(size int64) { a.Force(-size) }

func (a *Account) count(size int64) {
	used := a.used.Add(size)
	for peak := a.peak.Load(); used > peak && !a.peak.CompareAndSwap(peak, used); {
		peak = a.peak.Load()
	}
}

// Used is what the account holds now.
func (a *Account) Used() int64 { return a.used.Load() }

// Peak is the most that the account has held.
func (a *Account) Peak() int64 { return a.peak.Load() }
