package memory

import "unsafe"

// Make returns a zeroed slice, on huge pages where it is large enough: faulting state in 4 KB at a
// time costs more than filling it.
func Make[T any](length int) []T {
	block := make([]T, length)
	adviseHuge(asBytes(block))
	return block
}

// Free hands a block's pages back to the system without waiting for the collector. The block must
// not be used again, and its elements must hold no pointers.
func Free[T any](block []T) { adviseUnused(asBytes(block[:cap(block)])) }

// SizeOf is the bytes that a slice's capacity takes.
func SizeOf[T any](block []T) int64 {
	var element T
	return int64(cap(block)) * int64(unsafe.Sizeof(element))
}

func asBytes[T any](block []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(block))), SizeOf(block))
}

// Resize returns a slice of length elements that starts with block's, and frees block under the rules of Free.
func Resize[T any](block []T, length int) []T {
	resized := Make[T](length)
	copy(resized, block)
	Free(block)
	return resized
}
