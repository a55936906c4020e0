package keys

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/headrace/headrace/internal/memory"
)

// Table numbers distinct keys from 0, in the order that it first sees them. It holds no pointers.
// The zero value is empty. Find may run on many goroutines while nothing is added.
//
// A large table is bound by cache misses, so it loads the slots and keys of many rows before it probes for any.
type Table struct {
	// A slot holds a key's number plus one in the bits of its own index, and the rest of the key's hash above them.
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
func (t *Table) Capacity() int { return len(t.entries) }

// Size is the bytes that the table holds.
func (t *Table) Size() int64 {
	return memory.SizeOf(t.slots) + memory.SizeOf(t.entries) + memory.SizeOf(t.longAt) + t.long.Size()
}

// KeyBytes is the bytes that the keys themselves take.
func (t *Table) KeyBytes() int64 { return 16*int64(t.count) + t.long.Size() }

// Grow makes room for capacity keys.
func (t *Table) Grow(capacity int) {
	t.entries = memory.Resize(t.entries, capacity)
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
	for id, entry := range t.entries[:t.count] {
		hash := entry.hash()
		at := hash & mask
		for t.slots[at] != 0 {
			at = (at + 1) & mask
		}
		t.slots[at] = hash&^mask | uint32(id+1)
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
	const fitsCache = 1 << 13
	unknown = memory.Scratch[int32](a, len(rows))[:0]
	if t.count <= fitsCache {
		return t.find(h, rows, ids, unknown)
	}
	for block := range slices.Chunk(rows, memory.TouchBlock) {
		t.fetch(h.hashes, block)
		unknown = t.find(h, block, ids, unknown)
	}
	return unknown
}

// fetch touches the rows' slots, and then the key that the nearest three slots point to.
// The least of their numbers is the likely one, since slots of other keys give large ones.
func (t *Table) fetch(hashes []uint32, rows []int32) {
	var own [memory.TouchBlock]uint32
	var room [2 * memory.TouchBlock]int32
	slots, mask := t.slots, uint32(len(t.slots)-1)
	// The third slot may lie in the next cache line.
	for i, row := range rows {
		own[i] = hashes[row]
		room[2*i], room[2*i+1] = int32(own[i]&mask), int32((own[i]+2)&mask)
	}
	memory.Touch(slots, room[:2*len(rows)])
	for i, hash := range own[:len(rows)] {
		upper := hash &^ mask
		room[i] = int32(min(slots[hash&mask]^upper-1, slots[(hash+1)&mask]^upper-1, slots[(hash+2)&mask]^upper-1))
	}
	memory.Touch(t.entries, room[:len(rows)])
}

func (t *Table) find(h *Hashed, rows, ids, unknown []int32) []int32 {
	for _, row := range t.findNearby(h, rows, ids, unknown[len(unknown):]) {
		if ids[row], _ = t.probe(h, row); ids[row] < 0 {
			unknown = append(unknown, row)
		}
	}
	return unknown
}

// findNearby finds the short keys that are in their first slot or the next, as most are, and lists the other rows.
// It makes no call, so that its loop stays in registers.
func (t *Table) findNearby(h *Hashed, rows, ids, others []int32) []int32 {
	slots, entries, hashes := unsafe.Pointer(&t.slots[0]), t.entries, h.hashes
	mask, shorts, ids, others, count := uint32(len(t.slots)-1), h.shorts[:len(hashes)], ids[:len(hashes)], others[:len(rows)], 0
	for _, row := range rows {
		hash, key := hashes[row], &shorts[row]
		first, next := *(*uint32)(unsafe.Add(slots, uint(hash&mask)*4)), *(*uint32)(unsafe.Add(slots, uint((hash+1)&mask)*4))
		id := min(first^hash&^mask-1, next^hash&^mask-1)
		if ids[row] = int32(id); uint(id) >= uint(len(entries)) || entries[id].lo != key.lo || entries[id].hi != key.hi || key.isLong() {
			others[count] = row
			count++
		}
	}
	return others[:count]
}

// holds reports whether id is the row's key. A long key's digest alone is not trusted.
func (t *Table) holds(id int32, h *Hashed, row int32) bool {
	key := h.shorts[row]
	return t.entries[id] == key && (!key.isLong() || bytes.Equal(t.long.At(t.longAt[id]), h.Keys.Bytes(int(row))))
}

// probe returns the row's key, or -1 and the slot where it belongs.
func (t *Table) probe(h *Hashed, row int32) (id int32, slot uint32) {
	mask := uint32(len(t.slots) - 1)
	hash := h.hashes[row]
	for slot = hash & mask; t.slots[slot] != 0; slot = (slot + 1) & mask {
		if number := t.slots[slot] ^ hash&^mask; number <= mask && t.holds(int32(number-1), h, row) {
			return int32(number - 1), slot
		}
	}
	return -1, slot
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
			t.slots[slot], t.entries[id], fresh = h.hashes[row]&^uint32(len(t.slots)-1)|uint32(id+1), h.shorts[row], append(fresh, row)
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
	entry := t.entries[id]
	if entry.isLong() {
		return append(dst, t.long.At(t.longAt[id])...)
	}
	whole := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, entry.lo), entry.hi)
	return whole[:len(dst)+int(entry.hi>>56)]
}
