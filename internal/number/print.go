package number

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// MaxPrinted bounds the length of a printed number, with the slack that Append writes past it.
const MaxPrinted = 32

// Append prints the shortest form that reads back the same; a whole number has no point.
func (n Num) Append(dst []byte) []byte {
	if n.Scale == Float {
		return appendFloat(dst, n.Float64())
	}
	if n.Bits < 0 {
		dst = append(dst, '-')
	}
	value := magnitude(n.Bits)
	if value < 1e8 && n.Scale < 8 && cap(dst)-len(dst) >= 16 {
		return appendShort(dst, value, uint(n.Scale))
	}
	if value < 1e16 && n.Scale == 0 && cap(dst)-len(dst) >= 24 {
		return binary.LittleEndian.AppendUint64(appendShort(dst, value/1e8, 0), eightDigits(value%1e8)|zeros)
	}
	unit := Pow10[n.Scale]
	dst = strconv.AppendUint(dst, value/unit, 10)
	if fraction := value % unit; fraction != 0 {
		// The leading 1 keeps the fraction's zeros, and becomes the point.
		point := len(dst)
		dst = strconv.AppendUint(dst, unit+fraction, 10)
		dst[point] = '.'
		for dst[len(dst)-1] == '0' {
			dst = dst[:len(dst)-1]
		}
	}
	return dst
}

const zeros = 0x3030303030303030

// eightDigits splits a number below 1e8 into a digit for each byte, all at once.
func eightDigits(value uint64) uint64 {
	digits := value/10000 | value%10000<<32
	hundreds := digits * 10486 >> 20 & 0x0000007f0000007f
	digits = hundreds | (digits-100*hundreds)<<16
	tens := digits * 103 >> 10 & 0x000f000f000f000f
	return tens | (digits-10*tens)<<8
}

// appendShort prints up to eight digits.
func appendShort(dst []byte, value uint64, scale uint) []byte {
	digits := eightDigits(value)
	leading := min(uint(bits.TrailingZeros64(digits))/8, 7-scale)
	fraction := scale - min(uint(bits.LeadingZeros64(digits))/8, scale)
	whole := 8 - scale - leading
	out := dst[len(dst) : len(dst)+16]
	binary.LittleEndian.PutUint64(out, (digits|zeros)>>(8*leading&63))
	binary.LittleEndian.PutUint64(out[whole:], (digits|zeros)>>((64-8*scale)&63)<<8|'.')
	return dst[:len(dst)+int(whole+fraction+min(fraction, 1))]
}

func appendFloat(dst []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Inf"...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, 64)
}

func (n Num) String() string { return string(n.Append(nil)) }
