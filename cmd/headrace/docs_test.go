package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var updateDocs = flag.Bool("update", false, "rewrite the output in the manual's console blocks")

const repository = "../.."

// TestMain makes the test binary the command, when it is started by that name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "headrace" {
		main()
	}
	os.Exit(m.Run())
}

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	prompt       = regexp.MustCompile(`(?m)^\$ `)
	listedName   = regexp.MustCompile(`(?m)^  headrace ([a-z]+) `)
)

// TestManual runs each "$ " line of the console blocks with sh. What it prints on both outputs must
// be the lines that follow it. A page's commands share a folder with a copy of examples/, whose files
// are also at its top, and pipelines run with -q.
func TestManual(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the examples need sh")
	}
	installCommand(t)
	help, err := exec.Command("headrace", "--help").Output()
	if err != nil {
		t.Fatal(err)
	}
	commands := []string{"help"}
	_, listed, _ := strings.Cut(string(help), "\nCommands:")
	for _, match := range listedName.FindAllStringSubmatch(listed, -1) {
		commands = append(commands, match[1])
	}
	prelude := `headrace() { case "$1" in ` + strings.Join(commands, "|") + `) ;; *) set -- -q "$@" ;; esac; command headrace "$@"; }` + "\n"

	pages, _ := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	readme, _ := filepath.Glob(filepath.Join(repository, "README.md"))
	for _, path := range append(readme, pages...) {
		t.Run(filepath.Base(path), func(t *testing.T) { checkPage(t, path, prelude) })
	}
}

func installCommand(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	if err := os.Symlink(self, filepath.Join(bin, "headrace")); err != nil {
		t.Skip("the examples need symbolic links: ", err)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func checkPage(t *testing.T, path, prelude string) {
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	dir, examples := t.TempDir(), os.DirFS(filepath.Join(repository, "examples"))
	if err := errors.Join(os.CopyFS(dir, examples), os.CopyFS(filepath.Join(dir, "examples"), examples)); err != nil {
		t.Fatal(err)
	}
	fresh := consoleBlock.ReplaceAllStringFunc(string(page), func(block string) string {
		entries := prompt.Split(consoleBlock.FindStringSubmatch(block)[1], -1)
		if entries[0] != "" {
			t.Errorf("a console block starts with %q, not with a command", entries[0])
		}
		block = "```console\n"
		for _, entry := range entries[1:] {
			command, want := cutCommand(entry)
			got := runShell(t, dir, prelude+command)
			if got != want && !*updateDocs {
				t.Errorf("$ %sgives\n%swant\n%sTo accept that: go test ./cmd/headrace -run Manual/%s -update", command, got, want, filepath.Base(path))
			}
			block += "$ " + command + got
		}
		return block + "```"
	})
	if *updateDocs && fresh != string(page) {
		if err := os.WriteFile(path, []byte(fresh), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// cutCommand ends a command at the first line end that is neither quoted nor escaped.
func cutCommand(entry string) (command, output string) {
	var quote byte
	for i := 0; i < len(entry); i++ {
		switch c := entry[i]; {
		case c == '\\' && quote != '\'':
			i++
		case quote == 0 && c == '\n':
			return entry[:i+1], entry[i+1:]
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == quote:
			quote = 0
		}
	}
	return entry, ""
}

func runShell(t *testing.T, dir, script string) string {
	shell := exec.CommandContext(t.Context(), "sh", "-c", script)
	shell.Dir = dir
	printed, err := shell.CombinedOutput()
	if err != nil && !strings.Contains(string(printed), "headrace: ") {
		t.Errorf("%s failed with no message from headrace: %v", script, err)
	}
	if len(printed) > 0 && printed[len(printed)-1] != '\n' {
		printed = append(printed, '\n')
	}
	return string(printed)
}
