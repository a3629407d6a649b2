package tests

import (
	"os"
	"testing"
)

// The archives in testdata/released are format version 1, as commit 508ff44 wrote them from filter.cu and weight.cu.
func TestReleasedDeviceArchivesStillLink(t *testing.T) {
	w := newWork(t)
	if err := os.CopyFS(w.dir, os.DirFS("testdata/released")); err != nil {
		t.Fatal(err)
	}
	w.prints("nv sm_80 sm_80.a --why", "//image:filters (weight.cu)")
	w.hasCubin("80", filter)
	w.prints("amd gfx90a gfx90a.a --why", "//image:filters (weight.cu)")
	w.hasCodeObject("gfx90a", filter)
}
