package opencl

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/testtools"
)

func preprocess(t *testing.T, clang, dir, stdin string, arguments ...string) string {
	t.Helper()
	command := exec.Command(clang, append([]string{"--no-default-config", "-w", "-E", "-P", "-x", "c++"}, arguments...)...)
	command.Dir, command.Stdin = dir, strings.NewReader(stdin)
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, out, stdin)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

// agreesWithClang compares the tokens of the original files with those of the inlined text, under each run-time option.
func agreesWithClang(t *testing.T, clang string, files map[string]string, options, runTime []string) {
	text, err := inlineTree(t, files, options...)
	if err != nil {
		t.Fatal(err)
	}
	for _, option := range runTime {
		want := preprocess(t, clang, ".", "", slices.Concat(options, []string{option, "main.cl"})...)
		if got := preprocess(t, clang, t.TempDir(), text, option, "-"); got != want {
			t.Errorf("with %s:\n got %s\nwant %s\nfrom %q", option, got, want, files)
		}
	}
}

func TestInlineAgreesWithClang(t *testing.T) {
	clang := filepath.Join(testtools.LLVM(t), "bin/clang")
	const guarded = "/* a */\n#ifndef G\n#define G\ng __LINE__\n#endif // G\n"
	for name, c := range map[string]struct {
		files   map[string]string
		options []string
	}{
		"search order": {
			map[string]string{"main.cl": "#include \"d/a.h\"\n#include <b.h>\n#include \"c.h\"", "d/a.h": "#include \"b.h\"\n#include \"../c.h\"", "d/b.h": "near", "q/b.h": "quote", "i/b.h": "angle", "s/b.h": "system", "c.h": "c"},
			[]string{"-isystem", "s", "-iquoteq", "-I", "i"},
		},
		"text that is no include": {files: map[string]string{
			"main.cl": "/*\n#include \"a.h\"\n*/\n// \\\n#include \"a.h\"\n\"/*\" '\"' \"\\\\\"\n#include \"a.h\"\nR\"x(\n#include \"a.h\"\n)x\"", "a.h": "a"}},
		"odd spelling": {files: map[string]string{
			"main.cl": "\ufeff/* \xe9 */ # /**/ inc\\\r\nlude\"a.h\" /* \r\n */\r\n__LINE__\r%:include \"a.h\"\n__LINE__", "a.h": "\ufeffa // no newline \\"}},
		"__has_include": {
			map[string]string{"main.cl": "#if __has_include(\"absent.h\")\nno\n#elif __has_include (\"d/a.h\")&&__has_include(<a.h>)\nyes\n#endif\n#if defined(__has_include)\nknown\n#endif", "d/a.h": "a"},
			[]string{"-Id"},
		},
		"digit separator":        {files: map[string]string{"main.cl": "1'000 /*\n#include \"a.h\"\n*/ 1'0 /* ' */\n#include \"a.h\"", "a.h": "/**/ a"}},
		"word that ends in R":    {files: map[string]string{"main.cl": "STR\"(\"\n#include \"a.h\"\n\")\"", "a.h": "a"}},
		"splice in a raw string": {files: map[string]string{"main.cl": "R\"x()x\\\n\"\n#include \"a.h\"\n)x\"", "a.h": "a"}},
		"slashes in a path":      {map[string]string{"main.cl": "#include <d//a.h>", "d/a.h": "a"}, []string{"-I."}},
		"guard under a condition": {files: map[string]string{
			"main.cl": "#ifdef A\n#include \"g.h\"\n#else\n__LINE__\n#endif\n__LINE__\n#include \"g.h\"\n#include \"g.h\"", "g.h": guarded}},
		"guard undone": {files: map[string]string{"main.cl": "#include \"g.h\"\n#undef G\n#include \"g.h\"", "g.h": guarded}},
		"no guard":     {files: map[string]string{"main.cl": "#include \"g.h\"\n#include \"g.h\"", "g.h": "#ifndef G\n#define G\nfirst\n#else\nagain\n#endif"}},
		"unreached":    {files: map[string]string{"main.cl": "#if 0\n#include <absent.h>\ndon't\n#endif\nx"}},
		"macros": {
			map[string]string{"main.cl": "A B C F(1) S", "forced.h": "forced B"},
			[]string{"-DA=0", "-DB=1", "-D", "B=2", "-DC", "-UC", "-DF(x)=x+x", `-DS="a b"`, "-include", "forced.h"},
		},
	} {
		t.Run(name, func(t *testing.T) { agreesWithClang(t, clang, c.files, c.options, []string{"-DA", "-DZ"}) })
	}
}

func TestInlineRandomHeadersAgreeWithClang(t *testing.T) {
	clang := filepath.Join(testtools.LLVM(t), "bin/clang")
	const headers = 5
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		var body func(name string, depth int) string
		body = func(name string, depth int) (text string) {
			for range 3 {
				if depth < 2 && random.IntN(3) == 0 {
					text += fmt.Sprintf("#ifdef %c\n%s#else\n%s#endif\n", 'A'+random.IntN(2), body(name, depth+2), body(name, depth+1))
				} else if random.IntN(2) == 0 {
					text += fmt.Sprintf("#include \"h%d.h\"\n", random.IntN(headers))
				}
				text += name + " __LINE__\n"
			}
			return text
		}
		files := map[string]string{"main.cl": body("main", 0)}
		for i := range headers {
			name := fmt.Sprint("h", i)
			files[name+".h"] = "#pragma once\n" + body(name, 1)
			if i%2 == 0 {
				files[name+".h"] = fmt.Sprintf("#if !defined(H%d)\n#define H%[1]d\n%s#endif\n", i, body(name, 1))
			}
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { agreesWithClang(t, clang, files, nil, []string{"-DA", "-DB"}) })
	}
}
