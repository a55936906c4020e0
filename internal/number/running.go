package number

import (
	"math"
	"math/bits"
	"strconv"
)

// Remove takes back a finite number that was added.
func (s *Sum) Remove(n Num) {
	opposite, fits := Neg(n)
	if !fits {
		s.addWide(product(n.Bits, 1).negated(), int(n.Scale))
		s.tally -= 1 << 8
		return
	}
	s.Add(opposite)
	s.tally -= 2 << 8
}

// Nearest is Total for a sum that is read after every addition: where a Num cannot hold the exact
// total, it gives the nearest float and allocates nothing.
func (s *Sum) Nearest() (Num, bool) {
	if s.rest != nil || s.scale() == 0 {
		total, _, ok := s.Total()
		return total, ok
	}
	if n, fits := s.total.decimal(s.scale()); fits {
		return n, true
	}
	var buf [48]byte
	text, size := buf[:0], s.total
	if size.hi < 0 {
		text, size = append(text, '-'), size.negated()
	}
	high, low := bits.Div64(uint64(size.hi), size.lo, Pow10[19])
	text = strconv.AppendUint(text, high, 10)
	for place := 18; place >= 0; place-- {
		text = append(text, byte('0'+low/Pow10[place]%10))
	}
	f, _ := strconv.ParseFloat(string(strconv.AppendInt(append(text, 'e'), int64(-s.scale()), 10)), 64)
	return FromFloat(f), true
}

// Spread follows the mean and variance of a sequence by Welford's method. The zero value is empty.
type Spread struct {
	Count         int64
	Mean, squares float64
}

// Add takes the next value.
func (s *Spread) Add(x float64) {
	distance := x - s.Mean
	s.Count++
	s.Mean += distance / float64(s.Count)
	s.squares += float64(distance * (x - s.Mean))
}

// Deviation is the sample standard deviation, and 0 below two values.
func (s *Spread) Deviation() float64 { return math.Sqrt(s.squares / float64(max(s.Count-1, 1))) }
