// Package prelude writes the header that every pass over one CUDA source includes first.
//
// The header gives __CUDA_ARCH_LIST__ the value of the whole library, which a
// compiler that sees one architecture at a time cannot know. It holds that value only
// if the source can reach a mention of the macro. For other sources it stays the
// same when an architecture is added, and Bazel reuses their compiles.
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
// With --hide-from FOLDER, the toolkit's headers there do without the list, as Thrust and CUB can.
func Main(args []string) error {
	var sources, ids, outputs, options, toolkit []string
	flags := flag.NewFlagSet("prelude", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	list := flags.String("arch-list", "", "the macro's value")
	flags.String("label", "", "the library")
	for name, values := range map[string]*[]string{"source": &sources, "id": &ids, "output": &outputs, "option": &options, "hide-from": &toolkit} {
		flags.Func(name, "", func(value string) error { *values = append(*values, value); return nil })
	}
	if err := flags.Parse(args); err != nil {
		return err
	}
	if !listShape.MatchString(*list) || len(ids) != len(sources) || len(outputs) != len(sources) {
		return errors.New("prelude needs --arch-list, such as 800,900, and one --id and one --output for each --source")
	}

	files := newIndex(append(flags.Args(), sources...), toolkit)
	forced, everywhere := readOptions(options)
	for i, source := range sources {
		if !idShape.MatchString(ids[i]) {
			return fmt.Errorf("--id %q is not an identifier", ids[i])
		}
		found, err := files.reachesMacro(append([]string{source}, files.resolveAll(forced)...))
		if err != nil {
			return err
		}
		if everywhere || found == byToolkit && len(toolkit) == 0 {
			found = byUser
		}
		text := header(ids[i], *list, found)
		if len(toolkit) > 0 {
			text += withoutNamespaces()
		}
		if err := os.WriteFile(outputs[i], []byte(text), 0o666); err != nil {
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

func header(id, list string, found mention) string {
	// Poison turns a mention that the scan cannot see, such as one in a system header, into an error.
	value := "#pragma GCC poison " + macro + " /* To use it, name it in a source or a declared header. */"
	switch found {
	case byUser:
		value = "#define " + macro + " " + list
	case byToolkit:
		value = ""
	}
	// nvcc names a source's private kernels after its first external definition, which must not differ between passes.
	anchor := `__attribute__((visibility("hidden"))) void offload_anchor_` + id + "()"
	return fmt.Sprintf("#undef %s\n%s\n%s;\n%[3]s {}\n", macro, value, anchor)
}

// withoutNamespaces stops Thrust and CUB from naming a namespace after the list, so that a source that has the list agrees with one that has not.
func withoutNamespaces() (text string) {
	for _, name := range []string{"CUB_DISABLE_NAMESPACE_MAGIC", "CUB_IGNORE_NAMESPACE_MAGIC_ERROR", "THRUST_DISABLE_ABI_NAMESPACE", "THRUST_IGNORE_ABI_NAMESPACE_ERROR"} {
		text += fmt.Sprintf("#ifndef %s\n#define %[1]s\n#endif\n", name)
	}
	return text
}
