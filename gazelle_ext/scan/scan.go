// Package scan reads C, C++, CUDA, HIP, OpenMP and OpenCL sources for what a build needs to know of them.
//
// [Scanner.Lex] turns a file into tokens, once. [Scanner.Translate] then preprocesses a source with
// its includes, as a compiler of one language would, and reports its kernels and the symbols that it
// defines and needs. Names are matched without resolving types, so the scanner errs towards
// reporting a need: code that it cannot parse, templates outside the tree and the branches that
// another build would take all count as uses, and [Need.Conditional] marks such guesses.
// The package knows nothing of Bazel or of the file system.
package scan

// Limits on the input. A file past one of them is refused with an [Error].
const (
	// MaxFileSize is the size of the largest file, in bytes.
	MaxFileSize = 16 << 20
	// MaxNesting bounds the depth of conditionals, of includes, of macro calls and of scopes.
	MaxNesting = 200
	// MaxExpansion is the number of tokens that the macro calls of one file may produce.
	MaxExpansion = 4 << 20
	// MaxInclusions is the number of times that one source may enter a file.
	MaxInclusions = 100_000
)

// Language is a way to compile a source. It decides which macros are predefined.
type Language uint8

// The languages.
const (
	CC Language = iota
	CUDA
	HIP
	OpenMP
	OpenCL
	// Languages is the number of languages.
	Languages
)

// String returns the language's name in the rules.
func (l Language) String() string { return [...]string{"cc", "cuda", "hip", "openmp", "opencl"}[l] }

// HasQualifiers reports whether the language marks device code with __global__ and __device__.
func (l Language) HasQualifiers() bool { return l == CUDA || l == HIP }

// LanguageNamed returns the language that has a name in the rules.
func LanguageNamed(name string) (Language, bool) {
	for l := range Languages {
		if l.String() == name {
			return l, true
		}
	}
	return CC, false
}

// File is a lexed file.
type File struct {
	Path string
	// Includes lists every include that spells out its path, whatever conditions it is under.
	Includes []*Include
	// FileNames lists the string literals that look like names of files.
	FileNames []string
	// Note is the caller's.
	Note any

	code       packed
	directives []directive
	readings   readings // how it parsed under the macros of earlier sources
	entered    int      // the last pass that entered it
	guard      token    // the macro of its include guard, if any
	open       uint8    // how many times it is on the include stack
	once       bool     // it has #pragma once
	fails      bool     // it has an #error under no conditional
}

// Include is one #include line.
type Include struct {
	From   *File
	Line   int
	Path   string
	Angled bool
	// Conditional is set under any #if but the file's include guard.
	Conditional bool
	// Note is the caller's.
	Note any
}

// String returns the path as it was written, with its quotes or brackets.
func (i *Include) String() string {
	if i.Angled {
		return "<" + i.Path + ">"
	}
	return `"` + i.Path + `"`
}

// Define is a macro given from outside, as by -DName=Value.
type Define struct{ Name, Value string }

// Unit describes a source, with all that it includes, in one language.
type Unit struct {
	// Includes lists the includes that the compiler follows.
	Includes []*Include
	// Optional lists those it would follow if macros of unknown value were set otherwise.
	Optional []*Include

	// Main is set when the unit defines main.
	Main bool
	// Framework names the test framework that the unit includes: gtest, catch2, doctest or boost.
	Framework string
	// TestCases is set when the source itself holds test cases.
	TestCases bool
	// PythonModule names the extension module whose init function the unit defines, if any.
	PythonModule string
	// TorchOperators is set when it registers PyTorch operators as it is loaded.
	TorchOperators bool

	// Kernels lists the kernels that the unit defines.
	Kernels []string
	// Launches is set when the unit launches a kernel.
	Launches bool
	// DeviceFiles lists the files that define kernels, device functions or device variables.
	DeviceFiles []*File
	// DeviceLambda is set when it holds a lambda marked __device__.
	DeviceLambda bool
	// DeviceRuntime is set when device code launches a kernel or calls the CUDA runtime.
	DeviceRuntime bool
	// InlineVariable is set when it defines an inline device variable, which nvcc takes only with RDC.
	InlineVariable bool
	// Stops lists the branches with an #error that the compiler takes.
	Stops []Stop
	// Offloads is set when the unit has an OpenMP target region, or declares something for one.
	Offloads bool
	// Threads is set when it has a pragma of OpenMP that shares work among threads.
	Threads bool
	// Asks tells, for each language, whether a conditional tested for its compiler.
	Asks [Languages]bool

	// Defines lists what the unit defines for other units, in the likeliest build: the one that sets no
	// macro but those given.
	Defines []Symbol
	// OptionalDefines lists the device symbols that it may define: those under a condition that the
	// build decides, templates that it may instantiate, and declarations that one of its definitions
	// may answer although it is spelt another way. What only the likeliest build defines is in both lists.
	OptionalDefines []Symbol
	// ReleaseDefines lists those of Defines that it lacks under one of the releases of CUDA that it is read for.
	ReleaseDefines []Symbol
	// Needs lists what it declares and uses, but does not define. A symbol is listed more than once
	// when its uses differ in being Implicit or Conditional.
	Needs []Need
	// Calls lists the functions that its host code calls and that none of its files declares.
	Calls []string

	input input
}

// Stop is a place with an #error.
type Stop struct {
	File *File
	// Line is that of its [Branch].
	Line int
}

// input is what a Unit was made from.
type input struct {
	source *File
	lang   Language
	given  []Define
	// release is an index into the releases of the Scanner.
	release int
}

// Symbol is a function or a variable with external linkage.
type Symbol struct {
	Name string
	// Scope is the innermost class or namespace, and Path all of them, joined by "::".
	Scope, Path string
	// Arity is the number of a function's parameters, and -1 for anything else.
	Arity int
	// Signature is a hash of the parameters' types as they are spelt. It is the same in every Scanner.
	Signature uint32
	// Device is set for a kernel, a device function and a device variable.
	Device bool
	// Instance is set for an instantiation or a specialization of a template, which many files may hold.
	Instance bool
	// Header is an included file that declares the symbol, or nil.
	Header *File
}

// String returns the qualified name.
func (s Symbol) String() string {
	if s.Path == "" {
		return s.Name
	}
	return s.Path + "::" + s.Name
}

// Use is a set of the places from which a symbol is used.
type Use uint8

const (
	// ByHost is a use in host code.
	ByHost Use = 1 << iota
	// ByKernel is a use in device code that every build keeps.
	ByKernel
	// ByExported is a use in device code that is kept only with RDC, as when other files may call it.
	ByExported
)

// Need is a symbol that another unit must define.
type Need struct {
	Symbol
	Use Use
	// Overloaded is set when the unit defines a function of this name and arity itself, so that only
	// a definition with the same Signature shows that the need is real.
	Overloaded bool
	// Implicit is set when the use is a guess, as for an operator of a type that is used.
	Implicit bool
	// Conditional is set on a use in device code that the likeliest build may not make: one under a
	// condition that the build decides, or any that is a guess. It counts for RDC, but a missing
	// definition is no sign of anything.
	Conditional bool
}

// Scanner holds what the files of one tree share. It is not safe for concurrent use.
type Scanner struct {
	resolve func(*Include) *File
	// releases has the macros of each release of CUDA, and rocm those of ROCm. askedForRelease is set when a
	// conditional tests one of the former.
	releases        []release
	rocm            []Define
	askedForRelease bool

	names      names
	predefined map[Define]*macro
	// macros holds each distinct macro by its hash.
	macros map[uint64]*macro
	// computed holds the includes that macros have spelt.
	computed map[computedInclude]*Include
	// verdicts holds the values of costly conditions.
	verdicts map[*macro][]verdict
	// histories holds the bindings of each name that has had any. The first stands for all other names.
	histories []history
	// epoch rises when a name that outlines took for plain turns out to be a macro in some pass.
	epoch int32
	// passes counts the passes, so that their marks never need clearing.
	passes int
	// The rest is working space, which each use overwrites.
	code                      packed
	words, unpacked, expanded []token
	traces                    []trace
	watches                   []watch
	codes                     [MaxNesting]code // one for each file on the include stack
	frames                    []frame
	premises                  []premise
	lister                    lister
	program                   program
}

// New returns a Scanner that asks resolve for the file behind each include it follows, which may be one
// that only another build follows. resolve returns nil for a file outside the tree, and may call
// [Scanner.Lex]. No result depends on which other files were lexed or translated, nor on their order.
func New(resolve func(*Include) *File, versions Versions) *Scanner {
	return &Scanner{
		resolve: resolve, releases: versions.cudaReleases(), rocm: versions.rocmMacros(),
		names: newNames(), histories: make([]history, 1), verdicts: map[*macro][]verdict{},
		predefined: map[Define]*macro{}, macros: map[uint64]*macro{}, computed: map[computedInclude]*Include{},
	}
}
