package catalog

import (
	"strings"

	"github.com/headrace/headrace/internal/pipe"
	"github.com/headrace/headrace/internal/plan"
)

// Compile reads a pipeline in any of its spellings: the pipe language, a recipe's name or a JSON plan.
func Compile(text string, c *plan.Catalog) (*plan.Plan, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return c.FromJSON([]byte(text))
	}
	return pipe.Parse(text, c)
}
