package keys

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/memory"
)

// Table numbers distinct keys from 0, in the order that it first sees them. It holds no pointers.
// The zero value is empty. Find may run on many goroutines while nothing is added.
//
// A large table is bound by cache misses, so a batch is probed in rounds: each round loads all its
// slots and then all its keys, with no branch that waits for either.
type Table struct {
	// slots hold a key's number plus one, and entries[0] is a key that nothing equals.
	slots   []uint32
	entries []short
	count   int
	// long holds the keys that do not fit a short, and longAt their places, once there is one.
	long   Pile
	longAt []int32
}

// MaxKeys is the most that a table holds.
const MaxKeys = 1 << 30

// Len counts the keys.
func (t *Table) Len() int { return t.count }

// Capacity is how many keys fit before the table grows.
func (t *Table) Capacity() int { return max(len(t.entries)-1, 0) }

// Size is the bytes that the table holds.
func (t *Table) Size() int64 {
	return memory.SizeOf(t.slots) + memory.SizeOf(t.entries) + memory.SizeOf(t.longAt) + t.long.Size()
}

// KeyBytes is the bytes that the keys themselves take.
func (t *Table) KeyBytes() int64 { return 16*int64(t.count) + t.long.Size() }

// Grow makes room for capacity keys.
func (t *Table) Grow(capacity int) {
	t.entries = memory.Resize(t.entries, capacity+1)
	t.entries[0] = short{hi: (longestShort + 1) << 56}
	if t.longAt != nil {
		t.longAt = memory.Resize(t.longAt, capacity)
	}
	// Small tables get more room, since a second probe costs as much as their whole lookup.
	slots := 1 << bits.Len(uint(max(capacity*3/2, min(capacity*16, 1<<13))))
	if slots == len(t.slots) {
		return
	}
	memory.Free(t.slots)
	t.slots = memory.Make[uint32](slots)
	mask := uint32(slots - 1)
	for id, entry := range t.entries[1 : t.count+1] {
		at := entry.hash() & mask
		for t.slots[at] != 0 {
			at = (at + 1) & mask
		}
		t.slots[at] = uint32(id + 1)
	}
}

// Free empties the table and gives its memory back.
func (t *Table) Free() {
	memory.Free(t.slots)
	memory.Free(t.entries)
	memory.Free(t.longAt)
	t.long.Free()
	*t = Table{}
}

// Find sets ids[row] for each of rows, to -1 where the key is unknown, and returns those rows.
func (t *Table) Find(a *memory.Arena, h *Hashed, rows, ids []int32) (unknown []int32) {
	if t.count == 0 {
		for _, row := range rows {
			ids[row] = -1
		}
		return rows
	}
	slots, entries, mask := t.slots, t.entries, uint32(len(t.slots)-1)
	retry, differs, missing := memory.Scratch[int32](a, len(rows)), memory.Scratch[uint8](a, len(rows)), 0
	for open, step := rows, uint32(0); len(open) > 0; step++ {
		for _, row := range open {
			ids[row] = int32(slots[(h.hashes[row]+step)&mask]) - 1
		}
		// Listing the rows to retry is a pass of its own: where the processor may not run loads ahead
		// of a store to an unknown place, it would make each miss wait for the last.
		for i, row := range open {
			id := ids[row]
			entry, key := &entries[id+1], &h.shorts[row]
			differs[i] = uint8(column.Bit((entry.lo^key.lo)|(entry.hi^key.hi) != 0) & column.Bit(id >= 0))
			missing |= int(id)
		}
		count := 0
		for i, row := range open {
			retry[count] = row
			count += int(differs[i])
		}
		open = retry[:count]
	}
	if h.anyLong {
		for _, row := range rows {
			if id := ids[row]; id >= 0 && !t.holds(id, h, row) {
				ids[row], _ = t.probe(h, row)
				missing |= int(ids[row])
			}
		}
	}
	if missing >= 0 {
		return nil
	}
	count := 0
	for _, row := range rows {
		retry[count] = row
		count += column.Bit(ids[row] < 0)
	}
	return retry[:count]
}

// holds reports whether id is the row's key. A long key's digest alone is not trusted.
func (t *Table) holds(id int32, h *Hashed, row int32) bool {
	key := h.shorts[row]
	return t.entries[id+1] == key && (!key.isLong() || bytes.Equal(t.long.At(t.longAt[id]), h.Keys.Bytes(int(row))))
}

// probe returns the row's key, or -1 and the slot where it belongs.
func (t *Table) probe(h *Hashed, row int32) (id int32, slot uint32) {
	mask := uint32(len(t.slots) - 1)
	for slot = h.hashes[row] & mask; ; slot = (slot + 1) & mask {
		if id = int32(t.slots[slot]) - 1; id < 0 || t.holds(id, h, row) {
			return id, slot
		}
	}
}

// Add numbers the keys of the unknown rows, in their order, until the table is at its capacity.
// It appends the rows that brought a new key to fresh, and returns the rows that it did not reach.
func (t *Table) Add(h *Hashed, unknown, ids, fresh []int32) (freshNow, rest []int32) {
	if t.entries == nil {
		return fresh, unknown
	}
	for i, row := range unknown {
		id, slot := t.probe(h, row)
		if id < 0 {
			if t.count == t.Capacity() {
				return fresh, unknown[i:]
			}
			id, t.count = int32(t.count), t.count+1
			t.slots[slot], t.entries[id+1], fresh = uint32(id+1), h.shorts[row], append(fresh, row)
			if h.shorts[row].isLong() {
				if t.longAt == nil {
					t.longAt = memory.Make[int32](t.Capacity())
				}
				t.longAt[id] = t.long.Add(h.Keys.Bytes(int(row)))
			}
		}
		ids[row] = id
	}
	return fresh, nil
}

// Number is Find and Add, growing as needed, for state that its step bounds in another way.
func (t *Table) Number(a *memory.Arena, h *Hashed, rows, ids []int32) (fresh []int32) {
	unknown := t.Find(a, h, rows, ids)
	fresh = memory.Scratch[int32](a, len(unknown))[:0]
	for {
		if fresh, unknown = t.Add(h, unknown, ids, fresh); len(unknown) == 0 {
			return fresh
		}
		t.Grow(max(2*t.Capacity(), 64))
	}
}

// AppendKey appends the key with a number.
func (t *Table) AppendKey(dst []byte, id int32) []byte {
	entry := t.entries[id+1]
	if entry.isLong() {
		return append(dst, t.long.At(t.longAt[id])...)
	}
	whole := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, entry.lo), entry.hi)
	return whole[:len(dst)+int(entry.hi>>56)]
}
