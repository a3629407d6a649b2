//go:build all

package hip_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"rules_offload/tests/bazeltest"
)

func TestComgrTellsFeaturesApartInEveryKindOfFile(t *testing.T) {
	w, c := bazeltest.Shared(t).With("bare", "program"), newComgr(t)
	images := map[string]string{
		"gfx906:sramecc+:xnack-": "gfx906:sramecc+",
		"gfx906:sramecc-:xnack+": "gfx906:sramecc-",
		"gfx90a:sramecc+:xnack+": "gfx90a:xnack+",
		"gfx90a:sramecc+:xnack-": "gfx90a:xnack-",
		"gfx942:sramecc+:xnack-": "gfx942:sramecc+:xnack-",
	}
	archs := bazeltest.Flag("archs=" + strings.Join(slices.Sorted(maps.Values(images)), ","))
	for _, compress := range []string{"none", "speed", "size"} {
		w.Must("build", archs, bazeltest.Flag("compress="+compress),
			"//program:whole", "//program:rdc", "//program:whole_shared", "//program:rdc_shared", "//program:image")
		for gpu, image := range images {
			c.expect(t, w.Bin("program/image.hsaco"), gpu, image+" common")
			for _, file := range []string{"whole", "libwhole_shared.so"} {
				c.expect(t, w.Bin("program/"+file), gpu, image+" common", image+" narrowed")
			}
			for _, file := range []string{"rdc", "librdc_shared.so"} {
				c.expect(t, w.Bin("program/"+file), gpu, image+" common narrowed")
			}
		}
		c.expect(t, w.Bin("program/rdc"), "gfx942:sramecc+:xnack+", "none")
	}
}

// The runtime shows comgr only a bundle's first page, which must so hold the whole index.
func TestComgrFindsEveryProcessorThatIsLetThrough(t *testing.T) {
	w, c := bazeltest.Shared(t).With("bare", "program"), newComgr(t)
	processors := slices.DeleteFunc(compilersProcessors(t), refusedByPinned(t))
	for _, compress := range []string{"none", "size"} {
		w.Must("build", bazeltest.Flag("archs="+strings.Join(processors, ",")), bazeltest.Flag("compress="+compress), "//program:image")
		for _, processor := range processors {
			c.expect(t, w.Bin("program/image.hsaco"), processor, processor+" common")
		}
	}
}
