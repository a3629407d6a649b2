package rulescuda

import (
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"
)

var renamedFeatures = map[string]string{
	"nvcc_extended_lambda":   "cuda_extended_lambda",
	"nvcc_relaxed_constexpr": "cuda_relaxed_constexpr",
	"cuda_device_debug":      "offload_device_debug",
}

// The one feature whose counterpart is an option of nvcc.
const (
	anyCompilerFeature = "nvcc_allow_unsupported_compiler"
	anyCompilerOption  = "-allow-unsupported-compiler"
)

// idleFeatures gives, for each other feature that a user may have set, what to do without it.
var idleFeatures = map[string]string{
	anyCompilerFeature:       "give " + anyCompilerOption + " in nvcc_copts",
	"arch_native":            "list the GPUs in the archs flag",
	"arch_all":               "list the GPUs in the archs flag",
	"arch_all_major":         "list the GPUs in the archs flag",
	"cuda_host_use_copts":    "--copt always reaches CUDA",
	"cuda_host_use_cxxopts":  "--cxxopt always reaches CUDA",
	"cuda_host_use_linkopts": "--linkopt reaches the host link alone",
	"nvcc_fixed_random_seed": "builds are reproducible without it",
}

// renameFeature translates a feature, which a "-" may turn off. It returns any other text as it is.
func renameFeature(text string) string {
	name := strings.TrimPrefix(text, "-")
	if renamed := renamedFeatures[name]; renamed != "" {
		return strings.TrimSuffix(text, name) + renamed
	}
	return text
}

// featureSorter sorts the features of a CUDA rule.
var featureSorter = &sorter{home: "features", sort: func(_ *rewriter, list []bzl.Expr, _ compiler) sorted {
	out := sorted{}
	for _, x := range list {
		if textOf(x) == anyCompilerFeature {
			out.add("nvcc_copts", respell(x, anyCompilerOption))
		} else {
			out.add("features", x)
		}
	}
	return out
}}

// reportFeatures names the features that are left and do nothing.
func (r *rewriter) reportFeatures() {
	bzl.Walk(r.file, func(x bzl.Expr, stack []bzl.Expr) {
		if cure := idleFeatures[textOf(x)]; cure != "" && is[*bzl.ListExpr](stack[len(stack)-1]) {
			r.warn(x, "the feature %s does nothing here: %s.", textOf(x), cure)
		}
	})
}
