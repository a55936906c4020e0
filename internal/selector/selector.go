// Package selector resolves lists of columns.
package selector

import (
	"slices"

	"github.com/headrace/headrace/internal/column"
)

// Resolve returns the columns that the items select, each once, and marks them as needed.
func Resolve(items []string, in column.Schema) ([]int, error) {
	var indexes []int
	for _, item := range items {
		index, err := in.Find(item)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(indexes, index) {
			indexes = append(indexes, index)
		}
	}
	return indexes, nil
}
