//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestKilledRunLeavesNoSpill(t *testing.T) {
	inFolderWithOldOutput(t)
	shell(t, "mkdir -m 700 spill")
	command := exec.Command("headrace", "-q", "--memory", "32MB", "--spill-dir", "spill", "-o", "old.csv", "csv | sort hex | csv")
	in, _ := command.StdinPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	rows, spilled := numberedRows(100_000), ""
	for round := 0; round < 200 && spilled == ""; round++ {
		_, _ = in.Write(rows)
		handles, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", command.Process.Pid))
		for _, handle := range handles {
			if target, _ := os.Readlink(handle); strings.Contains(target, "/spill/headrace-spill-") && strings.HasSuffix(target, "(deleted)") {
				spilled = handle
			}
		}
	}
	info, err := os.Stat(spilled)
	_ = command.Process.Kill()
	_ = command.Wait()
	if left, _ := os.ReadDir("spill"); err != nil || info.Mode().Perm() != 0o600 || len(left) > 0 {
		t.Errorf("the spill file is %v (%v), and the folder still holds %v", info, err, left)
	}
}

func TestBadMemoryOptions(t *testing.T) {
	inFolderWithOldOutput(t)
	save(t, "in.csv", numberedRows(400_000))
	shell(t, "mkdir -m 700 private; mkdir -m 777 open; ln -s private link")
	for flags, said := range map[string]string{
		"headrace --memory 1MB":                        "at least 32MB",
		"headrace --memory lots":                       "not an amount of memory",
		"headrace --spill-dir missing":                 "mkdir -m 700",
		"headrace --spill-dir open":                    "everyone may change it",
		"headrace --spill-dir link/":                   "is a link",
		"headrace --fail-on-blocking":                  "--allow-blocking",
		"TMPDIR=missing headrace --memory 32MB":        "--spill-dir",
		"ulimit -f 100; headrace --memory max:32MB":    "--spill-dir",
		"headrace --fail-on-blocking --allow-blocking": "contradict",
	} {
		out, err := exec.Command("sh", "-c", flags+" -q -o old.csv 'sort hex' in.csv").CombinedOutput()
		if err == nil || !strings.Contains(string(out), said) {
			t.Errorf("%s: %v, saying %s", flags, err, out)
		}
	}
}
