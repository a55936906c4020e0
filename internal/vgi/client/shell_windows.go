package client

import (
	"os/exec"
	"strconv"
	"syscall"
)

// shell hands the command over as it is, since cmd.exe does not follow the usual rules for quotes.
func shell(command string) *exec.Cmd {
	cmd := exec.Command("cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + command + `"`}
	return cmd
}

func kill(cmd *exec.Cmd) {
	_ = exec.Command("taskkill", "/t", "/f", "/pid", strconv.Itoa(cmd.Process.Pid)).Run()
	_ = cmd.Process.Kill()
}
