//go:build all

package main

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// interrupt runs bazelw until a moment after it starts an install, and then sends it the signal.
func (w workspace) interrupt(install string, signal os.Signal) {
	w.t.Helper()
	cmd := w.command("version")
	stderr, err := cmd.StderrPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		w.t.Fatal(err)
	}
	var printed string
	for lines := bufio.NewScanner(stderr); !strings.Contains(printed, "Installing "+install); printed += lines.Text() + "\n" {
		if !lines.Scan() {
			w.t.Fatalf("bazelw never installed %s:\n%s", install, printed)
		}
	}
	time.Sleep(time.Second)
	if err := cmd.Process.Signal(signal); err != nil {
		w.t.Fatal(err)
	}
	if cmd.Wait() == nil {
		w.t.Fatalf("bazelw went on after the signal %q", signal)
	}
}

func gitStatus(t *testing.T) string {
	t.Helper()
	out, err := exec.Command("git", "-C", checkout, "status", "--porcelain", "--ignored", "--", "go.*", "*.lock", "tools/setup", "internal/install").Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestFromAnEmptyCache(t *testing.T) {
	before := gitStatus(t)
	env := []string{"RULES_OFFLOAD_CACHE=" + filepath.Join(t.TempDir(), "a cache"), "TMPDIR=" + t.TempDir()}
	newUser := func() workspace {
		return newWorkspace(t, map[string]string{
			"MODULE.bazel": `bazel_dep(name = "rules_cc", version = "0.1.5")`,
			"BUILD.bazel":  "load(\"@rules_cc//cc:cc_binary.bzl\", \"cc_binary\")\ncc_binary(name = \"main\", srcs = [\"main.cc\"])",
			"main.cc":      "int main() {}",
		}).with(env...)
	}
	users := []workspace{newUser(), newUser()}
	users[0].interrupt("bazel-", os.Kill)
	users[0].interrupt("debian-modules", os.Interrupt)

	var printed [2]strings.Builder
	var builds []*exec.Cmd
	for i, w := range users {
		defer w.expunge()
		build := w.command("build", "--spawn_strategy=linux-sandbox", "//:main")
		build.Stderr = &printed[i]
		if err := build.Start(); err != nil {
			t.Fatal(err)
		}
		builds = append(builds, build)
	}
	err := errors.Join(builds[0].Wait(), builds[1].Wait())
	both := printed[0].String() + printed[1].String()
	if err != nil {
		t.Fatalf("%v:\n%s", err, both)
	}
	for text, want := range map[string]int{
		"Installing bazel-":                                     0,
		"Installing debian-modules":                             1,
		"Installing rules_go":                                   1,
		"Waiting for another process to install debian-modules": 1,
	} {
		if got := strings.Count(both, text); got != want {
			t.Errorf("%q was printed %d times, not %d:\n%s", text, got, want, both)
		}
	}
	if after := gitStatus(t); after != before {
		t.Errorf("the checkout was:\n%s\nand is now:\n%s", before, after)
	}
}
