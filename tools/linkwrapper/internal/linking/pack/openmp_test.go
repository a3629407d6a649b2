package pack

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
)

func TestOpenMPImagesGoMostSpecificFirst(t *testing.T) {
	var want []gpu.Arch
	for name := range strings.FieldsSeq(`
		gfx90a:sramecc+:xnack- gfx90a:xnack+ gfx1100 gfx90a
		sm_120 sm_103 sm_100a sm_100f sm_100 sm_90a sm_90 sm_89 sm_86:compute_80 sm_80 sm_75
		gfx9-generic:xnack- gfx11-generic gfx9-generic
		cpu`) {
		parsed, err := gpu.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		want = append(want, parsed)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		got := slices.Clone(want)
		random.Shuffle(len(got), func(a, b int) { got[a], got[b] = got[b], got[a] })
		if slices.SortFunc(got, mostSpecificFirst); !slices.Equal(got, want) {
			t.Fatalf("got  %v\nwant %v", got, want)
		}
	}
}
