// Package recorder lets a test see what a program's constructors hand to the CUDA or HIP runtime, with no GPU.
//
// Compile Source, link it into the program with LinkOption, and give the program to Run.
package recorder

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Source is the C code that takes the runtimes' place.
//
//go:embed source/recorder.c
var Source string

// LinkOption returns the option of the C compiler that sends the calls to Source.
func LinkOption() string {
	option := "-Wl"
	for _, match := range regexp.MustCompile(`__wrap_(\w+)\(`).FindAllStringSubmatch(Source, -1) {
		option += ",--wrap=" + match[1]
	}
	return option
}

// Module is a fatbin or a bundle, and what is registered with it.
type Module struct {
	Version   int      // of its wrapper: 2 for NVIDIA's device link, and otherwise 1
	Container string   // a file that holds it
	Parts     []string // in NVIDIA's device link, files that hold each source's fatbin
	Entries   []Entry
}

// Entry is a name that the host will look up in a module.
type Entry struct {
	Kind string // kernel, variable, constant, managed, texture, surface, or extern for a variable that is only declared
	Name string
	Size int
}

// Run runs a program's constructors, and returns its modules in the order in which they are registered.
func Run(t testing.TB, program string) []*Module {
	t.Helper()
	command := exec.Command(program)
	command.Dir = t.TempDir()
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return Read(t, program, command.Dir)
}

// Read returns the modules of a program or a shared library that was started in dir, and has reached its main.
func Read(t testing.TB, program, dir string) []*Module {
	t.Helper()
	record, err := os.ReadFile(filepath.Join(dir, "record"))
	if err != nil {
		t.Fatalf("%s is not linked with the recorder: %v", program, err)
	}
	modules, err := parse(string(record), dir)
	if err != nil {
		t.Fatalf("%s: %v", program, err)
	}
	return modules
}

func parse(record, dir string) ([]*Module, error) {
	record, ended := strings.CutSuffix(record, "end\n")
	if !ended {
		return nil, fmt.Errorf("it stopped before main, having recorded:\n%s", record)
	}
	var modules []*Module
	byHandle := map[string]*Module{}
	for line := range strings.Lines(record) {
		var kind, handle, name string
		var number int
		if _, err := fmt.Sscan(line, &kind, &handle, &number, &name); err != nil {
			return nil, fmt.Errorf("reading %q: %w", line, err)
		}
		switch module := byHandle[handle]; {
		case kind == "module":
			byHandle[handle] = &Module{Version: number, Container: filepath.Join(dir, name)}
			modules = append(modules, byHandle[handle])
		case module == nil:
			return nil, fmt.Errorf("it registers %s with a module that it has not registered", name)
		case kind == "part":
			module.Parts = append(module.Parts, filepath.Join(dir, name))
		default:
			module.Entries = append(module.Entries, Entry{kind, name, number})
		}
	}
	return modules, nil
}
