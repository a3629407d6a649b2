package job

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// Command returns a command that writes to the job's standard output. It and its own children die with the job.
func (j *Job) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(j.ctx, program, args...)
	j.Store.NoteInputs(cmd.Path)
	cmd.Stdout = j.Stdout
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}

// Run runs a command made by Command, and returns what it wrote to standard error.
func (j *Job) Run(cmd *exec.Cmd) (messages string, err error) {
	// The kernel ties Pdeathsig to the thread that started the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		return "", fmt.Errorf("cannot run %s: %w", cmd.Args[0], cause(err))
	}
	if err := cmd.Wait(); err != nil {
		return stderr.String(), fmt.Errorf("%s failed: %w", cmd.Args[0], err)
	}
	return stderr.String(), nil
}

func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}

// Failure returns a tool's error with the tool's own messages indented below it.
func Failure(err error, messages string) error {
	if messages = strings.TrimSpace(messages); messages == "" {
		return err
	}
	return fmt.Errorf("%w\n  %s", err, strings.ReplaceAll(messages, "\n", "\n  "))
}
