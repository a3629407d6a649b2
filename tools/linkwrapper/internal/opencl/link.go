package opencl

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
)

// Format is a form of a program, as the rules' attribute spells it.
type Format string

// The formats.
const (
	SPIRV Format = "spirv"
	PTX   Format = "ptx"
	HSACO Format = "hsaco"  // the output is the relocatable object
	Text  Format = "source" // only the symbols are checked, and the output is empty
)

// supplies reports whether a built-in function may still be undefined when code generation starts.
func (f Format) supplies(builtIn string) bool {
	return f == SPIRV || f == Text || f == HSACO && builtIn == "printf"
}

// kernelBody starts the name of the function in which clang 21 and later put the body of a kernel.
const kernelBody = "__clang_ocl_kern_imp_"

// Module is one source as bitcode.
type Module struct{ Path, Origin string }

// Link describes the joining of a program's modules for one architecture.
type Link struct {
	Format       Format
	Modules      []Module // at least one
	Libraries    []string // bitcode from which built-in functions are taken as needed; each may call a later one
	Declarations string   // clang's opencl-c.h, which names the built-in functions
	Clang        string
	Options      []string // clang's, for the architecture
	Output       string
}

// Run checks the symbols, and writes the output.
func (l Link) Run(j *job.Job) error {
	symbols, err := readSymbols(l)
	if err != nil {
		return err
	}
	if err := symbols.check(l.Format); err != nil {
		return err
	}
	inputs := []string{l.Modules[0].Path}
	for _, module := range l.Modules[1:] {
		inputs = append(inputs, "-Xclang", "-mlink-bitcode-file", "-Xclang", module.Path)
	}
	for _, library := range l.Libraries {
		inputs = append(inputs, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", library)
	}

	var code []byte
	switch l.Format {
	case SPIRV:
		code, err = l.spirv(j, inputs, symbols)
	case PTX:
		code, err = l.ptx(j, inputs)
	case HSACO:
		code, err = l.amd(j, inputs, symbols.needed["printf"] != nil)
	}
	if err != nil {
		return err
	}
	return j.OutputData(l.Output, blob.Of(code))
}

func (l Link) spirv(j *job.Job, inputs []string, symbols *symbols) ([]byte, error) {
	code, err := l.clang(j, append(inputs, "-c"))
	if err != nil {
		return nil, err
	}
	// The back end turns a function that it does not know into an import, which fails only in the driver.
	imports, err := spirvImports(code)
	if err != nil {
		return nil, err
	}
	var problems []string
	for _, name := range imports {
		problems = append(problems, symbols.explainUndefined(name, SPIRV))
	}
	return code, joinProblems(problems)
}

// amd runs clang twice for printf, which becomes a call into ROCm's libraries only after they have been linked.
func (l Link) amd(j *job.Job, inputs []string, prints bool) ([]byte, error) {
	if prints {
		lowered, err := l.clang(j, append(inputs, "-c", "-emit-llvm"))
		if err != nil {
			return nil, err
		}
		path, err := j.Stage("lowered.bc", blob.Of(lowered))
		if err != nil {
			return nil, err
		}
		inputs = []string{path}
	}
	return l.clang(j, append(inputs, "-c"))
}

var bodyAsKernel = regexp.MustCompile(`(?m)^(define [^@\n]*)ptx_kernel ([^@\n]*@"?\w*` + kernelBody + `)`)

// ptx repairs the linked module before it is optimized. Clang 21 marks the body of a kernel as a kernel too,
// so that the call to it is undefined behavior, and the optimizer leaves the kernel itself empty.
func (l Link) ptx(j *job.Job, inputs []string) ([]byte, error) {
	text, err := l.clang(j, append(inputs, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"))
	if err != nil {
		return nil, err
	}
	repaired, err := j.Stage("repaired.ll", blob.Of(bodyAsKernel.ReplaceAll(text, []byte("$1$2"))))
	if err != nil {
		return nil, err
	}
	return l.clang(j, []string{repaired, "-S"})
}

// libclc spells its triple and its data layout another way, and no option silences that for bitcode inputs.
var spellingWarning = regexp.MustCompile(`(?m)^warning: Linking two modules of different .*\n+`)

func (l Link) clang(j *job.Job, arguments []string) ([]byte, error) {
	output, err := j.Scratch("output")
	if err != nil {
		return nil, err
	}
	messages, err := j.Run(j.Command(l.Clang, slices.Concat(l.Options, []string{"-fno-crash-diagnostics", "-o", output, "-x", "ir"}, arguments)...))
	if messages = spellingWarning.ReplaceAllString(messages, ""); err == nil {
		fmt.Fprint(j.Stderr, messages)
		return os.ReadFile(output)
	}
	// What follows a crash is a stack dump.
	messages, _, _ = strings.Cut(messages, "\n #0 ")
	return nil, fmt.Errorf("%w\n  If the code is right, leave it to the driver with formats = [\"source\"]",
		job.Failure(fmt.Errorf("making the format %s: %w", l.Format, err), messages))
}
