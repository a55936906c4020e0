package columnar

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/format"
)

// parquetRows reads one row group at a time, a page of each column in use. A column's pages are
// decoded in order, and tasks follow each other from column to column, so that they overlap.
type parquetRows struct {
	reading
	file *pqarrow.FileReader
	// group is the next row group. The open one has left rows unclaimed, of which a task takes step.
	group      int
	left, step int64
	columns    []*chunk
}

// chunk is a column of the open row group.
type chunk struct {
	index  int
	reader *pqarrow.ColumnReader
	// free is closed when the last task to be claimed is done with the reader.
	free chan struct{}
}

func openParquet(t *flow.Task, in *format.Input, a *decodeArgs) (*flow.Table, error) {
	s := &parquetRows{reading: reading{in: in, args: a, title: "Parquet"}}
	source, err := s.seekable(t, parquetMagic)
	if err != nil {
		return nil, err
	}
	allocator := &cappedAllocator{reading: &s.reading}
	properties := parquet.NewReaderProperties(allocator)
	properties.BufferedStreamEnabled = true
	properties.MaxCompressedPageSize, properties.MaxUncompressedPageSize = a.MaxBlockBytes, a.MaxBlockBytes
	var fields []arrow.Field
	err = s.guard(func() error {
		reader, err := file.NewParquetReader(source, file.WithReadProps(properties))
		if err == nil {
			err = verifyStoredSchema(reader.MetaData().KeyValueMetadata().FindValue("ARROW:schema"))
		}
		if err != nil {
			return err
		}
		if s.file, err = pqarrow.NewFileReader(reader, pqarrow.ArrowReadProperties{BatchSize: flow.BatchRows}, allocator); err != nil {
			return err
		}
		for _, f := range s.file.Manifest.Fields {
			fields = append(fields, *f.Field)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.table(t, "parquet", arrow.NewSchema(fields, nil), s)
}

func (s *parquetRows) Next(t *flow.Task) (flow.Load, error) {
	for s.left <= 0 {
		if s.group == s.file.ParquetReader().NumRowGroups() {
			return nil, nil
		}
		if err := s.guard(func() error { return s.noteLimit(s.openGroup(t)) }); err != nil {
			return nil, err
		}
	}
	c := s.claim(int(min(s.left, s.step)))
	s.left -= int64(c.count)
	type turn struct {
		*chunk
		begin, end chan struct{}
	}
	turns := make([]turn, len(s.columns))
	for i, chunk := range s.columns {
		turns[i] = turn{chunk, chunk.free, make(chan struct{})}
		chunk.free = turns[i].end
	}
	return func(t *flow.Task) (b *column.Batch, err error) {
		arrays := make([]arrow.Array, len(s.schema))
		for _, turn := range turns {
			if <-turn.begin; err == nil {
				err = s.guard(func() (err error) {
					arrays[turn.index], err = turn.read(c.count)
					return s.noteLimit(err)
				})
			}
			close(turn.end)
		}
		if err != nil {
			return nil, err
		}
		return s.convert(t, c, arrays)
	}, nil
}

func (s *parquetRows) noteLimit(err error) error {
	if err != nil && strings.Contains(err.Error(), "exceeds configured limit") {
		return s.tooLarge()
	}
	return err
}

func (c *chunk) read(rows int) (arrow.Array, error) {
	parts, err := c.reader.NextBatch(int64(rows))
	switch {
	case err != nil:
		return nil, err
	case parts.Len() != rows:
		return nil, errors.New("a column has fewer rows than its row group")
	case len(parts.Chunks()) == 1:
		return parts.Chunk(0), nil
	}
	return array.Concatenate(parts.Chunks(), arrowmemory.DefaultAllocator)
}

func (s *parquetRows) openGroup(t *flow.Task) error {
	group := s.file.ParquetReader().RowGroup(s.group)
	s.group++
	if s.columns, s.left = nil, group.NumRows(); s.left <= 0 {
		return nil
	}
	usual, worst := 1.0, 1.0
	for i := range s.schema {
		if !s.needs(i) {
			continue
		}
		leaves := map[int]bool{}
		addLeaves(leaves, &s.file.Manifest.Fields[i])
		for leaf := range leaves {
			meta, err := group.MetaData().ColumnChunk(leaf)
			if err != nil {
				return err
			}
			longest, err := longestInDictionary(group, leaf)
			if err != nil {
				return err
			}
			t.Count(flow.Anywhere, format.BytesIn, meta.TotalCompressedSize())
			usual += float64(max(meta.TotalUncompressedSize(), 8*meta.NumValues()))
			worst += float64(longest) * float64(meta.NumValues())
		}
		reader, err := s.file.GetFieldReader(t.Context, i, leaves, []int{s.group - 1})
		if err != nil {
			return fmt.Errorf("column %q: %w", s.schema[i].Name, err)
		}
		s.columns = append(s.columns, &chunk{index: i, reader: reader, free: make(chan struct{})})
		close(s.columns[len(s.columns)-1].free)
	}
	s.step = int64(max(1, min(flow.BatchRows, float64(s.left)*batchBytes/max(usual, worst/8))))
	return nil
}

func addLeaves(leaves map[int]bool, f *pqarrow.SchemaField) {
	if len(f.Children) == 0 {
		leaves[f.ColIndex] = true
	}
	for i := range f.Children {
		addLeaves(leaves, &f.Children[i])
	}
}

// longestInDictionary bounds what a value may unpack to, since every row of a tiny file may name one long string.
func longestInDictionary(group *file.RowGroupReader, leaf int) (longest int, err error) {
	descriptor := group.MetaData().Schema.Column(leaf)
	meta, err := group.MetaData().ColumnChunk(leaf)
	if err != nil || descriptor.PhysicalType() != parquet.Types.ByteArray || !meta.HasDictionaryPage() {
		return descriptor.TypeLength(), err
	}
	pages, err := group.GetColumnPageReader(leaf)
	if err != nil {
		return 0, err
	}
	defer pages.Close()
	dictionary, err := pages.GetDictionaryPage()
	if err != nil || dictionary == nil {
		return 0, err
	}
	for data := dictionary.Data(); len(data) >= 4; {
		size := min(int(binary.LittleEndian.Uint32(data)), len(data)-4)
		longest, data = max(longest, size), data[4+size:]
	}
	return longest, nil
}
