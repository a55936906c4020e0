package engine

import (
	"io"
	"io/fs"

	"github.com/headrace/headrace/internal/diag"
	"github.com/headrace/headrace/internal/flow"
)

// env implements op.Env for one step.
type env struct {
	*run
	stage *stage
}

func (e *env) Open(path string) (*flow.Table, error) {
	file, err := e.openNamed(path, false)
	if err != nil {
		return nil, err
	}
	e.closers = append(e.closers, file)
	table, err := e.openLookup(e.stage.index, Input{Name: path, Reader: file})
	if err != nil {
		return nil, err
	}
	if stored, ok := file.(fs.File); ok {
		if info, err := stored.Stat(); err == nil {
			table.Size = info.Size()
		}
	}
	table.Schema.NeedAll()
	return table, nil
}

func (e *env) ReadRules(path string, limit int64) ([]byte, error) {
	file, err := e.openNamed(path, true)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, diag.System(err, "read %s", path)
	}
	if int64(len(data)) > limit {
		return nil, diag.Usage("%s is larger than the limit of %d bytes", path, limit).AtWord(path)
	}
	return data, nil
}

func (e *env) InputName(input int) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.inputs[input]
}

func (e *env) OutputPath() string { return e.OutputName }
