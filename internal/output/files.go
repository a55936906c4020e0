// Package output writes files all or nothing.
package output

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/headrace/headrace/internal/diag"
)

// Files are outputs that appear together, on Commit, or not at all.
type Files struct{ open []*file }

type file struct {
	*os.File
	// name is the user's. target is the regular file to replace, or empty if File is the output itself.
	name, target string
}

// Create starts an output. A regular file is written beside its place; a FIFO or device is written to directly.
func (f *Files) Create(path string) (io.Writer, error) {
	out, err := create(path)
	if err != nil {
		return nil, diag.System(err, "create %s", path)
	}
	f.open = append(f.open, out)
	return out, nil
}

func create(path string) (*file, error) {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		direct, err := os.OpenFile(path, os.O_WRONLY, 0)
		return &file{File: direct, name: path}, err
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	aside, err := os.OpenFile(filepath.Join(filepath.Dir(target), ".headrace-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil && old != nil {
		_ = aside.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	return &file{File: aside, name: path, target: target}, err
}

func (f *file) Write(data []byte) (int, error) {
	written, err := f.File.Write(data)
	if err != nil {
		return written, diag.System(err, "write %s", f.name)
	}
	return written, nil
}

// Commit syncs all files, and then puts them in place in the order of their creation.
func (f *Files) Commit() error {
	defer f.Discard()
	for _, out := range f.open {
		var err error
		if out.target != "" {
			err = out.Sync()
		}
		if err = errors.Join(err, out.Close()); err != nil {
			return diag.System(err, "write %s", out.name)
		}
	}
	for ; len(f.open) > 0; f.open = f.open[1:] {
		if out := f.open[0]; out.target != "" {
			if err := os.Rename(out.Name(), out.target); err != nil {
				return diag.System(err, "replace %s", out.name)
			}
		}
	}
	return nil
}

// Discard removes whatever was not committed.
func (f *Files) Discard() {
	for _, out := range f.open {
		_ = out.Close()
		if out.target != "" {
			_ = os.Remove(out.Name())
		}
	}
	f.open = nil
}
