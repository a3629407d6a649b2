package command

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// A test starts this program again, with parentVar set, as the parent of a long command.
const parentVar = "COMMAND_TEST_PARENT"

func TestMain(m *testing.M) {
	if os.Getenv(parentVar) == "" {
		os.Exit(m.Run())
	}
	cmd := exec.Command("sh", "-c", "echo started >&3; exec sleep 60")
	cmd.ExtraFiles = []*os.File{os.Stdout}
	panic(Run(cmd))
}

func TestOutputIsStandardOutputAlone(t *testing.T) {
	out, err := Output(exec.Command("sh", "-c", "echo result; echo warning >&2"))
	if string(out) != "result\n" || err != nil {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestFailureHoldsTheCommandAndAllItPrinted(t *testing.T) {
	const script = "echo $((1+1)); echo $((2+2)) >&2; exit 3"
	err := Run(exec.Command("sh", "-c", script))
	if want := "sh -c " + script + ": exit status 3\n2\n4"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestMissingProgramIsNamed(t *testing.T) {
	err := Run(exec.Command("no-such-client", "update"))
	if !errors.Is(err, exec.ErrNotFound) || !strings.Contains(err.Error(), "no-such-client update") {
		t.Errorf("the error is %v", err)
	}
}

func TestCommandDiesWithItsParent(t *testing.T) {
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer read.Close()
	parent := exec.CommandContext(t.Context(), os.Args[0])
	parent.Env = append(os.Environ(), parentVar+"=1")
	parent.Stdout = write
	if err := errors.Join(parent.Start(), write.Close(), read.SetDeadline(time.Now().Add(30*time.Second))); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(read).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	parent.Wait() // reports the kill

	// The pipe ends when its last writer does.
	if _, err := io.ReadAll(read); err != nil {
		t.Errorf("the command outlived its parent: %v", err)
	}
}
