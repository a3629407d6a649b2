//go:build all

package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"rules_offload/internal/expect"
)

// compilers returns the resident megabytes of each clang that works below a folder, by its process ID.
func compilers(folder string) map[int]int {
	found := map[int]int{}
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		dir, _ := os.Readlink(process + "/cwd")
		name, _ := os.ReadFile(process + "/comm")
		usage, _ := os.ReadFile(process + "/statm")
		var size, pages int
		if _, err := fmt.Sscan(string(usage), &size, &pages); err == nil && strings.HasPrefix(dir, folder+"/") && strings.HasPrefix(string(name), "clang") {
			id, _ := strconv.Atoi(filepath.Base(process))
			found[id] = pages * os.Getpagesize() >> 20
		}
	}
	return found
}

// underCap kills the largest of a build's compilers whenever they pass a cap together, as the kernel does in a
// container, which only root could make. It returns the most that they took.
func underCap(outputBase string, megabytes int, build func()) (peak int) {
	done := make(chan struct{})
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		for {
			total, largest, sizes := 0, 0, compilers(outputBase)
			for id, size := range sizes {
				if total += size; size > sizes[largest] {
					largest = id
				}
			}
			if peak = max(peak, total); total > megabytes {
				syscall.Kill(largest, syscall.SIGKILL)
			}
			select {
			case <-done:
				return
			case <-time.After(20 * time.Millisecond):
			}
		}
	}()
	defer func() { close(done); <-watched }()
	build()
	return
}

func TestHeavyLibraryFitsInMemory(t *testing.T) {
	const limit = 1600
	w := workspace(t, "heavy")
	outputBase := strings.TrimSpace(w.Must("info", "output_base").Stdout)
	w.Write("heavy/fresh.h", fmt.Sprintf("// %d\n", time.Now().UnixNano()))
	build := []string{"build", "--jobs=4", "--local_resources=cpu=4", fmt.Sprintf("--local_resources=memory=%d", limit)}

	var output string
	unmarked := underCap(outputBase, limit, func() { output = w.MustFail(append(build, "//heavy:unmarked")...) })
	expect.Contains(t, output, "Killed")
	marked := underCap(outputBase, limit, func() { w.Must(append(build, "//heavy:marked")...) })
	t.Logf("under a cap of %d MB, the compilers reached %d MB without compile_memory_gb, and %d MB with it", limit, unmarked, marked)
}

func TestRemoteWorkersAreChosenForCompiles(t *testing.T) {
	plan := workspace(t, "heavy").Must("aquery", `mnemonic("OffloadDevice", deps(//heavy:program))`).Stdout
	expect.Contains(t, plan, "Pool: large")
	expect.Lacks(t, plan, "with_gpu")
}
