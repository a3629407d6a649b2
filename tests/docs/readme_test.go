package docs

import (
	"path/filepath"
	"regexp"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

// Each block of the README but its shell commands starts with a file's name, and has a check here.
func TestReadme(t *testing.T) {
	checks := map[string]func(*testing.T, string){
		"MODULE.bazel": namesThisRelease,
		"BUILD.bazel":  buildsAndPassesItsCheck,
	}
	for _, b := range readPage(t, "README.md").blocks {
		if b.language == "sh" {
			continue
		}
		name, text := b.file()
		check := checks[name]
		if check == nil {
			t.Errorf("README.md:%d: no test covers this block: start it with a file's name in a comment, and add a check for that name", b.line)
			continue
		}
		delete(checks, name)
		t.Run(name, func(t *testing.T) { check(t, text) })
	}
	for name := range checks {
		t.Errorf("README.md no longer shows %s", name)
	}
}

// The block has a placeholder for the archive's URL, so it cannot be built. tests/module_setup builds from an archive.
func namesThisRelease(t *testing.T, text string) {
	module := bazeltest.Tool(t, "cat", filepath.Join(bazeltest.Checkout(), "MODULE.bazel"))
	version := regexp.MustCompile(`(?m)^module\([^)]*?\bversion = "(.*?)"`).FindStringSubmatch(module)
	if version == nil {
		t.Fatal("MODULE.bazel gives no version")
	}
	expect.Contains(t, text, `bazel_dep(name = "rules_offload", version = "`+version[1]+`")`, `strip_prefix = "rules_offload-`+version[1]+`"`)
}

func buildsAndPassesItsCheck(t *testing.T, text string) {
	w := bazeltest.Shared(t)
	w.Write("readme/BUILD.bazel", text)
	w.Write("readme/maths.h", "__device__ int square(int x);\n")
	w.Write("readme/maths.cu", `#include "maths.h"
__device__ int square(int x) { return x * x; }
`)
	w.Write("readme/app.cu", `#include "maths.h"
__global__ void answer(int* result) { *result = square(7); }
int main() { answer<<<1, 1>>>(nullptr); }
`)
	w.Must("test", "//readme:all")
	expect.Contains(t, bazeltest.Tool(t, filepath.Join(testtools.CUDA(t), "bin/cuobjdump"), "-res-usage", w.Bin("readme/app")), "arch = sm_80", "answer")
}
