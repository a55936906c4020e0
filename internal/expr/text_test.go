package expr

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
)

func TestCasingByWordsAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		runes := make([]rune, random.IntN(30))
		for i := range runes {
			if runes[i] = random.Int32N(128); random.IntN(20) == 0 {
				runes[i] += 128
			}
		}
		text := string(runes)
		lower, upper := appendCased(nil, []byte(text), 'A', unicode.ToLower), appendCased(nil, []byte(text), 'a', unicode.ToUpper)
		if string(lower) != strings.ToLower(text) || string(upper) != strings.ToUpper(text) {
			t.Fatalf("%q gives %q and %q", text, lower, upper)
		}
	}
}
