package headrace_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/headrace/headrace"
)

type halfWriter struct{}

func (halfWriter) Write(data []byte) (int, error) { return len(data) / 2, nil }

type panicker struct{}

func (panicker) Read([]byte) (int, error)  { panic("mine") }
func (panicker) Write([]byte) (int, error) { panic("mine") }

func TestFaultsOfTheCallersStreamsAndOptions(t *testing.T) {
	p, err := headrace.Compile("csv | csv")
	if err != nil {
		t.Fatal(err)
	}
	rows := func() io.Reader { return strings.NewReader("a\n1\n") }
	for _, c := range []struct {
		in      io.Reader
		out     io.Writer
		options *headrace.Options
		is      error
		want    string
	}{
		{rows(), halfWriter{}, nil, io.ErrShortWrite, "write the output"},
		{rows(), nil, &headrace.Options{Stats: halfWriter{}}, io.ErrShortWrite, "write the stats channel"},
		{rows(), panicker{}, nil, headrace.ErrSystem, "the Write method of headrace_test.panicker panicked: mine"},
		{rows(), nil, &headrace.Options{Stats: panicker{}}, headrace.ErrSystem, "panicked: mine"},
		{panicker{}, nil, nil, headrace.ErrSystem, "the Read method of headrace_test.panicker panicked: mine"},
		{nil, nil, nil, headrace.ErrPipeline, "the reader is nil"},
		{rows(), nil, &headrace.Options{Memory: 32_000_000}, headrace.ErrPipeline, "33554432 bytes"},
	} {
		_, err := p.Run(t.Context(), c.in, c.out, c.options)
		if !errors.Is(err, c.is) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "fault in Headrace") {
			t.Errorf("got %v, want %v with %q", err, c.is, c.want)
		}
	}
}
