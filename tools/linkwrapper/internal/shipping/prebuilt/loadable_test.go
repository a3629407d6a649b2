package prebuilt

import (
	"fmt"
	"path"
	"strings"
	"testing"
)

func TestCheckLoadable(t *testing.T) {
	library := func(file, runPath string, shares bool, needs ...string) Library {
		return Library{Path: file, Name: path.Base(file), RunPaths: []string{runPath}, SharesRunPaths: shares, Needs: needs}
	}
	lower := []Library{library("lib/b.so", "", true, "c.so", "libc.so.6"), library("lib/c.so", "", true)}
	for name, c := range map[string]struct {
		linked Library
		want   string
	}{
		"RPATH serves a companion's needs": {library("lib/a.so", "${ORIGIN}/../lib", true, "b.so"), "<nil>"},
		"RUNPATH does not":                 {library("lib/a.so", "$ORIGIN", false, "b.so"), "lib/b.so needs c.so"},
		"unless the first needs them too":  {library("lib/a.so", "$ORIGIN", false, "b.so", "c.so"), "<nil>"},
		"a run path that does not move":    {library("lib/a.so", "/opt/lib", true, "b.so"), "lib/a.so needs b.so"},
		"companions that are only opened":  {library("lib/a.so", "", true), "<nil>"},
	} {
		if got := fmt.Sprint(CheckLoadable([]Library{c.linked}, lower)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: %s", name, got)
		}
	}
}
