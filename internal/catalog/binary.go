//go:build !wasm

package catalog

import (
	"github.com/headrace/headrace/internal/format"
	"github.com/headrace/headrace/internal/format/columnar"
)

func binaryCodecs() []*format.Codec { return []*format.Codec{&columnar.Parquet, &columnar.Arrow} }
