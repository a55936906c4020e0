package expr

import (
	"errors"
	"regexp"
	"regexp/syntax"

	"github.com/headrace/headrace/internal/diag"
)

// CompileRegexp compiles a user's pattern.
func CompileRegexp(pattern string) (*regexp.Regexp, error) {
	compiled, err := regexp.Compile(pattern)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, diag.Usage("the pattern %q is wrong at %q: %s", diag.Shorten(pattern), diag.Shorten(fault.Expr), fault.Code).
			WithFix(`Patterns are RE2: no lookaround or backreferences, and \ before a literal ( [ . * + or ?.`).AtWord(pattern)
	}
	return compiled, err
}
