package focus_test

import (
	"fmt"
	"testing"

	. "rules_offload/gazelle_ext/internal/plantest"
	"rules_offload/gazelle_ext/plan/focus"
)

// filler returns n headers in a folder.
func filler(dir string, n int, text string) Files {
	files := Files{}
	for i := range n {
		files[fmt.Sprintf("%s/f%d.h", dir, i)] = text
	}
	return files
}

func TestScopeOfOneFolder(t *testing.T) {
	const all = "cuda_library all_of_it srcs=glob(['*.cu']) hdrs=glob(['*.h'])"
	small := Of(Files{"own/BUILD": Rules(all), "own/a.cu": "", "own/a.h": "", "far/BUILD": Rules(all)})
	large := small.With(filler("far", focus.MinFiles, ""))
	const hostF, deviceF, usesF = "int f() { return 1; }", "__device__ int f() { return 1; }", "int f(); int g() { return f(); }"
	Check(t, Sources, func(r *Run) (all []string) {
		scope := focus.On(r.Reader, func(dir string) bool { return dir == "own" })
		if len(scope.Folders) == len(r.Reader.Tree.Folders) {
			return []string{"whole"}
		}
		for _, d := range scope.Folders {
			all = append(all, d.Path)
		}
		for _, f := range scope.Consulted {
			all = append(all, f.Path)
		}
		return all
	}, []Case{
		{"nothing bears on it", large.With(Files{"far/b.cu": usesF}), "own"},
		{"a whole region", large.With(Files{"own/sub/x.h": "", "own/pkg/BUILD": ""}), "own; own/sub"},
		{"what includes its files", large.With(Files{"far/b.cu": Include("own/a.h")}), "own; far/b.cu"},
		{"however that is spelt", large.With(Files{"far/b.cu": "#include_next /**/ \\\n\"own/a.h\""}), "own; far/b.cu"},
		{"not what includes a namesake", large.With(Files{"far/a.h": "", "far/b.cu": Include("a.h"), "far/c.cu": Include("far/a.h")}), "own"},
		{"not a listed header that it includes", large.With(Files{"own/a.cu": Include("far/f0.h")}), "own"},
		{"what may define its needs", large.With(Files{"own/a.cu": usesF, "far/b.cu": hostF, "far/c.cu": "int ff();"}), "own; far/b.cu"},
		{"only in the same scope", large.With(Files{"own/a.cu": "namespace n {" + usesF + "}", "far/b.cu": hostF, "far/c.cu": "int n::f() {}"}), "own; far/c.cu"},
		{"what may use its device code", large.With(Files{"own/a.cu": deviceF, "far/b.h": usesF, "far/b.cu": Include("b.h")}), "own; far/b.cu; far/b.h"},
		{"not what uses the host code of a rule", large.With(Files{"own/a.cu": hostF, "far/b.cu": usesF}), "own"},
		{"what loads its image", large.With(Files{"far/b.cu": `auto p = "a.fatbin";`}), "own; far/b.cu"},
		{"a source whose image it loads", large.With(Files{"own/a.cu": `auto p = "b64.ptx";`, "far/b.cu": ""}), "own; far/b.cu"},

		{"a small tree", small, "whole"},
		{"a large folder", large.With(filler("own", focus.MinFiles/2, "")), "whole"},
		{"too much to consult", large.With(filler("far", focus.MinFiles/2, Include("own/a.h"))), "whole"},
		{"another folder uses a source with no rule", large.With(Files{"own/new.cc": hostF, "far/b.cu": usesF}), "whole"},
		{"another folder needs an include folder of it", large.With(Files{"far/b.cu": Include("<own/a.h>")}), "whole"},
		{"a consulted file with no rule", large.With(Files{"far/new.cc": Include("own/a.h")}), "whole"},
		{"an included file with no rule", large.With(Files{"own/a.cu": Include("far/new.hpp"), "far/new.hpp": ""}), "whole"},
	})
}
