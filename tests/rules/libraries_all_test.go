//go:build all

package rules

import (
	"encoding/json"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestLargeLibrariesAnswer(t *testing.T) {
	answer(t, workspace(t, "libraries"), []string{"cudnn", "cusolver", "cutensor", "nccl", "npp"})
}

func TestLibrariesOfCUDA13(t *testing.T) {
	w := bazeltest.Named(t, "libraries13", `offload.cuda(version = "13.2")`).Disposable().With("libraries")
	answer(t, w, []string{"cudnn", "cufile", "cutensor", "nccl", "npp", "nvjpeg"})

	// This CUPTI overflows its stack at any call on a machine with no driver, however it is linked.
	w.Must("build", "//libraries:cupti_status", "//libraries:nvml_status")
}

func TestNVSHMEM(t *testing.T) {
	w := bazeltest.Named(t, "nvshmem", `offload.cuda(lock = "//nvshmem:lock.json")`).Disposable().With("nvshmem")
	var packages []json.RawMessage
	for _, path := range []string{bazeltest.Checkout() + "/rules/private/toolkits/locks/cuda-12.9.json", w.Path("nvshmem/packages.json")} {
		var lock struct{ Packages []json.RawMessage }
		if err := json.Unmarshal([]byte(expect.File(t, path)), &lock); err != nil {
			t.Fatal(err)
		}
		packages = append(packages, lock.Packages...)
	}
	lock, err := json.Marshal(map[string]any{"format": 1, "packages": packages})
	if err != nil {
		t.Fatal(err)
	}
	w.Write("nvshmem/lock.json", string(lock))

	// The archive has no image for sm_86, whose link takes the one for sm_80.
	w.Must("test", bazeltest.Flag("archs=sm_80,sm_86,sm_90"), "//nvshmem:all")
	holds(t, w.Bin("nvshmem/ring"), "sm_80,sm_86,sm_90", "ring(int*)", "nvshmemi_transfer_rma_p<int>", "nvshmemi_device_state_d")
	expect.Contains(t, bazeltest.Tool(t, w.Bin("nvshmem/ring")), "NVSHMEM v3.5")
	expect.Contains(t, w.MustFail("build", bazeltest.Flag("archs=sm_61"), "//nvshmem:ring"), "libnvshmem_device.a", "sm_61")
}

func TestLargeVendorLibraries(t *testing.T) {
	w := workspace(t, "libraries")
	w.Must("test", "-k", "--build_tests_only", "--test_tag_filters=large_download", "//libraries:all")
	w.Must("test", "//libraries:nvrtc_static_test")
	for _, name := range []string{"cublas", "cufft", "curand", "cusolver", "cusparse", "nvjitlink", "nvrtc"} {
		expect.Lacks(t, strings.ToLower(llvm(t, "llvm-readelf", "-d", w.Bin("libraries/"+name+"_static_test"))), "lib"+name+".so")
	}
}
