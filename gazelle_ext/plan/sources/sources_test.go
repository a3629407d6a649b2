package sources_test

import (
	"strings"
	"testing"

	"github.com/bazelbuild/bazel-gazelle/label"

	. "rules_offload/gazelle_ext/internal/plantest"
	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// includes returns a workspace of some empty files, and app/a.cc with one include.
func includes(name string, others ...string) Input {
	files := Files{"app/a.cc": Include(name)}
	for _, other := range others {
		files[other] = ""
	}
	return Of(files)
}

func TestWhatAnIncludeFinds(t *testing.T) {
	override := func(d *tree.Folder) {
		d.Settings.Override = func(string) (label.Label, bool) { return label.New("z", "", "z"), true }
	}
	Check(t, Sources, func(r *Run) []string {
		inc := r.Reader.Includes(r.Reader.Tree.File("app/a.cc"))[0]
		return []string{strings.TrimSpace(inc.Header() + inc.Proto + Flags(map[string]bool{
			"certain": inc.Certain, "in:" + inc.Root: inc.Rooted, "rivalled": inc.Rival != nil, "unscanned": inc.Unscanned != "",
			"vendor": inc.Libraries != nil, "named": inc.Override != label.NoLabel, "unresolved": inc.IsUnresolved(),
		}))}
	}, []Case{
		{"own folder before the root", includes("x.h", "app/x.h", "x.h"), "app/x.h certain"},
		{"from the root", includes("lib/x.h", "lib/x.h"), "lib/x.h certain"},
		{"from the root in brackets", includes("<lib/x.h>", "lib/x.h"), "lib/x.h in:"},
		{"folder named include", includes("x.h", "lib/include/x.h"), "lib/include/x.h in:lib/include"},
		{"the nearest such folder", includes("x.h", "a/include/x.h", "app/include/x.h"), "app/include/x.h in:app/include"},
		{"two as near", includes("x.h", "b/include/x.h", "c/include/x.h"), "b/include/x.h in:b/include rivalled"},
		{"the one that its rule depends on", includes("x.h", "b/include/x.h", "c/include/x.h").Build("cc_binary a app/a.cc :c", "cc_library c c/include/x.h"), "c/include/x.h in:c/include"},
		{"the one folder that has it", includes("g/x.h", "src/g/x.h"), "src/g/x.h in:src"},
		{"either of two folders", includes("x.h", "b/x.h", "c/x.h"), "unresolved"},
		{"of two, the one that another include needs", includes("x.h", "b/x.h", "c/x.h", "c/y.h").With(Files{"d.cc": Include("y.h")}), "c/x.h in:c"},
		{"a folder that would hide a system header", includes("x.h", "lib/x.h", "lib/time.h"), "unresolved"},
		{"or a vendor's", includes("x.h", "lib/x.h", "lib/cuda.h"), "unresolved"},
		{"a header that would include itself", includes("<x.h>").With(Files{"compat/x.h": Include("<x.h>")}), "unresolved"},
		{"or one beside it", includes("y.h", "compat/y.h").With(Files{"compat/x.h": Include("<x.h>")}), "unresolved"},
		{"a namesake of what a template makes", includes("x.h", "demo/x.h", "cmake/x.h.in"), "unresolved"},
		{"a rule with nothing out of sight", includes("x.h", "lib/x.h").Build("cc_binary a app/a.cc"), "lib/x.h in:lib"},
		{"a rule that may get it from elsewhere", includes("x.h", "lib/x.h").Build("cc_binary a app/a.cc @z"), "unresolved"},
		{"or from the system", includes("<x.h>", "lib/x.h").Build("cc_binary a app/a.cc"), "unresolved"},
		{"declared root", includes("x.h", "lib/x.h").Set("", func(d *tree.Folder) { d.IncludeRoots = []string{"lib"} }), "lib/x.h in:lib"},
		{"includes of a rule", includes("x.h", "lib/x.h").Build("cc_library x lib/x.h includes=['lib']"), "lib/x.h in:lib"},
		{"-I of its rule", includes("x.h", "lib/x.h").Build("cc_binary a app/a.cc copts=['-Ilib']"), "lib/x.h in:lib"},
		{"folder that uses brackets for itself", includes("x.h", "lib/x.h").With(Files{"lib/x.cc": Include("<x.h>")}), "lib/x.h in:lib"},
		{"prefixes", includes("p/x.h", "lib/x.h").Build("cc_library x lib/x.h strip_include_prefix='lib' include_prefix='p'"), "lib/x.h"},
		{"the system's beside a namesake", includes("<math.h>", "app/math.h"), ""},
		{"a vendor's", includes("<cub/cub.cuh>"), "vendor"},
		{"the tree's before a vendor's", includes("<cub/cub.cuh>", "third/cub/cub.cuh"), "third/cub/cub.cuh in:third"},
		{"a bare namesake of a vendor's in another project", includes("<cuda.h>", "third/include/cuda.h"), "vendor"},
		{"protocol buffer", includes("p/m.pb.h", "p/m.proto"), "p/m.proto"},
		{"excluded", includes("lib/x.h", "lib/x.h").With(Files{"lib/BUILD": Rules("cc_library x x.h")}).Exclude("lib"), "lib/x.h certain unscanned"},
		{"directive", includes("x.h").Set("app", override), "named"},
	})
}

func TestWhichIncludesAScanFollows(t *testing.T) {
	under := func(macro string) Input {
		return Of(Files{"a.cc": IfDefined(macro, Include("x.h")), "x.h": Include("y.h"), "y.h": ""})
	}
	Check(t, Sources, func(r *Run) (all []string) {
		s, _ := classify.Language(r.Reader, r.Reader.Tree.File("a.cc"))
		for _, inc := range s.Taken {
			all = append(all, inc.Path)
		}
		for _, inc := range s.Possible {
			all = append(all, inc.Path+"?")
		}
		return append(all, strings.Fields(Flags(map[string]bool{"partial": s.Partial}))...)
	}, []Case{
		{"Linux", under("__linux__"), "x.h; y.h"},
		{"another system", under("_WIN32"), ""},
		{"a macro that nothing sets", under("X").With(Files{"x.h": ""}), "x.h?"},
		{"a macro of the rule", under("X").Build("cc_library a a.cc local_defines=['X']"), "x.h; y.h"},
		{"an assumed macro", under("X").Set("", func(d *tree.Folder) { d.Settings.Assumed = []scan.Define{{Name: "X"}} }), "x.h; y.h"},
		{"a damaged header", under("__linux__").With(Files{"x.h": "/*"}), "x.h; partial"},
		{"a generated header", Of(Files{"a.cc": Include("g.h")}).Build("genrule g outs=['g.h']"), "g.h; partial"},
	})
}

func TestExplain(t *testing.T) {
	Check(t, Sources, func(r *Run) []string {
		message, _ := r.Reader.Explain(r.Reader.Includes(r.Reader.Tree.File("app/a.cc"))[0])
		place, _, _ := strings.Cut(message, " ")
		_, fix, _ := strings.Cut(message, "\n\t")
		return []string{place, fix}
	}, []Case{
		{"two namesakes", includes("x.h", "shared/x.h", "spare/x.h"), "app/a.cc:1:; # gazelle:offload_include_root shared"},
		{"a namesake beside a system header's", includes("x.h", "shared/x.h", "shared/time.h"), "app/a.cc:1:; "},
		{"a namesake that includes its name", includes("<x.h>").With(Files{"compat/x.h": Include("<x.h>")}), "app/a.cc:1:; # gazelle:resolve cc x.h //PACKAGE:TARGET"},
		{
			"a template", includes("p/x.h").With(Files{"cmake/x.h.in": "#cmakedefine01 A\n#define V \"@B@.${C}.@B@\""}),
			`cmake/x.h.in; configure_file(name = "x_h", template = "x.h.in", out = "p/x.h", values = {"A": "", "B": "", "C": ""})`,
		},
		{"a template in its place", includes("p/x.h", "q/x.h.in", "src/p/x.h.cmake"), `src/p/x.h.cmake; configure_file(name = "x_h", template = "x.h.cmake", out = "x.h", values = {})`},
		{"nothing", includes("z/x.h"), "app/a.cc:1:; # gazelle:resolve cc z/x.h //PACKAGE:TARGET"},
	})
}
