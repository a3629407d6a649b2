// Command bench times the Gazelle language against gazelle_cc, on one folder, and on a tree of ten times
// the size. It exits with status 1 when a goal is missed.
package main

import (
	"bytes"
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

	"rules_offload/internal/gazellebin"
)

var (
	size = flag.Int("files", 10_000, "the number of files in the smaller tree")
	runs = flag.Int("runs", 5, "the number of runs of each case, of which the median counts")
)

// cost is what one run takes: seconds, and MiB at the peak.
type cost struct{ wall, cpu, memory float64 }

type benchmark struct {
	name, language string
	files          int
	suffix         string
	// edited is set when the tree keeps its BUILD files. It is the folder that gains a source before each run.
	edited string
	// args go to Gazelle.
	args []string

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
	middle := folderOf(*size/filesPerPackage/2/layers*layers + layers/2)
	peerAgain := &benchmark{name: "  one edit", language: gazellebin.CC, files: *size, suffix: ".cc", edited: middle}
	again := &benchmark{name: "  one edit", language: gazellebin.Offload, files: *size, suffix: ".cu", edited: middle}
	folder := &benchmark{name: "  its folder", language: gazellebin.Offload, files: *size, suffix: ".cu", edited: middle, args: []string{middle}}
	all := []*benchmark{peer, peerAgain, ours, again, folder, large}
	for i, b := range all {
		b.tree = filepath.Join(scratch, fmt.Sprint("tree", i))
		if b.program, err = gazellebin.Build(filepath.Join(scratch, filepath.Base(b.language)), b.language); err != nil {
			return err
		}
		if err := writeTree(b.tree, b.files, b.suffix); err != nil {
			return err
		}
		if b.edited != "" {
			if _, err := b.runGazelle(); err != nil {
				return err
			}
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
	met := goal("wall time, against gazelle_cc", o.wall/p.wall, 1)
	met = goal("CPU time, against gazelle_cc", o.cpu/p.cpu, 1.5) && met
	met = goal("memory, against gazelle_cc", o.memory/p.memory, 1.5) && met
	met = goal("wall time, one folder", folder.median().wall/again.median().wall, 0.25) && met
	met = goal("wall time, one edit", again.median().wall/peerAgain.median().wall, 1) && met
	met = goal("memory, one edit", again.median().memory/peerAgain.median().memory, 1.5) && met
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

func (b *benchmark) runGazelle(args ...string) (cost, error) {
	command := exec.Command(b.program, args...)
	command.Dir = b.tree
	start := time.Now()
	out, err := command.CombinedOutput()
	wall := time.Since(start)
	if err != nil || len(out) > 0 {
		return cost{}, fmt.Errorf("%s: %v\n%.2000s", b.name, err, out)
	}
	state := command.ProcessState
	return cost{wall.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024}, nil
}

// measureEdit adds a source to a tree that has its BUILD files, runs Gazelle, and checks that the source got a rule.
func (b *benchmark) measureEdit() error {
	name := fmt.Sprint("added", len(b.costs), b.suffix)
	if err := os.WriteFile(filepath.Join(b.tree, b.edited, name), []byte("#include \"lib0.h\"\nint main() {}\n"), 0o666); err != nil {
		return err
	}
	c, err := b.runGazelle(b.args...)
	if err != nil {
		return err
	}
	b.costs = append(b.costs, c)
	text, err := os.ReadFile(filepath.Join(b.tree, b.edited, "BUILD.bazel"))
	if err == nil && !bytes.Contains(text, []byte(name)) {
		return fmt.Errorf("%s got no rule", name)
	}
	return err
}

// measure runs Gazelle on the bare tree, and checks and removes what it writes.
func (b *benchmark) measure() error {
	if b.edited != "" {
		return b.measureEdit()
	}
	c, err := b.runGazelle()
	if err != nil {
		return err
	}
	b.costs = append(b.costs, c)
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
