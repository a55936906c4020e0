package engine

import (
	"io"
	"os"

	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/format"
	"github.com/headrace/headrace/internal/plan"
)

// Input is a reader, or else the file at Name.
type Input struct {
	Name   string
	Reader io.Reader
}

func (r *run) codecOf(path string) *format.Codec {
	if codec := r.Catalog.CodecOfFile(path); codec != nil && codec.Decoder != nil {
		return codec
	}
	return r.Catalog.Codecs[0]
}

func (r *run) openMain() (*flow.Table, error) {
	return r.open(0, r.Input, r.stages[0].Step, r.Settings)
}

// open starts decoding an input on behalf of the stage at index.
func (r *run) open(index int, source Input, codec *plan.Step, settings format.Settings) (table *flow.Table, err error) {
	in := &format.Input{Name: source.Name, Reader: source.Reader, Settings: settings, Secrets: &r.secrets}
	if in.Reader == nil {
		file, err := os.Open(source.Name)
		if err != nil {
			return nil, diag.System(err, "open %s", source.Name)
		}
		in.Reader, r.closers = file, append(r.closers, file)
	}
	if file, ok := in.Reader.(*os.File); ok && !settings.Follow {
		in.File = regularPart(file)
	}
	r.mu.Lock()
	in.Number, r.inputs = len(r.inputs), append(r.inputs, source.Name)
	r.mu.Unlock()
	err = r.call(index, func(t *flow.Task) (err error) {
		table, err = codec.Decl.(format.Opener).OpenArgs(t, in, codec.Args)
		return err
	})
	r.closeLater(table)
	return table, err
}

// regularPart returns what is left to read of a regular file, or nil. Some system files report a
// size of 0 and have content, so they count as streams.
func regularPart(file *os.File) *io.SectionReader {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	at, err := file.Seek(0, io.SeekCurrent)
	if err != nil || at >= info.Size() {
		return nil
	}
	return io.NewSectionReader(file, at, info.Size()-at)
}
