package memory

import "unsafe"

// TouchBlock is how many elements to Touch at a time, so that they are still at hand when they are used.
const TouchBlock = 256

// Touch brings some elements into the cache, in a loop so short that many of their misses overlap.
// It uses real loads, since processors drop prefetch hints when they are busy. The indexes may be out of range.
func Touch[T any](items []T, indexes []int32) {
	var item T
	const fitsCache = 256 << 10
	if SizeOf(items) > fitsCache {
		touch(unsafe.Pointer(&items[0]), unsafe.Sizeof(item), uint32(len(items)-1), indexes)
	}
}

//go:noinline
func touch(base unsafe.Pointer, stride uintptr, last uint32, indexes []int32) (junk byte) {
	for _, index := range indexes {
		junk |= *(*byte)(unsafe.Add(base, uintptr(min(uint32(index), last))*stride))
	}
	return junk
}

// TouchAll brings a stretch of bytes into the cache.
//
//go:noinline
func TouchAll(data []byte) (junk byte) {
	const cacheLine = 64
	for at := 0; at < len(data); at += cacheLine {
		junk |= data[at]
	}
	return junk
}
