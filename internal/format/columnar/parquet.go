package columnar

import (
	"bytes"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/format"
	"github.com/headrace/headrace/internal/op"
)

const parquetMagic = "PAR1"

// Parquet is Apache Parquet.
var Parquet = format.Codec{
	Name: "parquet", Extensions: []string{".parquet", ".pq"}, Binary: true,
	// Thrift follows the magic, and its first byte is a control, so a CSV column may be named PAR1.
	Recognises: func(start []byte) bool {
		rest, ok := bytes.CutPrefix(start, []byte(parquetMagic))
		return ok && len(rest) > 0 && rest[0] < ' ' && !bytes.ContainsAny(rest[:1], "\t\r\n")
	},
	Decoder: &format.Decoder[decodeArgs]{
		Name:    "codec.parquet.decode",
		Summary: "Read Parquet, and only the columns that the pipeline uses.",
		Open:    openParquet,
	},
	Encoder: &op.Decl[parquetArgs]{
		Name:     "codec.parquet.encode",
		Summary:  "Write Parquet.",
		Contract: op.Contract{Memory: op.BoundedState, Emit: op.Mixed, Schema: op.Stable, State: "O(row_group)"},
		Bind:     bindParquet,
	},
}

type parquetArgs struct {
	Compression   string `arg:"compression" default:"snappy" enum:"snappy|zstd|gzip|lz4|brotli|none" help:"How pages are packed."`
	RowGroupRows  int    `arg:"row_group_rows" default:"131072" min:"1" help:"The most rows in a row group."`
	RowGroupBytes int64  `arg:"row_group_bytes" default:"4194304" min:"1" help:"About the most data in a row group, before packing. One group is held in memory."`
}

func bindParquet(b *op.Binder, a *parquetArgs) (op.Bound, error) {
	if len(b.In) == 0 {
		return op.Bound{}, diag.Data("the table has no columns, and a Parquet file needs one").WithFix("Check that the input is not empty.")
	}
	codec := map[string]compress.Compression{
		"snappy": compress.Codecs.Snappy, "zstd": compress.Codecs.Zstd, "gzip": compress.Codecs.Gzip,
		"lz4": compress.Codecs.Lz4Raw, "brotli": compress.Codecs.Brotli, "none": compress.Codecs.Uncompressed,
	}[a.Compression]
	b.Memory.Force(a.RowGroupBytes / 2)
	const blockRows, pageBytes, dictionaryBytes = 8192, 128 << 10, 64 << 10
	return bindBlocks(b, parquetType, blockRows, func(out io.Writer, schema *arrow.Schema) (blockWriter, error) {
		root, err := groupOf("schema", parquet.Repetitions.Required, schema.Fields())
		if err != nil {
			return nil, err
		}
		var notes metadata.KeyValueMetadata
		encoded, err := encodeSchema(schema)
		if err = errors.Join(err, notes.Append(storedSchemaKey, encoded)); err != nil {
			return nil, err
		}
		// Trying a dictionary costs more time and memory than all the rest, and mostly pays for text alone.
		options := []parquet.WriterProperty{
			parquet.WithCompression(codec), parquet.WithDataPageSize(pageBytes),
			parquet.WithDictionaryDefault(false), parquet.WithDictionaryPageSizeLimit(dictionaryBytes),
		}
		for _, f := range schema.Fields() {
			options = append(options, parquet.WithDictionaryFor(f.Name, f.Type.ID() == arrow.STRING))
		}
		properties := parquet.NewWriterProperties(options...)
		writer, err := file.NewParquetWriterWithError(out, root, file.WithWriterProps(properties), file.WithWriteMetadata(notes))
		return &parquetWriter{Writer: writer, args: a, firstLeaves: firstLeaves(root), shredders: make([]shredder, b.Workers)}, err
	})
}

type parquetWriter struct {
	*file.Writer
	args        *parquetArgs
	firstLeaves []int
	// shredders has one for each worker.
	shredders []shredder
	group     file.BufferedRowGroupWriter
	// rows and size are what the open row group holds.
	rows int
	size int64
}

func (w *parquetWriter) writeBlock(t *flow.Task, block arrow.RecordBatch, size int64) (err error) {
	for start, total := 0, int(block.NumRows()); start < total; {
		if w.group == nil || w.rows == w.args.RowGroupRows || w.size >= w.args.RowGroupBytes {
			if w.group, err = w.AppendBufferedRowGroupChecked(); err != nil {
				return err
			}
			w.rows, w.size = 0, 0
		}
		rows := min(total-start, w.args.RowGroupRows-w.rows)
		// A buffered group keeps each column's pages apart until it is closed.
		err := t.Parallel(len(w.firstLeaves), func(worker, i int) error {
			s := &w.shredders[worker]
			s.group, s.leaf = w.group, w.firstLeaves[i]
			return s.writeColumn(block.Column(i), start, start+rows)
		})
		if err != nil {
			return err
		}
		start, w.rows, w.size = start+rows, w.rows+rows, w.size+size*int64(rows)/int64(total)
	}
	return nil
}
