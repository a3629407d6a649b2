package bazeltest

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"rules_offload/internal/expect"
)

// Flag spells a flag of the rules, such as Flag("archs=sm_80").
func Flag(setting string) string { return "--@rules_offload//rules:" + setting }

// A Result is what one Bazel command gave.
type Result struct {
	Stdout string
	Output string // standard output, then standard error
	Status int
}

func (w *Workspace) command(args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(Checkout(), "bazelw"), args...)
	command.Dir = w.Dir
	command.Env = append(command.Environ(), w.Env...)
	return command
}

// Run runs Bazel, whatever comes of it.
func (w *Workspace) Run(args ...string) Result {
	w.t.Helper()
	var stdout, stderr strings.Builder
	command := w.command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		expect.NoError(w.t, err)
	}
	return Result{stdout.String(), stdout.String() + stderr.String(), command.ProcessState.ExitCode()}
}

// Must runs a command that must succeed.
func (w *Workspace) Must(args ...string) Result {
	w.t.Helper()
	result := w.Run(args...)
	if result.Status != 0 {
		w.t.Fatalf("bazel %s: exit status %d\n%s", strings.Join(args, " "), result.Status, result.Output)
	}
	return result
}

// MustFail runs a command that must fail, and returns its output.
func (w *Workspace) MustFail(args ...string) string {
	w.t.Helper()
	result := w.Run(args...)
	if result.Status == 0 {
		w.t.Fatalf("bazel %s succeeded\n%s", strings.Join(args, " "), result.Output)
	}
	return result.Output
}

// A Spawn is an action that was out of date, and so ran or came from the disk cache.
type Spawn struct {
	Mnemonic      string
	Runner        string
	CacheHit      bool
	CommandArgs   []string
	ListedOutputs []string
	Metrics       struct{ TotalTime string }
}

// Spawns runs a build that must succeed, and returns what it spawned.
func (w *Workspace) Spawns(args ...string) []Spawn {
	w.t.Helper()
	log := filepath.Join(w.t.TempDir(), "log.json")
	w.Must(append([]string{"build", "--execution_log_json_file=" + log}, args...)...)
	file, err := os.Open(log)
	expect.NoError(w.t, err)
	defer file.Close()
	var spawns []Spawn
	for decoder := json.NewDecoder(file); ; {
		var spawn Spawn
		if err := decoder.Decode(&spawn); err == io.EOF {
			return spawns
		} else {
			expect.NoError(w.t, err)
		}
		spawns = append(spawns, spawn)
	}
}

// Fetched lists the toolkit repositories that the output base holds, such as "offload_cuda".
func (w *Workspace) Fetched() []string {
	w.t.Helper()
	files, err := filepath.Glob(strings.TrimSpace(w.Must("info", "output_base").Stdout) + "/external/*offload_*/BUILD.bazel")
	expect.NoError(w.t, err)
	var names []string
	for _, file := range files {
		name := filepath.Base(filepath.Dir(file))
		if name = name[strings.LastIndexAny(name, "+~")+1:]; strings.HasPrefix(name, "offload_") {
			names = append(names, name)
		}
	}
	return names
}
