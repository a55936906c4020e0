package columnar

import (
	"cmp"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/headrace/headrace/internal/column"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/format"
)

// parquetRows reads one row group at a time, a page of each column in use. A column's pages are
// decoded in order, and tasks follow each other from column to column, so that they overlap.
type parquetRows struct {
	reading
	file      *file.Reader
	nodes     []*node
	allocator arrowmemory.Allocator
	// group is the next row group. The open one has left rows unclaimed, of which a task takes step.
	group      int
	left, step int64
	columns    []*chunk
}

// chunk is a column of the open row group.
type chunk struct {
	index   int
	node    *node
	readers map[int]file.RecordReader
	relay   flow.Relay
}

func openParquet(t *flow.Task, in *format.Input, a *decodeArgs) (*flow.Table, error) {
	s := &parquetRows{reading: reading{in: in, args: a, title: "Parquet"}}
	source, err := s.seekable(t, parquetMagic)
	if err != nil {
		return nil, err
	}
	s.allocator = &cappedAllocator{reading: &s.reading}
	properties := parquet.NewReaderProperties(s.allocator)
	properties.BufferedStreamEnabled = true
	properties.MaxCompressedPageSize, properties.MaxUncompressedPageSize = a.MaxBlockBytes, a.MaxBlockBytes
	var fields []arrow.Field
	err = s.guard(func() (err error) {
		if s.file, err = file.NewParquetReader(source, file.WithReadProps(properties)); err == nil {
			s.nodes, err = describeFile(s.file)
		}
		for _, n := range s.nodes {
			fields = append(fields, n.Field)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.table(t, "parquet", arrow.NewSchema(fields, nil), s)
}

func (s *parquetRows) Next(t *flow.Task) (flow.Load, error) {
	for s.left <= 0 {
		if s.group == s.file.NumRowGroups() {
			return nil, nil
		}
		if err := s.guard(func() error { return s.noteLimit(s.openGroup(t)) }); err != nil {
			return nil, err
		}
	}
	c := s.claim(int(min(s.left, s.step)))
	s.left -= int64(c.count)
	columns, turns := s.columns, make([]flow.Turn, len(s.columns))
	for i, chunk := range columns {
		turns[i] = chunk.relay.Claim()
	}
	return func(t *flow.Task) (b *column.Batch, err error) {
		arrays := make([]arrow.Array, len(s.schema))
		for i, chunk := range columns {
			turns[i].Take(func() {
				if err == nil {
					arrays[chunk.index], err = s.read(chunk, c.count)
				}
			})
		}
		if err != nil {
			return nil, err
		}
		return s.convert(t, c, arrays)
	}, nil
}

func (s *parquetRows) read(c *chunk, rows int) (values arrow.Array, err error) {
	err = s.guard(func() (err error) {
		values, err = c.read(rows)
		return s.noteLimit(err)
	})
	return values, err
}

func (s *parquetRows) noteLimit(err error) error {
	if err != nil && strings.Contains(err.Error(), "exceeds configured limit") {
		return s.tooLarge()
	}
	return err
}

func (c *chunk) read(rows int) (arrow.Array, error) {
	for _, leaf := range c.node.leaves() {
		reader := c.readers[leaf.leaf]
		reader.Reset()
		if err := reader.Reserve(int64(rows)); err != nil {
			return nil, err
		}
		for left := int64(rows); left > 0; {
			count, err := reader.ReadRecords(left)
			if left -= count; err != nil || count == 0 {
				return nil, cmp.Or(err, errors.New("a column has fewer rows than its row group"))
			}
		}
	}
	values := array.MakeFromData(assemble(c.node, c.readers))
	if values.Len() != rows {
		return nil, errLevels
	}
	return values, nil
}

func (s *parquetRows) openGroup(t *flow.Task) error {
	group := s.file.RowGroup(s.group)
	s.group++
	if s.columns, s.left = nil, group.NumRows(); s.left <= 0 {
		return nil
	}
	usual, worst := 1.0, 1.0
	for i := range s.schema {
		if !s.needs(i) {
			continue
		}
		c := &chunk{index: i, node: s.nodes[i], readers: map[int]file.RecordReader{}}
		for _, n := range c.node.leaves() {
			meta, err := group.MetaData().ColumnChunk(n.leaf)
			if err != nil {
				return err
			}
			longest, err := longestInDictionary(group, n.leaf)
			if err != nil {
				return err
			}
			pages, err := group.GetColumnPageReader(n.leaf)
			if err != nil {
				return err
			}
			c.readers[n.leaf] = file.NewRecordReader(s.file.MetaData().Schema.Column(n.leaf), n.LevelInfo, arrow.BinaryTypes.Binary, s.allocator, s.file.BufferPool())
			c.readers[n.leaf].SetPageReader(pages)
			t.Count(flow.Anywhere, format.BytesIn, meta.TotalCompressedSize())
			usual += float64(max(meta.TotalUncompressedSize(), 8*meta.NumValues()))
			worst += float64(longest) * float64(meta.NumValues())
		}
		s.columns = append(s.columns, c)
	}
	s.step = int64(max(1, min(flow.BatchRows, float64(s.left)*batchBytes/max(usual, worst/8))))
	return nil
}

func (n *node) leaves() (all []*node) {
	if len(n.children) == 0 {
		return []*node{n}
	}
	for _, child := range n.children {
		all = append(all, child.leaves()...)
	}
	return all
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
