package engine

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"

	"github.com/headrace/headrace/internal/diag"
)

// Policy is a host's limit on the files that a plan may name. It does not concern the run's own
// inputs and output, which the host chose. A nil *Policy allows everything.
type Policy struct {
	// AllowFS allows lookup files. Files of rules need AllowRulesFile too.
	AllowFS, AllowRulesFile bool
	// Root, if set, is the folder that the plan's paths start in and cannot leave.
	Root string
	// Resolve, if set, turns each of the plan's paths into the one to open, or refuses it.
	Resolve func(path string) (string, error)
	// Files are the contents of files that the host has handed over, by name. They need no permission.
	Files map[string][]byte
	// Fix, if set, tells how to allow files, where that is not done with allow_fs.
	Fix string
}

// handed is one of a policy's Files, opened.
type handed struct{ *bytes.Reader }

func (handed) Close() error { return nil }

func (p *Policy) allowsAnyPath() bool {
	return p == nil || p.AllowFS && p.Root == "" && p.Resolve == nil
}

// InDir returns the path that is opened for a name: a relative one starts at Dir.
func (o *Options) InDir(path string) string {
	if o.Dir == "" || filepath.IsAbs(path) || filepath.VolumeName(path) != "" {
		return path
	}
	if path != "" && os.IsPathSeparator(path[0]) {
		return filepath.VolumeName(o.Dir) + path
	}
	// Join would resolve "link/.." by its spelling, where the system follows the link.
	return o.Dir + string(filepath.Separator) + path
}

// openNamed opens a file that the plan names, as far as the policy allows.
func (o *Options) openNamed(name string, isRules bool) (io.ReadCloser, error) {
	policy, path := o.Policy, name
	switch {
	case policy == nil:
		policy = &Policy{}
	case policy.Files[name] != nil:
		return handed{bytes.NewReader(policy.Files[name])}, nil
	case !policy.AllowFS:
		return nil, diag.Usage("the pipeline may not read %s", name).AtWord(name).
			WithFix("%s", cmp.Or(policy.Fix, "Allow it to read files with allow_fs (allowFs in JavaScript)."))
	case isRules && !policy.AllowRulesFile:
		return nil, diag.Usage("the pipeline may not read rules from %s", name).AtWord(name).
			WithFix("Allow that with allow_rules_file (allowRulesFile in JavaScript).")
	case policy.Resolve != nil:
		var err error
		if path, err = policy.Resolve(name); err != nil {
			return nil, err
		}
	}
	var file *os.File
	var err error
	if policy.Root == "" {
		file, err = os.Open(o.InDir(path))
	} else {
		root := o.InDir(policy.Root)
		file, err = os.OpenInRoot(root, withinRoot(root, path))
	}
	if err != nil && policy.Root != "" {
		return nil, diag.System(err, "open %s in the workspace root", name)
	} else if err != nil {
		return nil, diag.System(err, "open %s", name)
	}
	return file, nil
}

// withinRoot spells an absolute path from the root, if it lies below it. It decides nothing:
// os.Root refuses whatever leaves.
func withinRoot(root, path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	absolute, _ := filepath.Abs(root)
	resolved, _ := filepath.EvalSymlinks(absolute)
	for _, base := range []string{absolute, resolved} {
		if relative, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}
