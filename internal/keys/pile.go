package keys

import (
	"slices"
	"unsafe"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/memory"
	"github.com/headrace/headrace/internal/simd"
)

// Pile keeps byte strings, such as packed rows, numbered from 0. It grows by pages and never moves
// them. The zero value is empty. It may be read on many goroutines while nothing is added.
type Pile struct {
	pages  [][]byte
	places [][]place
	count  int
	size   int64
}

type place struct{ size, page, offset uint32 }

const placesPerPage = 1 << 12

// Len counts the strings.
func (p *Pile) Len() int { return p.count }

// Size is the bytes that the pile holds.
func (p *Pile) Size() int64 { return p.size }

// Add keeps a copy of text, and returns its number.
func (p *Pile) Add(text []byte) int32 {
	last := len(p.pages) - 1
	if last < 0 || cap(p.pages[last])-len(p.pages[last]) < len(text)+simd.Slack {
		page := memory.Make[byte](max(len(text)+simd.Slack, int(min(max(p.size/8, 1<<10), 16<<20))))
		p.pages, p.size, last = append(p.pages, page[:0]), p.size+int64(len(page)), last+1
	}
	if p.count%placesPerPage == 0 {
		p.places = append(p.places, make([]place, 0, min(p.count+16, placesPerPage)))
	}
	places := &p.places[p.count/placesPerPage]
	*places = append(*places, place{uint32(len(text)), uint32(last), uint32(len(p.pages[last]))})
	p.pages[last] = append(p.pages[last], text...)
	p.count, p.size = p.count+1, p.size+12
	return int32(p.count - 1)
}

// At returns a string, which must not be changed.
func (p *Pile) At(index int32) []byte {
	at := p.places[uint32(index)/placesPerPage][uint32(index)%placesPerPage]
	return p.pages[at.page][at.offset:][:at.size]
}

// Gather copies some strings into one vector, of which only Bits and Data are set.
func (p *Pile) Gather(a *memory.Arena, indexes []int32) column.Vector {
	const stride = 32
	spans, data := memory.Scratch[int64](a, len(indexes))[:0], a.Bytes(stride * len(indexes))[:0]
	var room [memory.TouchBlock]place
	for block := range slices.Chunk(indexes, len(room)) {
		places, size := room[:len(block)], 0
		p.fetch(block, places)
		for _, at := range places {
			size += int(at.size)
		}
		data = a.Grow(data, size)
		for _, at := range places {
			from, end := p.pages[at.page][at.offset:], len(data)
			if spans, data = append(spans, simd.Span(end, int(at.size))), data[:end+int(at.size)]; at.size <= stride {
				head := [stride]byte(from[:stride])
				*(*[stride]byte)(data[end : end+stride]) = head
			} else {
				copy(data[end:], from)
			}
		}
	}
	return column.Vector{Bits: spans, Data: data}
}

// fetch loads the places, and then touches the strings, in passes so short that their cache misses overlap.
//
//go:noinline
func (p *Pile) fetch(indexes []int32, places []place) (junk byte) {
	all, pages := p.places, p.pages
	for i, index := range indexes[:len(places)] {
		places[i] = all[uint32(index)/placesPerPage][uint32(index)%placesPerPage]
	}
	for _, at := range places {
		junk |= *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(pages[at.page])), at.offset))
	}
	return junk
}

// Free empties the pile and gives its memory back.
func (p *Pile) Free() {
	for _, page := range p.pages {
		memory.Free(page)
	}
	*p = Pile{}
}
