package stockcompilers

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

const script, archive = "compare_on_gpu.sh", "programs.tar.gz"

func writeProgram(t *testing.T, file, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(content), 0o777); err != nil {
		t.Fatal(err)
	}
}

// pack writes the script into dir, and beside it an archive of a folder that holds ours/NAME and stock/NAME for each name.
func pack(t *testing.T, dir, programs string, names ...string) {
	writeProgram(t, filepath.Join(dir, script), expect.File(t, script))
	if err := os.WriteFile(filepath.Join(programs, "programs.txt"), []byte(strings.Join(names, "\n")+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	bazeltest.Tool(t, "tar", "-czf", filepath.Join(dir, archive), "-C", programs, ".")
}

// runScript hides any GPU that the machine has.
func runScript(t *testing.T, dir string, status int, want ...string) {
	t.Helper()
	command := exec.Command("sh", filepath.Join(dir, script))
	command.Env = append(command.Environ(), "CUDA_VISIBLE_DEVICES=")
	out, _ := command.CombinedOutput()
	if got := command.ProcessState.ExitCode(); got != status {
		t.Errorf("exit status %d, want %d:\n%s", got, status, out)
	}
	expect.Contains(t, string(out), want...)
}

func TestScriptPassesOnlyEqualNumbers(t *testing.T) {
	for name, c := range map[string]struct {
		ours, stock string
		status      int
		want        string
	}{
		"equal":       {"echo 1.5", "echo 1.5", 0, "2 agree, 0 failed"},
		"different":   {"echo 1.5", "echo 1.25", 1, "FAILED  first"},
		"ours fails":  {"echo 1.5; exit 1", "echo 1.5", 1, "1 agree, 1 failed"},
		"stock fails": {"echo 1.5", "echo 1.5; exit 1", 1, "1 agree, 1 failed"},
		"both silent": {"true", "true", 1, "FAILED  first"},
		"no GPU":      {"exit 77", "echo no GPU; exit 77", 77, "this machine cannot run the corpus"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, programs := t.TempDir(), t.TempDir()
			for file, command := range map[string]string{"ours/first": c.ours, "stock/first": c.stock, "ours/last": "echo 2", "stock/last": "echo 2"} {
				writeProgram(t, filepath.Join(programs, file), "#!/bin/sh\n"+command)
			}
			pack(t, dir, programs, "first", "last")
			runScript(t, dir, c.status, c.want)
		})
	}
	runScript(t, ".", 1, "no programs.tar.gz")
}
