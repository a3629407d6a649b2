package rules

import (
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestCheckFailsWhenTheHalvesDisagree(t *testing.T) {
	w := workspace(t, "faults")
	for _, language := range languages {
		target := "//faults:" + language
		w.Must("build", target+"_halves_check", target+"_unregistered_check")
		expect.Contains(t, w.MustFail("test", target+"_halves_check"), target+"_halves", "sized_kernel<2>()", defaultArch[language])
		expect.Contains(t, w.MustFail("test", target+"_unregistered_check"), "forgotten_kernel()", "never registers")
		w.Must("test", target+"_allowed_check")
	}
}

func TestDeviceSymbolErrorsNameTheLabelAndTheCure(t *testing.T) {
	w := workspace(t, "faults")
	const symbol = "blur::weight(int)"
	for _, language := range languages {
		p := "//faults:" + language + "_"
		expect.Contains(t, w.MustFail("build", p+"duplicate"), "duplicate device symbol "+symbol, p+"callee", p+"second_callee")
		expect.Contains(t, w.MustFail("build", p+"whole_caller"), symbol, p+"whole_caller", "rdc = True")
	}
	expect.Contains(t, w.MustFail("build", "//faults:extern_variable"), "elsewhere", "20044")

	out := w.MustFail("build", "-k", bazeltest.Flag("archs=sm_80,sm_90,gfx90a,gfx1100"), "//faults:cuda_narrowed", "//faults:hip_narrowed")
	expect.Contains(t, out, symbol+" for sm_90", "//faults:cuda_narrow_callee", "only for sm_80")
	expect.Contains(t, out, symbol+" for gfx1100", "//faults:hip_narrow_callee", "only for gfx90a")
}

func TestAMissingRDCNamesBothLabelsAndTheCommand(t *testing.T) {
	for _, c := range []struct{ language, compiler string }{{"cuda", "nvcc"}, {"cuda", "clang"}, {"hip", "nvcc"}} {
		w, p := workspace(t, "faults"), "//faults:"+c.language+"_"
		for _, fault := range []struct{ target, caller, callee, lacking string }{
			{"undefined", "caller", "whole_callee", p + "whole_callee"},
			{"caller_lacks", "caller_lacks", "callee", p + "caller_lacks"},
			{"both_lack", "both_lack", "whole_callee", p + "both_lack " + p + "whole_callee"},
			{"one_library", "one_library", "one_library", p + "one_library"},
		} {
			out := w.MustFail("build", bazeltest.Flag("cuda_compiler="+c.compiler), p+fault.target)
			expect.Contains(t, out, "undefined device symbol blur::weight(int)", "needed by   "+p+fault.caller+" (faults/caller.cu)",
				"defined in  "+p+fault.callee+" (faults/callee.cu)", "buildozer 'set rdc True' "+fault.lacking+"\n")
			expect.Lacks(t, out, "bystander")
		}
	}
}

func TestAProgramHasExactlyOneDeviceLink(t *testing.T) {
	w := workspace(t, "diamond")
	for _, language := range languages {
		p := "//diamond:" + language + "_"
		expect.Contains(t, w.MustFail("build", p+"unlinked"), "offload_rdc_library_needs_device_link_or_offload_binary")
		expect.Contains(t, w.MustFail("build", p+"plain_over_two_links"), "offload_library_is_in_two_device_links_use_one_over_both__diamond_"+language+"_")
	}
}

func TestTheCompilerJudgesANewGPU(t *testing.T) {
	w := workspace(t, "faults")
	args := []string{"build", "-k", bazeltest.Flag("archs=sm_990,gfx9900"), "//faults:cuda_callee", "//faults:hip_callee"}
	expect.Contains(t, w.MustFail(args...), "Unsupported gpu architecture 'compute_990'", "gfx9900")
}
