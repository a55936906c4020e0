package cli

import (
	"context"
	"errors"
	"io"

	"github.com/headrace/headrace/internal/catalog"
	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/engine"
	"github.com/headrace/headrace/internal/plan"
)

func (f *flags) checkReplay(p *plan.Plan) error {
	switch {
	case f.replay == "":
	case p.Document == nil:
		return diag.Usage("--replay is for pipeline documents").WithFix("Write: headrace -f pipeline.json --replay rejects.jsonl -o FILE")
	case len(f.inputs) > 0:
		return diag.Usage("--replay names the input, so there can be no other")
	case f.output == "":
		return diag.Usage("--replay needs -o").WithFix("Name a new file, or - for standard output. The document's sink holds the rows that passed before.")
	}
	return nil
}

// recordLines makes a line of JSON of each row in a quarantine. After explode, one row can have several records.
const recordLines = ` | assert "input == 'source'" | unique row,line,record sorted=true | select record | rename record=_line | text`

// records streams the rows in a quarantine as csv or jsonl, until the context ends.
func (c *Command) records(ctx context.Context, path, format string) io.Reader {
	const jsonLines = "jsonl on_error=fail"
	reader, quarantine := jsonLines, engine.Input{Name: path}
	if path == "-" {
		quarantine = engine.Input{Reader: c.Stdin}
	} else if c.Catalog.CodecOfFile(path) == c.Catalog.Codec("csv") {
		reader = "csv mode=strict"
	}
	rows := c.outputOf(ctx, reader+recordLines, quarantine)
	if format == "csv" {
		// The quotes keep an empty string apart from null.
		return c.outputOf(ctx, jsonLines+" | csv quote=text", engine.Input{Name: path, Reader: rows})
	}
	return rows
}

// outputOf runs a pipeline beside the caller, who reads its output and then its error.
func (c *Command) outputOf(ctx context.Context, pipeline string, in engine.Input) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { reader.CloseWithError(ctx.Err()) })
	go func() {
		p, err := catalog.Compile(pipeline, c.Catalog)
		if err == nil {
			_, err = engine.Run(ctx, p, engine.Options{Catalog: c.Catalog, Inputs: []engine.Input{in}, Output: writer, Threads: 1, Strict: true})
		}
		writer.CloseWithError(quarantineFault(err, in.Name))
	}()
	return reader
}

// badQuarantine carries a fault unchanged through the runs that read the quarantine's rows.
type badQuarantine struct{ fault *diag.Error }

func (b badQuarantine) Error() string { return b.fault.Error() }

// quarantineFault words an error for someone who wrote neither of the pipelines above.
func quarantineFault(err error, path string) error {
	fault, ok := errors.AsType[*diag.Error](err)
	if _, isWorded := errors.AsType[badQuarantine](err); !ok || isWorded {
		return err
	}
	if fault.Kind == diag.KindSystem {
		return badQuarantine{fault}
	}
	worded := &diag.Error{Message: fault.Message, Value: fault.Value, HasValue: fault.HasValue, Fix: "Correct the record, or take it out."}
	if fault.Kind == diag.KindUsage {
		worded = diag.Data("there are no records of rejected rows")
	} else if fault.Step == "assert" {
		worded.Message, worded.Fix = "the record is of a group or of another input, and only the source's rows can be replayed", "Take it out."
	}
	worded.File, worded.Line = path, fault.Line
	return badQuarantine{worded}
}
