package need_test

import (
	"testing"

	. "rules_offload/gazelle_ext/internal/plantest"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

func TestCodeIsReadForTheChosenCUDAReleases(t *testing.T) {
	under := func(code string, versions ...string) Input {
		module := ""
		for _, version := range versions {
			module += `use_extension("@rules_offload//rules:extensions.bzl", "offload").cuda(version = "` + version + "\")\n"
		}
		return Of(Files{
			"MODULE.bazel": module, "a.cu": code, "old.h": "", "new.h": "", "f.cc": "int f() { return 1; }",
			"version.h": "#define AT_LEAST(major) (__CUDACC_VER_MAJOR__ >= (major) + 0)\n#if AT_LEAST(13)\n#define NEW\n#endif",
		})
	}
	either := func(newer, older string) string {
		return "#if CUDA_VERSION >= 13000\n" + newer + "\n#else\n" + older + "\n#endif\n"
	}
	libraries, headers := either(Include("<cufft.h>"), Include("<cublas_v2.h>")), either(Include("new.h"), Include("old.h"))
	const usesH, definesH = "int h(); int g() { return h(); }", "int h() { return 1; }"
	Check(t, Need, needsOfA, []Case{
		{"an old release", under(libraries, "12.4"), "vendor cublas"},
		{"a new one", under(libraries, "13.0"), "vendor cufft"},
		{"both", under(libraries, "12.4", "13.0"), "vendor cublas; vendor cufft"},
		{"a header for another release", under(headers, "13.0"), "header new; header? old"},
		{"headers for both", under(headers, "12.4", "13.0"), "header old; header new"},
		{"a symbol for the second", under(either("int f(); int g() { return f(); }", ""), "12.4", "13.0"), "symbol f"},
		{"a symbol that it defines for the first", under(either("int f();", "int f() { return 0; }")+"int g() { return f(); }", "12.4", "13.0"), "symbol f"},
		{"a definition for each", under(usesH, "12.4", "13.0").With(Files{"x.cu": either(definesH, ""), "y.cu": either("", definesH)}), "symbol x; symbol y"},
		{"the definition for one", under(usesH, "12.4").With(Files{"x.cu": either(definesH, ""), "y.cu": either("", definesH)}), "symbol y"},
		{"an assumed release", under(libraries, "12.4").Set("", func(d *tree.Folder) { d.Settings.Assumed = []scan.Define{{Name: "CUDA_VERSION", Value: "13000"}} }), "vendor cufft"},
		{"an error for the first", under(either(Include("<cufft.h>"), "#error too old"), "12.4", "13.0"), "vendor cufft"},
		{"through a header's macros", under(Include("version.h")+IfDefined("NEW", Include("<cufft.h>")), "12.4", "13.0"), "header version; vendor cufft"},
	})
}
