package offload

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"rules_offload/gazelle_ext/scan"
	"rules_offload/internal/expect"
)

// mustRefuse checks that Gazelle fails with a message and changes nothing.
func (tr *testTree) mustRefuse(parts ...string) {
	tr.t.Helper()
	before := tr.buildFiles()
	output, status := tr.run()
	if status != 1 {
		tr.t.Errorf("exit status %d", status)
	}
	expect.Contains(tr.t, output, parts...)
	compare(tr.t, before, tr.buildFiles())
}

func TestDamagedFileWarnsAndLosesNothing(t *testing.T) {
	write := func(text string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(text), 0o666) }
	}
	for message, damage := range map[string]func(path string) error{
		": cannot be read: no such file":               func(path string) error { return os.Symlink("nowhere", path) },
		": cannot be read: it is not a regular file":   func(path string) error { return syscall.Mkfifo(path, 0o666) },
		": holds NUL bytes, so it is binary or UTF-16": write("\x7fELF\x00\x01"),
		":2: this comment never ends":                  write("\n/* and so on"),
		":1: this raw string never ends":               write(`R"x( )" `),
		":1: this conditional has no #endif":           write("#if 1\n"),
		": scopes nest more than 200 deep":             write(strings.Repeat("namespace a {", 1000)),
		": is larger than 16 MiB": func(path string) error {
			if err := write("")(path); err != nil {
				return err
			}
			return os.Truncate(path, scan.MaxFileSize+1)
		},
	} {
		t.Run(message, func(t *testing.T) {
			sound := newTree(t, callsAcross).write(onDevice)
			sound.update()
			want := sound.buildFiles()
			for name := range callsAcross {
				tr := newTree(t, callsAcross).write(onDevice).write(want).remove(name)
				expect.NoError(t, damage(tr.path(name)))
				output, _ := tr.run()
				expect.Contains(t, output, name+message)
				compare(t, want, tr.buildFiles())
			}
		})
	}
}

func TestBadDirectiveNamesItsLine(t *testing.T) {
	cases := [][2]string{
		{"offload_language *.cu fortran", `"fortran" is not one of cc, cuda, hip, `},
		{"offload_language cuda", `"cuda" is not GLOB LANGUAGE`},
		{"offload_language [a.cu cuda", `"[a.cu" is not a glob`},
		{"offload_language ../*.cu cuda", `"../*.cu" is not a glob of files in this folder or below`},
		{"offload_language *.cu cuda,opencl", `"opencl" is not one of cuda, hip, openmp, cpu`},
		{"offload_language *.cu cuda, hip", `"*.cu cuda, hip" has a blank after a comma`},
		{"offload_backends cuda sycl", `"sycl" is not one of cuda, hip, openmp, cpu`},
		{"offload_backend_define X", `"X" is not BACKEND NAME`},
		{"offload_backend_define cuda 1", `"1" is not NAME or NAME=VALUE`},
		{"offload_rdc true", `"true" is not one of auto, on, off`},
		{"offload_define 1=2", `"1=2" is not NAME or NAME=VALUE`},
		{"offload_assume", `"" is not NAME or NAME=VALUE`},
		{"offload_include_root absent", "p/absent is not a folder"},
		{"offload_include_root ../..", "give a folder of the workspace"},
		{"offload_unresolved maybe", `"maybe" is not one of ignore, warn, error`},
		{"offload_attach *.cu", `"*.cu" is not GLOB FILE`},
	}
	text, messages := "# gazelle:offload_rdc auto\n", []string{"No BUILD file was changed."}
	for i, c := range cases {
		text += "# gazelle:" + c[0] + "\nfilegroup(name = \"f" + fmt.Sprint(i) + "\")\n"
		messages = append(messages, fmt.Sprintf("p/BUILD.bazel:%d: gazelle:%s: %s", 2+2*i, strings.Fields(c[0])[0], c[1]))
	}
	newTree(t, callsAcross).write(files{"p/BUILD.bazel": text}).mustRefuse(messages...)
}

func TestUnresolvedIncludeCanFailAndItsCureWorks(t *testing.T) {
	const strict, cure = "# gazelle:offload_unresolved error\n", "# gazelle:offload_include_root shared/v1\n"
	tr := newTree(t, files{"BUILD.bazel": strict, "shared/v1/lib/a.h": "", "shared/v2/lib/a.h": "", "p/k.cu": "\n#include <lib/a.h>"})
	tr.mustRefuse("p/k.cu:2: nothing provides <lib/a.h>", "\t"+cure)
	tr.write(files{"BUILD.bazel": strict + cure}).update()
	expect.Contains(t, tr.rules("p")+tr.rules("shared/v1/lib"), `deps = ["//shared/v1/lib"]`, `includes = [".."]`)
}

func TestCyclesEnd(t *testing.T) {
	tr := newTree(t, files{
		"p/a.cuh":       "#include \"b.cuh\"\n#include \"a.cuh\"\n#define A B A\n#define B(x) A B(x)",
		"p/b.cuh":       `#include "a.cuh"`,
		"p/k.cu":        "#include \"a.cuh\"\n#include \"k.cu\"\n#if A\n#endif\nA(1) __global__ void k() {}",
		"q/q.cuh":       `#include "r/r.cuh"`,
		"r/r.cuh":       `#include "q/q.cuh"`,
		"r/BUILD.bazel": "",
	})
	expect.Contains(t, tr.update(), "//q and //r include one another")
	expect.Contains(t, tr.rules("p"), `hdrs = ["a.cuh", "b.cuh"]`, `srcs = ["k.cu"]`)
}

func TestOddNamesStayText(t *testing.T) {
	tr := newTree(t, files{"my dir/a \"b\" #c.cu": "", "my dir/größe.cu": "", "my dir/a:b.cu": "", "my dir/k.h": "", "p/m.cu": `#include "my dir/k.h"`})
	expect.Contains(t, tr.update(), `"my dir/a:b.cu" is left out`)
	expect.Contains(t, tr.rules("my dir")+tr.rules("p"), `name = "a__b___c", srcs = ["a \"b\" #c.cu"]`, `name = "gr__e"`, `deps = ["//my dir:k"]`)
}
