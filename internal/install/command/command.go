// Package command runs the package clients that installs are made with.
package command

import (
	"bytes"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
)

// Output runs cmd and returns its standard output. The error of a command that
// fails holds its command line and all that it printed.
//
// The command dies with this process, however that ends: an orphan would go on
// writing into a folder that the next run is filling anew.
func Output(cmd *exec.Cmd) ([]byte, error) {
	// The kernel ties the signal to the thread that started the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}

	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		printed := strings.TrimSpace(string(stdout) + stderr.String())
		return nil, fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, printed)
	}
	return stdout, nil
}

// Run is Output for a command whose output matters only if it fails.
func Run(cmd *exec.Cmd) error {
	_, err := Output(cmd)
	return err
}
