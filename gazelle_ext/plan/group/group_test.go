package group_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "rules_offload/gazelle_ext/internal/plantest"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/tree"
)

const defines = "int f() { return 1; }\n"

// targets spells each target with its files. One that is held as text and is no header is in brackets.
func targets(r *Run) (all []string) {
	forms := [...]string{existing.Library: "library", existing.Binary: "binary", existing.Test: "test", existing.Image: "image", existing.Files: "files"}
	for _, t := range r.Groups.Targets {
		var files []string
		for _, m := range t.Members {
			if name := tree.Relative(t.Package, m.Path); m.Compiled || m.Kind == tree.Header {
				files = append(files, name)
			} else {
				files = append(files, "["+name+"]")
			}
		}
		slices.Sort(files)
		all = append(all, fmt.Sprintf("%s:%s %s %s %s", t.Package, t.Name, t.Language(), forms[t.Form], strings.Join(files, " ")))
	}
	slices.Sort(all)
	for _, removed := range r.Groups.Removed {
		all = append(all, "-"+removed.Label.Name)
	}
	return append(all, Causes(r.Groups.Warnings)...)
}

func TestNewTargets(t *testing.T) {
	plain := Of(Files{"a.cc": "", "a.h": "", "b.h": ""})
	attach := func(to string) func(*tree.Folder) {
		return func(d *tree.Folder) { d.Attachments = []tree.Attachment{{Glob: "more/*", To: to}} }
	}
	Check(t, Group, targets, []Case{
		{"header and namesake", Of(Files{"a.h": "", "a.cu": "", "b.cu": ""}), ":a cuda library a.cu a.h; :b cuda library b.cu"},
		{"header and what defines it", Of(Files{"a.h": "int f();", "b.cu": Include("a.h") + defines}), ":a cuda library a.h b.cu"},
		{"one for each vendor", Of(Files{"a.h": "", "a.cu": "", "a.hip": ""}), ":a cc library a.h; :a_cuda cuda library a.cu; :a_hip hip library a.hip"},
		{"plain code is one library", plain, ":ws cc library a.cc a.h b.h"},
		{"but not beside GPU code", plain.With(Files{"k.cu": ""}), ":a cc library a.cc a.h; :b cc library b.h; :k cuda library k.cu"},
		{"nor by unit", plain.Set("", func(d *tree.Folder) { d.Settings.Plain.Grouping = "unit" }), ":a cc library a.cc a.h; :b cc library b.h"},
		{"ignored folder", plain.Set("", func(d *tree.Folder) { d.Untouched = true }), ""},
		{"a program chooses its name first", Of(Files{"p/main.cu": Main, "p/p.cu": ""}), "p:p cuda binary main.cu; p:p_lib cuda library p.cu"},
		{"a program's own header and text", Of(Files{"a.cu": Include("a.h", "b.cu") + Main, "a.h": "", "b.cu": ""}), ":a cuda binary [b.cu] a.cu a.h"},
		{"header in its user's language", Of(Files{"a.cuh": "", "b.hip": Include("a.cuh")}), ":a hip library a.cuh; :b hip library b.hip"},
		{"include and src", Of(Files{"p/include/a.h": "int f();", "p/src/a.cu": Include("a.h") + defines}), "p:a cuda library include/a.h src/a.cu"},
		{"input of another package", Of(Files{"a/a.cc": `auto p = "k.cl";`, "b/k.cl": ""}), "a:a cc library a.cc; b:k cc files [k.cl]"},
		{"attachment", Of(Files{"a.cu": "", "more/b.cu": ""}).Set("", attach("a.cu")), ":a cuda library a.cu more/b.cu"},
		{"attachment to nothing", Of(Files{"a.cu": ""}).Set("", attach("x.cu")), ":a cuda library a.cu; !Directive"},
	})
}

func TestRulesThatExist(t *testing.T) {
	pair, mixed := Of(Files{"a.cu": "", "a.h": ""}), Of(Files{"a.cc": "", "k.cc": Kernel})
	Check(t, Group, targets, []Case{
		{"files stay apart", pair.Build("cuda_library x a.cu", "cc_library y a.h"), ":x cuda library a.cu; :y cc library a.h"},
		{"a new source joins its header", pair.Build("cc_library x a.h"), ":x cuda library a.cu a.h"},
		{"but not a rule with options for C++", pair.Build("cc_library x a.h copts=['-O3']"), ":a cuda library a.cu; :x cc library a.h"},
		{"nor a kept rule, whose name is taken", pair.Build("# keep", "cc_library a a.h"), ":a cc library a.h; :a_lib cuda library a.cu"},
		{"all files gone", pair.Build("cuda_library a a.cu a.h", "cc_library x x.cc"), ":a cuda library a.cu a.h; -x"},
		{"generated source", Of(Files{}).Build("genrule g outs=['g.cc']", "cc_library x srcs=[':g']"), ":g cc files ; :x cc library "},
		{"a kernel leaves a C++ library", mixed.Build("cc_library x a.cc k.cc"), ":k cuda library k.cc; :x cc library a.cc"},
		{"unless it has options", mixed.Build("cc_library x a.cc k.cc copts=['-O3']"), ":x cc library a.cc k.cc; !Language"},
		{"no package takes a parent's files", Of(Files{"d/a.cu": "", "d/b.hip": ""}).Build("cuda_library x srcs=glob(['**/*.cu'])"), ":b hip library d/b.hip; :x cuda library d/a.cu"},
		{"nor changes the label of a .bzl file", Of(Files{"d/a.cu": "", "d/x.bzl": "", "BUILD": ""}), ":a cuda library d/a.cu"},
		{"BUILD file with an error", pair.Build("fail('no')"), "!Unreadable"},
	})
}

func TestCanMerge(t *testing.T) {
	beside := func(b string) Input {
		return Of(Files{"a.cu": "", "b.cu": ""}).Build("D=[':x']", "cuda_library a a.cu copts=['-O3']", b)
	}
	Check(t, Group, func(r *Run) []string { return []string{fmt.Sprint(group.CanMerge(r.Classes, r.Groups.Targets...))} }, []Case{
		{"same options", beside("cuda_library b b.cu copts=['-O3'] :x"), "true"},
		{"other options", beside("cuda_library b b.cu copts=['-O2']"), "false"},
		{"other visibility", beside("cuda_library b b.cu copts=['-O3'] " + Public), "false"},
		{"other vendor", beside("hip_library b b.cu copts=['-O3']"), "false"},
		{"computed files", beside("cuda_library b srcs=glob(['b*']) copts=['-O3']"), "false"},
		{"computed deps", beside("cuda_library b b.cu copts=['-O3'] deps=D"), "false"},
	})
}
