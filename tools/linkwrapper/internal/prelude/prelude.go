// Package prelude writes the header that every pass over one CUDA source includes first.
//
// The header gives __CUDA_ARCH_LIST__ the value of the whole library, which a
// compiler that sees one target at a time cannot know. It holds that value only
// if the source can reach a mention of the macro. For other sources it stays the
// same when a target is added, and Bazel reuses their compiles.
package prelude

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
)

const macro = "__CUDA_ARCH_LIST__"

var (
	listShape = regexp.MustCompile(`^[0-9]+(,[0-9]+)*$`)
	idShape   = regexp.MustCompile(`^\w+$`)
)

// Main runs the verb. Its positional arguments are the library's declared headers.
func Main(args []string) error {
	var sources, ids, outputs, options []string
	flags := flag.NewFlagSet("prelude", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	list := flags.String("arch-list", "", "the macro's value")
	flags.String("label", "", "the library")
	for name, values := range map[string]*[]string{"source": &sources, "id": &ids, "output": &outputs, "option": &options} {
		flags.Func(name, "", func(value string) error { *values = append(*values, value); return nil })
	}
	if err := flags.Parse(args); err != nil {
		return err
	}
	if !listShape.MatchString(*list) || len(ids) != len(sources) || len(outputs) != len(sources) {
		return errors.New("prelude needs --arch-list, such as 800,900, and one --id and one --output for each --source")
	}

	files := newIndex(append(flags.Args(), sources...))
	forced, everywhere := readOptions(options)
	for i, source := range sources {
		if !idShape.MatchString(ids[i]) {
			return fmt.Errorf("--id %q is not an identifier", ids[i])
		}
		named, err := files.reachesMacro(append([]string{source}, files.resolveAll(forced)...))
		if err != nil {
			return err
		}
		if err := os.WriteFile(outputs[i], []byte(header(ids[i], *list, named || everywhere)), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// readOptions returns the files that compiler options may include, and whether an option names the macro.
func readOptions(options []string) (forced []string, named bool) {
	for _, option := range options {
		named = named || strings.Contains(option, macro)
		// Compilers spell -include in many ways, so each word is tried as a header's name.
		for _, word := range strings.FieldsFunc(option, func(r rune) bool { return r == '=' || r == ',' }) {
			forced = append(forced, strings.TrimPrefix(word, "-include"), word)
		}
	}
	return forced, named
}

func header(id, list string, named bool) string {
	// Poison turns a mention that the scan cannot see, such as one in a system header, into an error.
	value := "#pragma GCC poison " + macro + " /* To use it, name it in a source or a declared header. */"
	if named {
		value = "#define " + macro + " " + list
	}
	// nvcc names a source's private kernels after its first external definition, which must not differ between passes.
	anchor := `__attribute__((visibility("hidden"))) void offload_anchor_` + id + "()"
	return fmt.Sprintf("#undef %s\n%s\n%s;\n%[3]s {}\n", macro, value, anchor)
}
