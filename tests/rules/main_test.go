// Package rules tests the rules with the real Bazel and compilers, and judges the outputs with the vendors' tools.
package rules

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

var (
	withClang = bazeltest.Flag("cuda_compiler=clang")
	languages = []string{"cuda", "hip"}
)

func workspace(t *testing.T, packages ...string) *bazeltest.Workspace {
	return bazeltest.Shared(t).With("gpu").With(packages...)
}

// eachCompiler runs a test under each CUDA compiler. Its argument is the flag that chooses one.
func eachCompiler(t *testing.T, test func(t *testing.T, compiler string)) {
	for _, name := range []string{"nvcc", "clang"} {
		t.Run(name, func(t *testing.T) { test(t, bazeltest.Flag("cuda_compiler="+name)) })
	}
}

func cuobjdump(t *testing.T, args ...string) string {
	t.Helper()
	bin := filepath.Join(testtools.CUDA(t), "bin")
	return bazeltest.Tool(t, "env", append([]string{"NVDISASM_PATH=" + bin, filepath.Join(bin, "cuobjdump")}, args...)...)
}

func llvm(t *testing.T, tool string, args ...string) string {
	t.Helper()
	return bazeltest.Tool(t, filepath.Join(testtools.LLVM(t), "bin", tool), args...)
}

var (
	cubinName      = regexp.MustCompile(`\.(sm_\w+)\.cubin$`)
	codeObjectName = regexp.MustCompile(`amdhsa--(gfx.*)$`)
)

// extract has the vendors' tools write out the machine code in a program, fatbin or bundle, and lists it by architecture.
func extract(t *testing.T, file string) map[string][]string {
	t.Helper()
	dir, content := t.TempDir(), expect.File(t, file)
	copied := filepath.Join(dir, "copy")
	if err := os.WriteFile(copied, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	switch {
	case strings.HasSuffix(file, ".hsaco"):
		for _, id := range strings.Fields(llvm(t, "clang-offload-bundler", "-type=o", "-list", "-input="+copied)) {
			llvm(t, "clang-offload-bundler", "-type=o", "-unbundle", "-input="+copied, "-targets="+id, "-output="+copied+id)
		}
	case strings.Contains(content, ".hip_fatbin\x00"):
		llvm(t, "llvm-objdump", "--offloading", copied)
	default:
		bazeltest.Tool(t, "env", "-C", dir, filepath.Join(testtools.CUDA(t), "bin/cuobjdump"), "-xelf", "all", copied)
	}
	images := map[string][]string{}
	files, _ := filepath.Glob(dir + "/*")
	for _, file := range files {
		for _, name := range []*regexp.Regexp{cubinName, codeObjectName} {
			if m := name.FindStringSubmatch(file); m != nil {
				images[m[1]] = append(images[m[1]], file)
			}
		}
	}
	return images
}

// symbols returns, for each architecture in a file, the demangled symbols that its images define.
func symbols(t *testing.T, file string) map[string]string {
	t.Helper()
	found := map[string]string{}
	for arch, images := range extract(t, file) {
		found[arch] = llvm(t, "llvm-nm", append([]string{"--demangle", "--defined-only"}, images...)...)
	}
	return found
}

// holds checks that a file has images for exactly these architectures, and each name in each.
func holds(t *testing.T, file, archs string, names ...string) {
	t.Helper()
	found := symbols(t, file)
	if got := strings.Join(slices.Sorted(maps.Keys(found)), ","); got != archs {
		t.Errorf("%s has images for %s, want %s", filepath.Base(file), got, archs)
	}
	for _, defined := range found {
		expect.Contains(t, defined, names...)
	}
}

// defaultArch is what the shared workspace builds each language for.
var defaultArch = map[string]string{"cuda": "sm_80", "hip": "gfx90a"}
