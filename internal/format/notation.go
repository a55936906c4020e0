package format

import (
	"github.com/headrace/headrace/internal/args"
	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/number"
)

// plainNumber appends text in the plain notation, if it is a number in the given one.
func plainNumber(n *number.Notation, dst, text []byte) ([]byte, bool) {
	plain, ok := n.Plain(dst, text)
	if !ok {
		return dst, false
	}
	_, form := number.Parse(plain[len(dst):])
	return plain, form != 0
}

func quoteName(name string) string { return args.Quote(diag.Shorten(name)) }
