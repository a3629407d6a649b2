//go:build all

package hip_test

import (
	"debug/elf"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

// large returns a workspace whose output base, of up to 9 GB, goes when the test ends.
func large(t *testing.T) *bazeltest.Workspace {
	return bazeltest.Named(t, "rocm-libraries", "").Disposable().With("libraries")
}

func TestPinnedBLAS(t *testing.T) {
	w := large(t)
	answer(t, w, "hipblas", "miopen", "rocblas")
	for _, mode := range []string{"=false", "=true"} {
		findKernels(t, w, "hipblas", "loaded a code object from memory", lazily+mode)
	}
	lockTellsGPUs(t, w, "rocblas", "librocblas4")

	for _, mode := range []string{"=false", "=true"} {
		for _, name := range []string{"hipblas_with_solver", "hipsolver", "rocsolver"} {
			w.Must("run", lazily+mode, "//libraries:"+name)
		}
	}
	lockTellsGPUs(t, w, "rocsolver", "librocsolver0")
}

func TestOtherPinnedLibraries(t *testing.T) {
	w := large(t)
	answer(t, w, "hiprand", "hipsparse", "rocrand", "rocsparse")
	w.Must("test", "//libraries:noise_check")
	w.Must("run", "//libraries:hipblaslt")
	findKernels(t, w, "hipblaslt", "/lib/hipblaslt/library/")
	findKernels(t, w, "rocfft", "loaded a code object from memory")
	for name, pinned := range map[string]string{"hipblaslt": "libhipblaslt1", "rocfft": "librocfft0", "rocrand": "librocrand1", "rocsparse": "librocsparse1"} {
		lockTellsGPUs(t, w, name, pinned)
	}
}

var (
	// A family, such as gfx11-generic, does not match: the pinned runtime cannot load its code.
	inBundle   = regexp.MustCompile(`amdhsa--(gfx[0-9a-f]{3,4})`)
	inDataName = regexp.MustCompile(`TensileLibrary_lazy_(gfx[0-9a-f]+)\.dat`)
)

// lockTellsGPUs compares a lock entry's "archs" with the GPUs of the library's own code, and with those of its data files.
func lockTellsGPUs(t *testing.T, w *bazeltest.Workspace, name, pinned string) {
	t.Helper()
	type entry struct {
		Name  string
		Archs []string
	}
	var lock struct{ Packages []entry }
	text, err := os.ReadFile(bazeltest.Checkout() + "/rules/private/toolkits/locks/rocm-6.4.json")
	expect.NoError(t, err)
	expect.NoError(t, json.Unmarshal(text, &lock))
	want := slices.Sorted(slices.Values(lock.Packages[slices.IndexFunc(lock.Packages, func(e entry) bool { return e.Name == pinned })].Archs))

	folder := strings.TrimSpace(w.Must("info", "output_base").Stdout) + "/external/*offload_" + name + "/lib/"
	libraries, _ := filepath.Glob(folder + "lib" + name + ".so")
	if len(libraries) != 1 {
		t.Fatalf("%s holds %q", folder, libraries)
	}
	f, err := elf.Open(libraries[0])
	expect.NoError(t, err)
	defer f.Close()
	var header []byte
	if bundles := f.Section(".hip_fatbin"); bundles != nil {
		header, err = io.ReadAll(io.LimitReader(bundles.Open(), 4096))
		expect.NoError(t, err)
	}
	compared := false
	for pattern, text := range map[*regexp.Regexp]string{inBundle: string(header), inDataName: bazeltest.Tool(t, "find", "-L", filepath.Dir(libraries[0]), "-name", "*.dat")} {
		found := map[string]bool{}
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			found[match[1]] = true
		}
		if got := slices.Sorted(maps.Keys(found)); got != nil {
			if compared = true; !slices.Equal(got, want) {
				t.Errorf("%s has kernels for %q, and its lock entry says %q", name, got, want)
			}
		}
	}
	if !compared {
		t.Errorf("no kernels were found in %s", name)
	}
}
