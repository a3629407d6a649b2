package rules

import "testing"

func TestSmallVendorLibraries(t *testing.T) {
	w := workspace(t, "libraries")
	w.Must("test", "//libraries:cub_check", "//libraries:rocm_check", "//libraries:nvrtc_test", "//libraries:driver")
	contains(t, llvm(t, "llvm-readelf", "-d", w.Bin("libraries/nvrtc_test")), "[libnvrtc.so.12]")

	// A program asks for the machine's driver, and can never find the stub that it was linked against.
	contains(t, llvm(t, "llvm-readelf", "-d", w.Bin("libraries/driver")), "[libcuda.so.1]")
	lacks(t, w.Run("run", "--run_under=ldd", "//libraries:driver").Stdout, "offload_cuda")
}

func TestALibraryCanBePointedElsewhere(t *testing.T) {
	workspace(t, "libraries").Must("run", "--@rules_offload//rules/libs:cuda_driver=//libraries:own_driver", "//libraries:driver")
}
