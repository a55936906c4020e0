package column

import (
	"strconv"
	"time"

	"github.com/headrace/headrace/internal/calendar"
	"github.com/headrace/headrace/internal/memory"
)

// LongestSpelling bounds the text of a cell that is not a span, with room for the printers' slack.
const LongestSpelling = 48

// AppendText appends a cell as CSV output shows it, before quoting. A null adds nothing.
func (f *Field) AppendText(dst []byte, v Value) []byte {
	switch {
	case v.Tag.IsNum():
		return v.Num().Append(dst)
	case v.Tag == Bool:
		return strconv.AppendBool(dst, v.Bits != 0)
	case v.Tag == Date:
		return calendar.AppendDate(dst, v.Bits)
	case v.Tag != Timestamp:
		return append(dst, v.Text...)
	case f.Zone != nil:
		return time.UnixMicro(v.Bits).In(f.Zone).AppendFormat(dst, time.RFC3339Nano)
	case f.Zoneless:
		return calendar.AppendDateTime(dst, v.Bits)
	}
	return calendar.AppendTimestamp(dst, v.Bits)
}

// Spell returns the cells with every one a span or a null. Cells that had no text become Text.
func (f *Field) Spell(a *memory.Arena, cells Vector) Vector {
	if spelled, small := spellSmallInts(a, cells); small {
		return spelled
	}
	var computed int
	for _, tag := range cells.Tags {
		computed |= Bit(tag < Null)
	}
	if computed == 0 {
		return cells
	}
	out := NewBuilder(a, cells.Len())
	for row, tag := range cells.Tags {
		switch {
		case tag.IsNum():
			out.Close(row, Text, cells.Num(row).Append(out.Open(LongestSpelling)))
		case tag < Null:
			out.Close(row, Text, f.AppendText(out.Open(LongestSpelling), cells.At(row)))
		default:
			out.Put(row, cells.At(row))
		}
	}
	return out.Vector
}

// Offset is how many microseconds the field's clock is ahead of UTC at an instant.
func (f *Field) Offset(micros int64) int64 {
	if f.Zone == nil {
		return 0
	}
	_, seconds := time.UnixMicro(micros).In(f.Zone).Zone()
	return int64(seconds) * calendar.Second
}
