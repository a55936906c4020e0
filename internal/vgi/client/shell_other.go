//go:build !unix && !windows

package client

import "os/exec"

// shell returns a command whose start fails, since WebAssembly has no processes.
func shell(command string) *exec.Cmd { return exec.Command("/bin/sh", "-c", command) }

func kill(cmd *exec.Cmd) { _ = cmd.Process.Kill() }
