//go:build all

package rules

import (
	"strings"
	"testing"
)

func TestLargeVendorLibraries(t *testing.T) {
	w := workspace(t, "libraries")
	w.Must("test", "-k", "--build_tests_only", "--test_tag_filters=large_download", "//libraries:all")
	w.Must("test", "//libraries:nvrtc_static_test")
	for _, name := range []string{"cublas", "cufft", "curand", "cusolver", "cusparse", "nvjitlink", "nvrtc"} {
		lacks(t, strings.ToLower(llvm(t, "llvm-readelf", "-d", w.Bin("libraries/"+name+"_static_test"))), "lib"+name+".so")
	}
}
