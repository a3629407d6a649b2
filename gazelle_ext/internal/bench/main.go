// Command bench times the Gazelle language against gazelle_cc, and on a tree of ten times the size.
// It exits with status 1 when a goal is missed.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"rules_offload/gazelle_ext/internal/gazellebin"
)

var (
	size = flag.Int("files", 10_000, "the number of files in the smaller tree")
	runs = flag.Int("runs", 3, "the number of runs of each case, of which the median counts")
)

// cost is what one run takes: seconds, and MiB at the peak.
type cost struct{ wall, cpu, memory float64 }

type benchmark struct {
	name, language string
	files          int
	suffix         string

	program, tree string
	costs         []cost
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() error {
	scratch, err := os.MkdirTemp("", "bench-gazelle")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	peer := &benchmark{name: "gazelle_cc", language: gazellebin.CC, files: *size, suffix: ".cc"}
	ours := &benchmark{name: "rules_offload", language: gazellebin.Offload, files: *size, suffix: ".cu"}
	large := &benchmark{name: "rules_offload", language: gazellebin.Offload, files: 10 * *size, suffix: ".cu"}
	all := []*benchmark{peer, ours, large}
	for i, b := range all {
		b.tree = filepath.Join(scratch, fmt.Sprint("tree", i))
		if b.program, err = gazellebin.Build(filepath.Join(scratch, b.name), b.language); err != nil {
			return err
		}
		if err := writeTree(b.tree, b.files, b.suffix); err != nil {
			return err
		}
	}
	for range *runs { // in turns, so that a change in the machine's load falls on all
		for _, b := range all {
			if err := b.measure(); err != nil {
				return err
			}
		}
	}
	fmt.Printf("%-14s %8s %8s %8s %10s\n", "language", "files", "wall s", "CPU s", "peak MiB")
	for _, b := range all {
		c := b.median()
		fmt.Printf("%-14s %8d %8.2f %8.2f %10.0f\n", b.name, b.files, c.wall, c.cpu, c.memory)
	}
	p, o, l := peer.median(), ours.median(), large.median()
	met := goal("wall time, against gazelle_cc", o.wall/p.wall, 1.5)
	met = goal("CPU time, against gazelle_cc", o.cpu/p.cpu, 1.5) && met
	met = goal("wall time, ten times the files", l.wall/o.wall, 12) && met
	met = goal("CPU time, ten times the files", l.cpu/o.cpu, 12) && met
	met = goal("memory, ten times the files", l.memory/o.memory, 12) && met
	if !met {
		return fmt.Errorf("a goal was missed")
	}
	return nil
}

func goal(name string, ratio, limit float64) bool {
	fmt.Printf("%-32s %5.2f (at most %g)\n", name, ratio, limit)
	return ratio <= limit
}

// measure runs Gazelle on the bare tree, and checks and removes what it writes.
func (b *benchmark) measure() error {
	command := exec.Command(b.program)
	command.Dir = b.tree
	start := time.Now()
	out, err := command.CombinedOutput()
	wall := time.Since(start)
	if err != nil || len(out) > 0 {
		return fmt.Errorf("%s: %v\n%.2000s", b.name, err, out)
	}
	state := command.ProcessState
	b.costs = append(b.costs, cost{
		wall.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024,
	})
	written := 0
	err = filepath.WalkDir(b.tree, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "BUILD.bazel" {
			written++
			return os.Remove(path)
		}
		return err
	})
	if want := b.files / filesPerPackage; err == nil && written != want {
		return fmt.Errorf("%s wrote %d BUILD files for %d packages", b.name, written, want)
	}
	return err
}

func (b *benchmark) median() cost {
	of := func(field func(cost) float64) float64 {
		slices.SortFunc(b.costs, func(x, y cost) int { return cmp.Compare(field(x), field(y)) })
		return field(b.costs[len(b.costs)/2])
	}
	return cost{of(func(c cost) float64 { return c.wall }), of(func(c cost) float64 { return c.cpu }), of(func(c cost) float64 { return c.memory })}
}
