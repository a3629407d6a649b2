// Package openmp runs the passes of clang's front end over an OpenMP source.
package openmp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/internal/shellwords"
	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
)

const hostIROption = "-fopenmp-host-ir-file-path"

// FrontEnd is one pass of clang over an OpenMP source.
type FrontEnd struct {
	Clang     string
	Arguments []string // the driver's
	// HostIR is the bitcode of the host pass, from which a device pass learns the target regions. It is empty for the host.
	HostIR string
}

// Run compiles, so that the names of kernels depend on relative paths and on nothing else.
//
// Clang names a kernel after the device and inode of the file that holds its region, and after a hash of the
// file's name only if it cannot stat that name. So the compiler proper runs in an empty folder, where no relative
// name exists, and is told where to open files. That covers every header, however it is found.
func (f FrontEnd) Run(j *job.Job) error {
	pass, err := f.lastPass(j)
	if err != nil {
		return err
	}
	here, err := filepath.EvalSymlinks("/proc/self/cwd") // not PWD, which Bazel sets to that very link
	if err != nil {
		return err
	}
	// The driver has by now left out the GPU's libraries. The compiler would also leave out the settings, such as
	// -fopenmp-target-debug, that the device runtime reads once the device link has brought it in.
	pass = slices.DeleteFunc(pass, func(word string) bool { return word == "--no-offloadlib" || word == "-nogpulib" })
	words, err := f.fromElsewhere(pass, here)
	if err != nil {
		return err
	}
	file, err := responseFile(j, words[2:])
	if err != nil {
		return err
	}
	cmd := j.Command(words[0], words[1], "@"+absolute(here, file))
	cmd.Dir = filepath.Dir(file)
	messages, err := j.Run(cmd)
	fmt.Fprint(j.Stderr, messages)
	if err != nil {
		return fmt.Errorf("clang failed: %w", errors.Unwrap(err))
	}
	return nil
}

// lastPass asks the driver for its plan. For a device that starts with a host pass, which HostIR replaces.
func (f FrontEnd) lastPass(j *job.Job) ([]string, error) {
	file, err := responseFile(j, f.Arguments)
	if err != nil {
		return nil, err
	}
	cmd := j.Command(f.Clang, "-###", "@"+file)
	cmd.Env = append(os.Environ(), "TMPDIR="+filepath.Dir(file))
	plan, err := j.Run(cmd)
	diagnostics, commands := splitPlan(plan)
	fmt.Fprint(j.Stderr, diagnostics)
	if err != nil {
		return nil, err
	}
	if len(commands) == 0 {
		return nil, fmt.Errorf("%s plans no compile", f.Clang)
	}
	pass, err := shellwords.Split(commands[len(commands)-1])
	if err != nil || len(pass) < 2 || pass[1] != "-cc1" {
		return nil, fmt.Errorf("%s plans a step that is not a compile; take options such as -save-temps out of copts", f.Clang)
	}
	return pass, nil
}

// splitPlan separates the driver's warnings and errors from its commands, and drops its account of itself.
func splitPlan(plan string) (diagnostics string, commands []string) {
	for line := range strings.Lines(plan) {
		if strings.HasPrefix(line, ` "`) {
			commands = append(commands, line)
		} else if strings.Contains(line, "error: ") || strings.Contains(line, "warning: ") || strings.Contains(line, "note: ") {
			diagnostics += line
		}
	}
	return diagnostics, commands
}

// fromElsewhere rewrites a pass to run in another folder. -working-directory serves sources and bitcode libraries, but
// not the files that clang opens directly, such as profiles and ignore lists.
func (f FrontEnd) fromElsewhere(pass []string, here string) ([]string, error) {
	words := append(slices.Clone(pass), "-working-directory", here)
	words[0] = absolute(here, words[0])
	for i, word := range pass {
		if name, value, _ := strings.Cut(word, "="); strings.HasPrefix(name, "-f") && isFile(value) {
			words[i] = name + "=" + absolute(here, value)
		}
	}
	switch i := slices.Index(pass, hostIROption); {
	case i >= 0 && f.HostIR != "":
		words[i+1] = absolute(here, f.HostIR)
	case i >= 0 || f.HostIR != "":
		return nil, errors.New("a device pass needs --host-ir, and a host pass takes none; take -fno-openmp and --offload options out of copts")
	}
	return words, nil
}

func responseFile(j *job.Job, words []string) (string, error) {
	return j.Stage("clang.params", blob.Of([]byte(args.Join(words, "\n"))))
}

func absolute(here, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return here + "/" + path
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
