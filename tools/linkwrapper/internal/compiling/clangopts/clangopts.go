// Package clangopts fits the options of a C++ toolchain, which may be GCC, to clang's passes over an offload source.
//
// It has no list of options: it tries them on the compilers. One is left out of a pass only if clang cannot use it
// there and the toolchain's compiler takes it. So a misspelling still stops the compile, as it would in a cc_library.
package clangopts

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
)

// sample has what instrumentation acts on: a function, an array, a branch and arithmetic.
const sample = `#if defined(__CUDA__) || defined(__HIP__)
__attribute__((device))
#elif defined(_OPENMP) && defined(__clang__)
#pragma omp begin declare target
#endif
int sample(int i) { volatile char a[64]; a[i] = 1; return i > 2 ? a[i + 1] / i : 0; }
#if defined(_OPENMP) && defined(__clang__) && !defined(__CUDA__) && !defined(__HIP__)
#pragma omp end declare target
#endif
`

// Pass is one of clang's passes over a source.
type Pass struct {
	Mode   []string // the options that choose the language and the half
	Output string   // the response file to write
}

// Fit describes the options of some sources.
type Fit struct {
	Clang, Compiler string
	Language        string // as the toolchain's compiler spells it after -x
	Both, HostOnly  []string
	Host            Pass
	Devices         []Pass
}

// Run writes a response file for each pass.
func (f Fit) Run(j *job.Job) error {
	source, err := j.Stage("sample", blob.Of([]byte(sample)))
	if err != nil {
		return err
	}
	c := compilers{f, j, source}
	both, hostOnly := searchAsGCC(split(f.Both)), split(f.HostOnly)
	tried := slices.DeleteFunc(slices.Concat(both, hostOnly), option.isHarmless)
	refused := c.onHost().refused(tried)
	foreign := c.ofToolchain(refused, tried)
	if err := write(j, f.Host.Output, without(slices.Concat(both, hostOnly), foreign)); err != nil {
		return err
	}
	left := without(slices.DeleteFunc(slices.Clone(both), option.isHarmless), refused)
	for _, device := range f.Devices {
		ofHost := c.ofToolchain(c.onDevice(device).refused(left), tried)
		if err := write(j, device.Output, without(both, slices.Concat(foreign, ofHost))); err != nil {
			return err
		}
	}
	return nil
}

func write(j *job.Job, output string, options []option) error {
	return j.OutputData(output, blob.Of([]byte(args.Join(slices.Concat(options...), "\n")+"\n")))
}

type compilers struct {
	Fit
	j      *job.Job
	source string
}

func (c compilers) output() string { return c.source + ".out" }

func (c compilers) compile(program string, options []option, last ...string) (ok bool, messages string) {
	cmd := c.j.Command(program, slices.Concat(slices.Concat(options...), last, []string{c.source, "-o", c.output()})...)
	cmd.Stdout = nil
	messages, err := c.j.Run(cmd)
	return err == nil, messages
}

func (c compilers) onHost() trial {
	return func(options []option) (bool, string) {
		// Clang knows many of GCC's optimizations only so as to warn of them, which -Werror would make fatal.
		return c.compile(c.Clang, options, slices.Concat(c.Host.Mode, []string{"-Werror=ignored-optimization-argument", "-c"})...)
	}
}

// external matches a function or a variable that LLVM's text refers to and does not define.
var external = regexp.MustCompile(`(?m)^declare [^@]*@(\S+?)\(|^@(\S+) = external `)

// onDevice also fails if the code calls a runtime, as that of a profiler does. Only the host has one.
func (c compilers) onDevice(device Pass) trial {
	return func(options []option) (bool, string) {
		ok, messages := c.compile(c.Clang, options, slices.Concat(device.Mode, []string{"-S", "-emit-llvm"})...)
		if !ok {
			return false, messages
		}
		code, err := os.ReadFile(c.output())
		calls := slices.ContainsFunc(external.FindAllSubmatch(code, -1), func(m [][]byte) bool { return !strings.HasPrefix(string(m[1]), "llvm.") })
		return err == nil && !calls, ""
	}
}

// ofToolchain returns those of some options that the toolchain's compiler takes, alone or among all.
func (c compilers) ofToolchain(some, all []option) []option {
	// Without its --target, a cross toolchain's clang would answer for this machine.
	cross := slices.DeleteFunc(split(c.Both), func(o option) bool { return !strings.HasPrefix(o[0], "--target=") })
	takes := func(options ...option) bool {
		ok, _ := c.compile(c.Compiler, slices.Concat(cross, options), "-x", c.Language, "-c")
		return ok
	}
	if len(some) == 0 || takes(all...) {
		return some
	}
	return slices.DeleteFunc(slices.Clone(some), func(o option) bool { return !takes(o) })
}
