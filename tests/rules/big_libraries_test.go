package rules

import (
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestGeneratedSources(t *testing.T) {
	w := workspace(t, "generated")
	w.Must("test", "//generated:all")
	for _, language := range languages {
		holds(t, w.Bin("generated/"+language), defaultArch[language], "made_1", "made_2", "fill<Pair<int, float>, 1>", "fill<Pair<int, float>, 2>")
	}
	expect.Contains(t, w.MustFail("build", "//generated:too_few"), "//generated:too_few", "Set srcs_per_folder = 2")
	expect.Contains(t, w.MustFail("build", "//generated:misspelt"), "has the variables [SIZE TYPE], but the parameters are [SIZE TPYE]")
}

func TestALibraryAsksForASpecificForm(t *testing.T) {
	w := workspace(t, "specific")
	w.Must("test", bazeltest.Flag("archs=8.0;90-real"), "//specific:all")
	holds(t, w.Bin("specific/beside_whole"), "sm_80,sm_90,sm_90a")
	expect.Contains(t, symbols(t, w.Bin("specific/beside_whole"))["sm_90a"], "wgmma_kernel")

	// One link holds the library's code and the generic code.
	holds(t, w.Bin("specific/beside_rdc"), "sm_80,sm_90a", "generic_kernel")
	expect.Contains(t, symbols(t, w.Bin("specific/beside_rdc"))["sm_90a"], "wgmma_kernel")
}
