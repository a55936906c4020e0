package keys

import (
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
	// The places are fetched in a pass of their own, so that their cache misses overlap.
	spans, pages, size := memory.Scratch[int64](a, len(indexes)), memory.Scratch[uint32](a, len(indexes)), 0
	for i, index := range indexes {
		at := p.places[uint32(index)/placesPerPage][uint32(index)%placesPerPage]
		spans[i], pages[i], size = simd.Span(int(at.offset), int(at.size)), at.page, size+int(at.size)
	}
	const stride = 32
	data, end := a.Bytes(size+stride), 0
	for i, span := range spans {
		from, size := p.pages[pages[i]][uint32(span):], int(span>>32)
		if size <= stride {
			*(*[stride]byte)(data[end:]) = [stride]byte(from[:stride])
		} else {
			copy(data[end:], from[:size])
		}
		spans[i], end = simd.Span(end, size), end+size
	}
	return column.Vector{Bits: spans, Data: data}
}

// Free empties the pile and gives its memory back.
func (p *Pile) Free() {
	for _, page := range p.pages {
		memory.Free(page)
	}
	*p = Pile{}
}
