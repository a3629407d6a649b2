package oldbuild

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
	"rules_offload/internal/shellwords"
)

// maxResponseFiles ends a command whose response files name one another.
const maxResponseFiles = 256

// command reads one command line.
type command struct {
	Compile
	dir   string
	moved move
	// compiler is the base name of the program, and nvcc is set when its options are spelt as nvcc's.
	compiler string
	nvcc     bool
	// words holds those that are still to be read.
	words []string
	// dialect is the value of -x, and system lists the folders that are searched after Includes.
	dialect string
	system  []string
	// offloads is set when an option asks for OpenMP's target regions on a GPU, and idle when no code is made.
	offloads, idle bool
	// virtual and real hold the values of nvcc's -arch and -code.
	virtual, real string
}

var (
	launcher = regexp.MustCompile(`^(s?ccache|distcc|icecc|env|\w+=.*)$`)
	// nvccOption matches the options that show a command to be for nvcc, though a launcher hides its name.
	nvccOption = regexp.MustCompile(`^--?(arch=(sm|compute)_|gencode|generate-code|(expt-)?extended-lambda|forward-unknown-to-host-compiler)`)
)

// readCommand returns how a command compiles a file, or nil if it makes no code of it.
func readCommand(words []string, dir, file string, moved move) (*Compile, error) {
	for len(words) > 1 && (launcher.MatchString(filepath.Base(words[0])) || launcher.MatchString(words[0])) {
		words = words[1:]
	}
	if len(words) == 0 || tree.KindOf(file) != tree.Source && tree.KindOf(file) != tree.Assembly && !slices.ContainsFunc(words, isDialect) {
		return nil, nil
	}
	c := &command{Compile: Compile{File: file, links: true}, dir: dir, moved: moved, compiler: filepath.Base(words[0])}
	var err error
	if c.words, err = c.expand(words[1:]); err != nil {
		return nil, err
	}
	c.nvcc = strings.Contains(c.compiler, "nvcc") || slices.ContainsFunc(c.words, nvccOption.MatchString)
	for len(c.words) > 0 {
		if word := c.next(); !c.nvcc || !c.readNvccOption(word) {
			c.readOption(word, &c.Both)
		}
	}
	if c.idle || strings.HasSuffix(c.dialect, "-header") || strings.HasPrefix(filepath.Base(file), "cmake_pch.") {
		return nil, nil
	}
	c.finish()
	return &c.Compile, nil
}

func isDialect(word string) bool { return strings.HasPrefix(word, "-x") }

// expand puts the words of each response file in its place.
func (c *command) expand(words []string) (expanded []string, _ error) {
	for read := 0; len(words) > 0; {
		option, names, joined := strings.Cut(words[0], "=")
		switch {
		case strings.HasPrefix(words[0], "@"):
			names = words[0][1:]
		case option != "--options-file" && option != "-optf":
			expanded, words = append(expanded, words[0]), words[1:]
			continue
		case !joined && len(words) > 1:
			words = words[1:]
			names = words[0]
		}
		if read++; read > maxResponseFiles {
			return nil, fmt.Errorf("it reads more than %d response files", maxResponseFiles)
		}
		var inner []string
		for _, name := range strings.Split(names, ",") {
			text, err := readText(c.path(name))
			if strings.HasSuffix(name, ".modmap") { // CMake writes it while it builds, for C++ modules
				continue
			} else if err != nil {
				return nil, fmt.Errorf("its response file is needed, so keep the build folder: %w", err)
			}
			some, err := shellwords.Split(string(text))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.path(name), err)
			}
			inner = append(inner, some...)
		}
		words = append(inner, words[1:]...)
	}
	return expanded, nil
}

func (c *command) path(name string) string { return c.moved.abs(c.dir, name) }

// next takes a word, or returns "" when none is left.
func (c *command) next() (word string) {
	if len(c.words) > 0 {
		word, c.words = c.words[0], c.words[1:]
	}
	return word
}

// finish decides the language, and leaves only the options that act in it.
func (c *command) finish() {
	suffix := filepath.Ext(c.File)
	hipOnNvidia := c.nvcc && (strings.Contains(c.compiler, "hipcc") || slices.ContainsFunc(c.Defines, func(d string) bool { return strings.HasPrefix(d, "__HIP_PLATFORM_NV") }))
	// hipcc and Kokkos's wrapper for nvcc take every C++ source for GPU code.
	wrapped := c.dialect == "" && suffix != ".c" && tree.KindOf(c.File) == tree.Source
	isCUDA := c.dialect == "cu" || c.dialect == "cuda" || c.dialect == "" && suffix == ".cu" || wrapped && c.nvcc && c.compiler != "nvcc"
	forAMD := slices.ContainsFunc(c.Archs, func(arch string) bool { return strings.HasPrefix(arch, "gfx") })
	switch {
	case c.dialect == "hip" || c.dialect == "" && suffix == ".hip" || wrapped && strings.Contains(c.compiler, "hipcc") && !c.offloads || isCUDA && (hipOnNvidia || forAMD):
		c.Language = scan.HIP
	case isCUDA:
		c.Language = scan.CUDA
	case (c.offloads || c.Archs != nil && !c.nvcc) && slices.Contains(c.Both, "-fopenmp"):
		c.Language = scan.OpenMP
	}
	c.addNvccArchs(c.virtual, cmp.Or(c.real, c.virtual+","+strings.Replace(c.virtual, "sm_", "compute_", 1)))
	c.Includes = distinct(append(c.Includes, c.system...))
	if c.Language == scan.CC {
		if slices.Contains(c.Nvcc, "--default-stream=per-thread") {
			c.Defines = append(c.Defines, "CUDA_API_PER_THREAD_DEFAULT_STREAM")
		}
		c.Options = Options{
			Standard: c.Standard, Defines: c.Defines, Includes: c.Includes, Forced: c.Forced, Both: distinct(append(c.Both, c.Host...)),
			AsCXX: suffix == ".c" && (c.dialect == "c++" || c.dialect == "" && strings.Contains(c.compiler, "++")), Optimized: c.Optimized, Dropped: c.Dropped,
		}
		return
	}
	if c.ByNvcc = c.nvcc; hipOnNvidia {
		c.Flags = append(c.Flags, "hip_platform=nvidia")
	} else if c.Language == scan.CUDA && !c.nvcc {
		c.Flags = append(c.Flags, "cuda_compiler=clang")
	}
	c.Defines = slices.DeleteFunc(c.Defines, func(d string) bool {
		return c.Language == scan.HIP && strings.HasPrefix(d, "__HIP_") && hipMacro.MatchString(d)
	})
	c.sortForHalves()
	for _, list := range []*[]string{&c.Both, &c.Host, &c.Nvcc, &c.Clang, &c.Ptxas, &c.Features, &c.Archs} {
		*list = distinct(*list)
	}
}

// hipMacro matches the macros that the rules give to HIP code.
var hipMacro = regexp.MustCompile(`^__HIP_(PLATFORM_\w+|ROCclr__)(=|$)`)

func distinct(all []string) (kept []string) {
	for _, text := range all {
		if !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}
