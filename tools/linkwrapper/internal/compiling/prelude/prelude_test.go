package prelude

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// write runs the verb on k.cu, with the other files as declared headers.
func write(t *testing.T, list string, files map[string]string, options ...string) string {
	t.Helper()
	t.Chdir(t.TempDir())
	args := []string{"--arch-list", list, "--source", "k.cu", "--id", "k", "--output", "out.h"}
	for _, option := range options {
		if !strings.HasPrefix(option, "--hide-from") {
			option = "--option=" + option
		}
		args = append(args, option)
	}
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		args = append(args, name)
	}
	if err := Main(args); err != nil {
		t.Fatal(err)
	}
	out, err := os.ReadFile("out.h")
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestListIsGivenWhereTheMacroCanBeReached(t *testing.T) {
	for name, c := range map[string]struct {
		source  string
		options []string
		want    bool
	}{
		"no mention":           {source: `#include "plain.h"`},
		"include cycle":        {source: `#include "loop.h"`},
		"same base elsewhere":  {source: `#include "other/archs.h"`},
		"prose":                {source: `// #include ANYTHING here`},
		"in the source":        {source: "int a[] = {" + macro + "};", want: true},
		"split over lines":     {source: "__CUDA_ARCH\\\r\n_LIST__", want: true},
		"through two headers":  {source: `#include "middle.h"`, want: true},
		"relative":             {source: `#include "../lib/./archs.h"`, want: true},
		"untidy":               {source: "\ufeff # /* caf\xe9 */ include<archs.h>\r\n", want: true},
		"include_next":         {source: "#include_next <archs.h>", want: true},
		"computed":             {source: "#include HEADER", want: true},
		"computed, untidy":     {source: "/* a */ # /* b */ include HEADER", want: true},
		"in a comment":         {source: "// #include <archs.h>", want: true},
		"digraph":              {source: "%:include <archs.h>", want: true},
		"comment over lines":   {source: "# /*\n*/ include /*\n*/ <archs.h>", want: true},
		"after the word":       {source: "/* include it */ #include <archs.h>", want: true},
		"old Mac line ends":    {source: "#include <plain.h>\r#include <archs.h>\r", want: true},
		"undeclared Thrust":    {source: "#include <thrust/sort.h>", want: true},
		"option":               {options: []string{"-DARCHS=" + macro}, want: true},
		"forced include":       {options: []string{"-include", "lib/archs.h"}, want: true},
		"forced include, nvcc": {options: []string{"--pre-include=plain.h,lib/archs.h"}, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{
				"k.cu":        c.source,
				"plain.h":     "int f();",
				"loop.h":      `#include "loop.h"`,
				"middle.h":    "#if 0\n#include <lib/archs.h>\n#endif",
				"lib/archs.h": "#define ARCHS " + macro,
			}
			two, three := write(t, "800,900", files, c.options...), write(t, "800,890,900", files, c.options...)
			if got := strings.Contains(two, "#define "+macro+" 800,900\n"); got != c.want {
				t.Errorf("defines the list: %v, want %v\n%s", got, c.want, two)
			}
			if changed := two != three; changed != c.want {
				t.Errorf("changes with the list: %v, want %v", changed, c.want)
			}
		})
	}
}

func TestTheToolkitCanDoWithoutTheList(t *testing.T) {
	for source, want := range map[string]string{
		"int f();":                                "#pragma GCC poison " + macro,
		"#include <thrust/sort.h>":                "#undef " + macro + "\n\n",
		"#include <cub/util.h>":                   "#undef " + macro + "\n\n",
		"#include <cub/util.h>\n#include <own.h>": "#define " + macro + " 800,900",
		"#include <cub/vendored.h>":               "#define " + macro + " 800,900",
	} {
		files := map[string]string{"k.cu": source, "cuda/cub/util.h": macro + "\n#include COMPUTED", "cuda2/own.h": macro, "third_party/cub/vendored.h": macro}
		if got := write(t, "800,900", files, "--hide-from=cuda"); !strings.Contains(got, want) || !strings.Contains(got, "#define THRUST_DISABLE_ABI_NAMESPACE") {
			t.Errorf("for %q, want %q in:\n%s", source, want, got)
		}
	}
}

func TestBadArgumentsAreRefused(t *testing.T) {
	for _, args := range []string{
		"--arch-list 800;x",
		"--arch-list 800 --source k.cu",
		"--arch-list 800 --source k.cu --id a;b --output out.h",
		"--arch-list 800 --source missing.cu --id k --output out.h",
	} {
		if Main(strings.Fields(args)) == nil {
			t.Errorf("%s: no error", args)
		}
	}
}
