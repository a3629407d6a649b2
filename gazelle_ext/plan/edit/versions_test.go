package edit_test

import (
	"testing"

	. "rules_offload/gazelle_ext/internal/plantest"
)

func TestARuleKeepsWhatAnotherCUDAReleaseNeeds(t *testing.T) {
	in := Of(Files{
		"MODULE.bazel": `use_extension("@rules_offload//rules:extensions.bzl", "offload").cuda(version = "13.0")`, "old.h": "", "f.cc": "int f() { return 1; }",
		"a.cu": "#if CUDA_VERSION >= 13000\n" + Include("<cufft.h>") + "#else\n" + Include("<cublas_v2.h>", "old.h") + "int f(); int g() { return f(); }\n#endif",
	})
	Check(t, Edit, changes, []Case{{
		"written for 12", in.Build("cc_library old old.h", "cc_library f f.cc", "cuda_library a a.cu deps=[':f',':old','@rules_offload//rules/libs:cublas']"),
		"a deps+:cufft",
	}})
}
