package openmp_test

import (
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestMissingDeclareTarget(t *testing.T) {
	out := bazeltest.Shared(t).With("faults").MustFail("build", "-k", "//faults:undeclared")
	for _, arch := range []string{"cpu", "sm_80", "gfx90a"} {
		expect.Contains(t, out, "undefined device symbol Callee for "+arch+"\n"+
			"  needed by   //faults:undeclared (faults/caller.c)\n"+
			`  Put its definition between "#pragma omp declare target"`)
	}
}

func TestFaultsOfLinks(t *testing.T) {
	out := bazeltest.Shared(t).With("faults").MustFail("build", "-k", "//faults:too_narrow", "//faults:twice", "//faults:unlinked")
	for _, arch := range []string{"sm_80", "gfx90a"} {
		expect.Contains(t, out, "//faults:cpu_only (faults/callee.c), but only for cpu\n  Widen only_archs of //faults:cpu_only to "+arch)
	}
	for _, arch := range []string{"cpu", "sm_80", "gfx90a"} {
		expect.Contains(t, out, "duplicate device symbol Callee for "+arch+"\n  defined in  //faults:")
	}
	expect.Contains(t, out, "offload_rdc_library_needs_device_link_or_offload_binary")
}

func TestFaultsOfSources(t *testing.T) {
	out := bazeltest.Shared(t).With("faults").MustFail("test", "-k", "//faults:syntax", "//faults:check")
	expect.Contains(t, out,
		"\nfaults/syntax.c:2:29: error: use of undeclared identifier 'nothing'",
		"_Guarded_l6 is registered by the host, but missing from gfx90a")
}

func TestSkippedWithoutAnArchitecture(t *testing.T) {
	out := bazeltest.Shared(t).With("program").MustFail("build", bazeltest.Flag("archs=compute_90,spirv64"), "//program")
	expect.Contains(t, out, "is incompatible")
}
