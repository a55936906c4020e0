package headrace

import (
	"fmt"
	"io"
	"os"
)

// guardReader keeps a panic in the caller's reader from passing for the engine's. A file stays
// as it is, so that workers can read it side by side.
func guardReader(r io.Reader) io.Reader {
	if _, isFile := r.(*os.File); isFile || r == nil {
		return r
	}
	return guardedReader{r}
}

type guardedReader struct{ reader io.Reader }

func (g guardedReader) Read(buf []byte) (count int, err error) {
	defer blamePanic(g.reader, "Read", &err)
	return g.reader.Read(buf)
}

// guardWriter does the same for a writer, and makes a short write an error.
func guardWriter(w io.Writer) io.Writer {
	if w == nil {
		return nil
	}
	return guardedWriter{w}
}

type guardedWriter struct{ writer io.Writer }

func (g guardedWriter) Write(data []byte) (count int, err error) {
	defer blamePanic(g.writer, "Write", &err)
	if count, err = g.writer.Write(data); err == nil && count < len(data) {
		err = io.ErrShortWrite
	}
	return count, err
}

func blamePanic(stream any, method string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the %s method of %T panicked: %v", method, stream, cause)
	}
}
