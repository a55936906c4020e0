//go:build !wasm

package catalog

import (
	"github.com/headrace/headrace/internal/format"
	"github.com/headrace/headrace/internal/format/columnar"
	"github.com/headrace/headrace/internal/format/xlsx"
)

func binaryCodecs() []*format.Codec {
	return []*format.Codec{&columnar.Parquet, &columnar.Arrow, &xlsx.Codec}
}
