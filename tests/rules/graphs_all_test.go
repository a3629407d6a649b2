//go:build all

package rules

import (
	"fmt"
	"testing"
)

func TestMoreRandomGraphs(t *testing.T) {
	for seed := uint64(2); seed <= 4; seed++ {
		for _, language := range languages {
			t.Run(fmt.Sprint(language, seed), func(t *testing.T) { testRandomGraph(t, seed, language) })
		}
	}
}
