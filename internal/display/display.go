// Package display makes users' text safe to show on a terminal, and measures it in columns.
package display

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Ellipsis marks a cut, and is one column wide.
const Ellipsis = "…"

// Append appends text on one line, with control characters as escapes, and returns its width.
// Text wider than limit is cut to it and ends in Ellipsis; a limit of 0 cuts nothing.
func Append(dst, text []byte, limit int) (out []byte, width int) {
	if isPlain(text) && (limit == 0 || len(text) <= limit) {
		return append(dst, text...), len(text)
	}
	// fitting is the longest start that leaves room for the mark.
	fitting, fittingWidth := len(dst), 0
	for state := -1; len(text) > 0; {
		var cluster []byte
		var columns int
		cluster, text, columns, state = uniseg.FirstGraphemeCluster(text, state)
		if first, _ := utf8.DecodeRune(cluster); steersTerminal(first) {
			cluster = escape(cluster)
			columns = len(cluster)
		}
		dst, width = append(dst, cluster...), width+columns
		if width < limit {
			fitting, fittingWidth = len(dst), width
		} else if limit > 0 && width > limit {
			return append(dst[:fitting], Ellipsis...), fittingWidth + 1
		}
	}
	return dst, width
}

// Text is Append for a string, padded with blanks on the right to at least least columns.
func Text(text string, least, limit int) string {
	shown, width := Append(nil, []byte(text), limit)
	return string(shown) + strings.Repeat(" ", max(0, least-width))
}

// Width is how many columns Append gives text, uncut.
func Width(text string) int {
	_, width := Append(nil, []byte(text), 0)
	return width
}

func isPlain(text []byte) bool {
	for _, c := range text {
		if c < ' ' || c > '~' {
			return false
		}
	}
	return true
}

// steersTerminal reports whether a character moves the cursor or reorders the line.
func steersTerminal(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func escape(cluster []byte) (escaped []byte) {
	for _, r := range string(cluster) {
		if r < utf8.RuneSelf {
			escaped = append(escaped, strings.Trim(strconv.QuoteRune(r), "'")...)
		} else {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		}
	}
	return escaped
}
