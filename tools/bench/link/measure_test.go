// Package link holds the link wrapper's benchmarks. "make bench-link" runs them, and each fails if it misses its goal.
package link

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"rules_offload/internal/testtools"
)

// bench is a folder in which the link wrapper and the toolkits are on PATH.
type bench struct {
	*testing.B
	dir string
	env []string
}

func newBench(b *testing.B) *bench {
	dir := b.TempDir()
	if out, err := exec.Command("go", "build", "-o", dir, "rules_offload/tools/linkwrapper").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	path := strings.Join([]string{dir, testtools.CUDA(b) + "/bin", testtools.LLVM(b) + "/bin", os.Getenv("PATH")}, ":")
	b.ReportMetric(0, "ns/op") // the ratios are the result
	return &bench{b, dir, append(os.Environ(), "PATH="+path)}
}

func (b *bench) read(name string) string {
	data, err := os.ReadFile(filepath.Join(b.dir, name))
	if err != nil {
		b.Fatal(err)
	}
	return string(data)
}

func (b *bench) write(name, text string) {
	if err := os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o666); err != nil {
		b.Fatal(err)
	}
}

// cost is what a script took, its child processes included.
type cost struct {
	wall, cpu time.Duration
	peak      int64 // the resident bytes of its largest process
}

func (b *bench) run(script string) cost {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = b.dir, b.env
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", script, err, out)
	}
	state := cmd.ProcessState
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss << 10}
}

type contender struct{ name, script string }

// race runs the scripts in turn, so that a change in the machine's load falls on all alike, and prints their medians.
func (b *bench) race(title string, rounds int, contenders ...contender) []cost {
	runs := make([][]cost, len(contenders))
	for range rounds {
		for i, c := range contenders {
			runs[i] = append(runs[i], b.run(c.script))
		}
	}
	fmt.Printf("\n%s; medians of %d\n", title, rounds)
	var medians []cost
	for i, c := range contenders {
		m := cost{
			median(runs[i], func(c cost) time.Duration { return c.wall }),
			median(runs[i], func(c cost) time.Duration { return c.cpu }),
			median(runs[i], func(c cost) int64 { return c.peak }),
		}
		fmt.Printf("  %-44s wall %9.1f ms   CPU %9.1f ms   resident %4d MB\n", c.name, m.wall.Seconds()*1e3, m.cpu.Seconds()*1e3, m.peak/1e6)
		medians = append(medians, m)
	}
	return medians
}

func median[T cmp.Ordered](costs []cost, field func(cost) T) T {
	var values []T
	for _, c := range costs {
		values = append(values, field(c))
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// atMost reports both ratios, and judges by wall time.
func (b *bench) atMost(goal float64, what string, ours, other cost) {
	wall, cpu := float64(ours.wall)/float64(other.wall), float64(ours.cpu)/float64(other.cpu)
	fmt.Printf("  %s: %.3f by wall time, %.3f by CPU time; the goal is at most %g\n", what, wall, cpu, goal)
	if wall > goal {
		b.Errorf("%s is %.3f, past the goal of %g", what, wall, goal)
	}
}
