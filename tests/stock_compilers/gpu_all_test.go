//go:build all

package stockcompilers

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

var packInto = flag.String("pack", "", "a new folder, by its absolute path, in which TestPackForGPU leaves the programs")

// TestPackForGPU is also "make gpu-corpus".
func TestPackForGPU(t *testing.T) {
	const maxSize = 32 << 20 // so that it can be carried to a machine that is only borrowed
	dir := cmp.Or(*packInto, filepath.Join(t.TempDir(), "pack"))
	if err := os.Mkdir(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	w, list := bazeltest.Shared(t), builds(func(b build) bool { return b.compiler == nvcc })
	buildOurs(w, list, false)
	programs := t.TempDir()
	var names []string
	built := t.Run("build", func(t *testing.T) {
		for _, b := range list {
			names = append(names, b.name)
			t.Run(b.name, func(t *testing.T) {
				t.Parallel()
				for side, file := range map[string]string{"ours": ours(w, b), "stock": buildStock(t, testtools.CUDA(t), b, false)} {
					packed := filepath.Join(programs, side, b.name)
					writeProgram(t, packed, expect.File(t, file))
					bazeltest.Tool(t, "strip", packed)
				}
			})
		}
	})
	if !built {
		return
	}
	pack(t, dir, programs, names...)

	for _, name := range names {
		for _, side := range []string{"ours", "stock"} {
			// Each starts away from Bazel's folders, and gets as far as the driver.
			file := filepath.Join(programs, side, name)
			expect.Contains(t, bazeltest.Tool(t, "sh", "-c", `CUDA_VISIBLE_DEVICES= "$0" 2>&1; echo "status $?"`, file), "no GPU: ", "status 77")
		}
	}
	if size := len(expect.File(t, filepath.Join(dir, archive))); size > maxSize {
		t.Errorf("the programs take %d MiB, past the limit of %d", size>>20, maxSize>>20)
	}
	runScript(t, dir, 77, "this machine cannot run the corpus", "no GPU: ")
}
