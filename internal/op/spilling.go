package op

// SpillOptions are embedded in the arguments of a step that may name a spill folder of its own.
type SpillOptions struct {
	SpillDir    string `arg:"spill_dir,hidden" help:"The folder for this step's temporary files, in place of --spill-dir."`
	SpillMemory int64  `arg:"spill_memory_bytes,hidden" min:"0" help:"Accepted and not needed, since all steps share the run's budget."`
}

// OwnSpillDir tells the engine which folder the step named, if any.
func (o *SpillOptions) OwnSpillDir() string { return o.SpillDir }
