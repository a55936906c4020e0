package distribute

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/headrace/headrace/internal/args"
	"github.com/headrace/headrace/internal/catalog"
	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/document"
	"github.com/headrace/headrace/internal/engine"
	"github.com/headrace/headrace/internal/flow"
	"github.com/headrace/headrace/internal/format"
	"github.com/headrace/headrace/internal/op/strict"
	"github.com/headrace/headrace/internal/plan"
)

// Job is what the user asked for.
type Job struct {
	Pipeline string `json:"pipeline"`
	// Dir is the driver's working folder, and DocumentDir where a document's paths start.
	Dir         string `json:"dir"`
	DocumentDir string `json:"document_dir"`
	// Inputs are files and patterns. A job on a DataFrame has none, but an Arrow stream of no rows as Frame.
	Inputs []string `json:"inputs"`
	Frame  []byte   `json:"frame"`
	// Output's name may choose the codec. With Gather, one task writes all rows.
	Output string `json:"output"`
	Gather bool   `json:"gather"`

	AllowSinglePartition bool  `json:"allow_single_partition"`
	BroadcastBytes       int64 `json:"broadcast_bytes"`

	Strict         bool   `json:"strict"`
	Memory         string `json:"memory"`
	SpillDir       string `json:"spill_dir"`
	AllowFS        bool   `json:"allow_fs"`
	AllowRulesFile bool   `json:"allow_rules_file"`
}

// Layout is what the driver settles for all tasks.
type Layout struct {
	// Names are the inputs. Witnesses are the few of them whose tops give the columns and types of all.
	Names     []string `json:"names"`
	Witnesses []string `json:"witnesses"`
	Stages    []Stage  `json:"stages"`
}

// Outline is a Layout with what only the driver needs.
type Outline struct {
	Layout Layout `json:"layout"`
	Text   string `json:"text"`
	// Cuttable tells for each input whether its records end at line ends, unless they are quoted.
	Cuttable []bool `json:"cuttable"`
	// Files are the others that the pipeline reads.
	Files []string `json:"files"`
	Steps []string `json:"steps"`
	// Extension ends the names of the output's parts.
	Extension string `json:"extension"`
	// Sink and Quarantine are a document's paths. Its records give rows' numbers, so those must be known.
	Sink       string `json:"sink"`
	Quarantine string `json:"quarantine"`
	IsDocument bool   `json:"is_document"`
	// QuarantineHasHeader is set where the quarantine is CSV.
	QuarantineHasHeader bool `json:"quarantine_has_header"`
	// Columns is a DataFrame's result as an Arrow stream of no rows, unless they depend on the data.
	Columns []byte `json:"columns"`
}

// prepare compiles the pipeline, and returns options with no inputs.
func (j *Job) prepare(c *plan.Catalog) (*plan.Plan, engine.Options, error) {
	place := document.Place{Dir: j.DocumentDir, Sink: document.Replacement{Path: j.Output}}
	if len(j.Inputs) > 0 {
		place.Source.Path = j.Inputs[0]
	} else if j.Frame != nil {
		place.Source, place.Sink = document.Replacement{Path: "-", Format: "arrow"}, document.Replacement{Path: "-", Format: "arrow"}
	}
	options := engine.Options{
		Catalog: c, Dir: j.Dir, Strict: j.Strict, OutputName: j.Output, Threads: 1,
		Policy: &engine.Policy{AllowFS: j.AllowFS, AllowRulesFile: j.AllowRulesFile},
	}
	p, err := catalog.CompileAt(j.Pipeline, c, place)
	if err != nil {
		return nil, options, err
	}
	if arrow := c.Codec("arrow"); j.Frame != nil && p.Document == nil {
		p.Source, p.Sink = plan.Default(arrow.Decoder), plan.Default(arrow.Encoder)
	}
	options.SpillDir = j.SpillDir
	options.Memory, err = engine.ParseMemory(j.Memory)
	return p, options, err
}

func (j *Job) witnesses(names []string) (inputs []engine.Input) {
	if j.Frame != nil {
		return []engine.Input{{Reader: bytes.NewReader(j.Frame)}}
	}
	for _, name := range names {
		inputs = append(inputs, engine.Input{Name: name})
	}
	return inputs
}

// Survey reads the top of every input, binds the plan and splits it.
func (j *Job) Survey(ctx context.Context, c *plan.Catalog) (*Outline, error) {
	p, options, err := j.prepare(c)
	if err != nil {
		return nil, err
	}
	o := &Outline{IsDocument: p.Document != nil}
	if err := cmp.Or(j.addInputs(p, &options), refuseRowLimit(p)); err != nil {
		return nil, err
	}
	if o.IsDocument {
		o.Sink, o.Quarantine = p.Document.Sink, p.Document.Quarantine
	}
	var union format.Union
	var source string
	options.Opened = func(found engine.Found) {
		codec, isPlain := describeInput(found)
		if o.Layout.Names = append(o.Layout.Names, found.Name); union.Grows(found.Schema) || source == "" {
			o.Layout.Witnesses = append(o.Layout.Witnesses, found.Name)
		}
		o.Cuttable, source = append(o.Cuttable, isPlain), cmp.Or(source, codec)
	}
	options.Policy.Resolve = func(path string) (string, error) {
		o.Files = append(o.Files, path)
		return path, nil
	}
	options.Part = &engine.Part{Cut: func(links []engine.Link) (_ *engine.Cut, err error) {
		sink := len(links) - 1
		if links[sink].Deferred {
			sink++ // it is not bound yet
		} else if codec := c.Codec(links[sink].Step.Word()); codec != nil && len(codec.Extensions) > 0 {
			o.Extension = codec.Extensions[0]
		}
		if o.Layout.Stages, err = split(j, links, sink); err == nil {
			o.Text = describe(o.Layout.Stages, links, source)
		}
		if j.Frame != nil && sink < len(links) {
			return &engine.Cut{First: sink, Rows: flow.Rows(0, nil)}, err
		}
		return nil, err
	}}
	for _, step := range p.Steps {
		if o.Steps = append(o.Steps, step.Name()); step.Decl == strict.Quarantine {
			o.QuarantineHasHeader = step.Args.(*strict.QuarantineArgs).Encoder == c.Codec("csv").Encoder
		}
	}
	var columns bytes.Buffer
	options.Output = &columns
	_, err = engine.Run(ctx, p, options)
	if o.Columns = columns.Bytes(); o.Extension == "" {
		codec := c.Codec(source)
		if p.Sink != nil {
			codec = c.Codec(p.Sink.Word())
		}
		if codec != nil && len(codec.Extensions) > 0 {
			o.Extension = codec.Extensions[0]
		}
	}
	return o, err
}

func (j *Job) addInputs(p *plan.Plan, options *engine.Options) error {
	if j.Frame != nil {
		options.Inputs = j.witnesses(nil)
		return nil
	}
	names := j.Inputs
	if len(names) == 0 && p.Document != nil {
		names = []string{p.Document.Source}
	}
	const fix = "Name files that every executor can read."
	if len(names) == 0 || slices.Contains(names, "-") {
		return diag.Usage("Spark cannot read standard input").WithFix(fix)
	}
	for _, name := range names {
		if err := options.AddFiles(name); err != nil {
			return err
		}
	}
	for _, in := range options.Inputs {
		if info, err := os.Stat(options.InDir(in.Name)); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			return diag.Usage("%s is not a regular file", filepath.Clean(in.Name)).WithFix(fix)
		}
	}
	return nil
}

func refuseRowLimit(p *plan.Plan) error {
	if p.Source == nil {
		return nil
	}
	stated := args.Stated(p.Source.Args)
	if slices.ContainsFunc(stated, func(m args.Member) bool { return m.Key == "n_max" }) {
		return p.Source.Blame(diag.Usage("n_max= counts the rows of all inputs in turn").WithFix("Use the step head, or limit in a document."))
	}
	return nil
}

// describeInput returns an input's codec, and whether it is plain lines. With one column a blank line's
// meaning depends on what follows it.
func describeInput(found engine.Found) (codec string, isPlain bool) {
	facts := map[string]any{}
	for _, fact := range found.Facts {
		facts[fact.Key] = fact.Value
	}
	codec, _ = facts["format"].(string)
	isLines := codec == "jsonl" || codec == "text" || (codec == "csv" || codec == "tsv") && len(found.Schema) > 1
	return codec, isLines && facts["compression"] == ""
}
