package hip_test

import (
	"testing"

	"rules_offload/tests/bazeltest"
)

// twoGPUs has one that the libraries' only_archs keep, and one that they leave out.
var twoGPUs = bazeltest.Flag("archs=gfx90a,gfx1100")

func TestComgrFindsEachArchitecture(t *testing.T) {
	w, c := bazeltest.Shared(t).With("bare", "program"), newComgr(t)
	for _, compress := range []string{"none", "size"} {
		w.Must("build", twoGPUs, bazeltest.Flag("compress="+compress), "//program:whole", "//program:rdc")
		whole, rdc := w.Bin("program/whole"), w.Bin("program/rdc")
		c.expect(t, whole, "gfx90a:sramecc+:xnack-", "gfx90a common", "gfx90a narrowed")
		c.expect(t, whole, "gfx1100", "gfx1100 common", "none")
		c.expect(t, rdc, "gfx90a:sramecc+:xnack-", "gfx90a common narrowed")
		c.expect(t, rdc, "gfx1100", "gfx1100 common")
		c.expect(t, rdc, "gfx1101", "none")
	}
}
