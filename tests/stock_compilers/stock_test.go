// Package stockcompilers builds a corpus of programs twice, with the rules and with the vendors' own drivers, and compares
// what each hands to the GPU runtime.
package stockcompilers

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

func TestSampleAgreesWithStock(t *testing.T) {
	agreeWithStock(t, bazeltest.Shared(t), testtools.CUDA(t), builds(build.inSample))
}

// agreeWithStock needs a workspace whose CUDA toolkit is of the same version as that at cudaPrefix.
func agreeWithStock(t *testing.T, w *bazeltest.Workspace, cudaPrefix string, list []build) {
	buildOurs(w, list, true)
	for _, b := range list {
		t.Run(b.String(), func(t *testing.T) {
			t.Parallel()
			d := describer{b, t, cudaPrefix}
			want := d.program(buildStock(t, cudaPrefix, b, true))
			// Facts that the patterns missed in both builds would agree too.
			expect.Contains(t, strings.Join(want, "\n"), "registers the kernel", ": parameter: ", ": instruction ")
			if differences := compare(d.program(ours(w, b)), want); len(differences) > 0 {
				t.Errorf("%d of %d facts differ:\n%s", len(differences), len(want), strings.Join(differences[:min(len(differences), 40)], "\n"))
			}
		})
	}
}

func compare(ours, stock []string) []string {
	surplus := map[string]int{}
	for _, fact := range ours {
		surplus[fact]++
	}
	for _, fact := range stock {
		surplus[fact]--
	}
	var differences []string
	for _, fact := range slices.Sorted(maps.Keys(surplus)) {
		if n := surplus[fact]; n != 0 {
			differences = append(differences, fmt.Sprintf("only %-6s %s", map[bool]string{true: "ours", false: "stock"}[n > 0], fact))
		}
	}
	return differences
}
