package tree_test

import (
	"fmt"
	"testing"

	. "rules_offload/gazelle_ext/internal/plantest"
	"rules_offload/gazelle_ext/plan/tree"
)

func TestFiles(t *testing.T) {
	kinds := [...]string{tree.Other: "other", tree.Source: "source", tree.Header: "header", tree.Fragment: "fragment", tree.Assembly: "assembly"}
	one := func(name string) Input { return Of(Files{name: ""}) }
	Check(t, Sources, func(r *Run) (all []string) {
		for _, f := range r.Reader.Tree.Files {
			if f.Path != "BUILD" {
				all = append(all, fmt.Sprint(f.Stem, " ", f.Hint, " ", kinds[f.Kind], Flags(map[string]bool{"plain": f.Plain, "generated": f.Generated, f.Treatment: f.Treatment != ""})))
			}
		}
		return append(all, Causes(r.Reader.Tree.Warnings)...)
	}, []Case{
		{"C++", one("d/a.cc"), "a cc source plain"},
		{"a suffix in capitals that Bazel does not know", one("a.CPP"), "a cc source"},
		{"two suffixes", one("a.cu.cc"), "a cuda source plain"},
		{"CUDA header", one("a.cuh"), "a cuda header"},
		{"fragment", one("a.inl"), "a cc fragment plain"},
		{"assembly", one("a.S"), "a cc assembly plain"},
		{"no code", one("a.cu.txt"), "a.cu cc other"},
		{"output", Of(Files{"BUILD": Rules("genrule g outs=['a.h']")}), "a cc header generated plain"},
		{"the last directive wins", one("d/a.cl").Treat("**/*.cl", "image").Treat("d/*", "data").Treat("*", "cc"), "a opencl source data"},
		{"code that no label can name", one("a:b.cc"), "!BadFile"},
		{"another file that no label can name", one("a:b.txt"), ""},
	})
}

func TestAnswers(t *testing.T) {
	w := Of(Files{"a/BUILD": "", "a/b/x.h": "", "a/ab/x.h": "", "a/k.hip": "", "c/k.cu": "", "c/l.cu": "", "d/x.h": ""}).Run(t, Sources).Reader.Tree
	parse := func(text string) string { return tree.ParseLabel(text, "p", []string{"ws"}).String() }
	rename := func(strip, add string) string {
		name, _ := tree.Renaming{Strip: strip, Add: add}.Apply("p", "p/inc/x.h")
		return name
	}
	for i, c := range []struct{ got, want any }{
		{w.Folder("a/b").Region.Path, "a"},
		{w.Folder("c").Region.Path, ""},
		{w.Folder("a/b").UsualVendor().String(), "hip"},
		{w.Folder("d").UsualVendor().String(), "cuda"},
		{len(w.Namesakes("x.h")), 3},
		{len(w.Namesakes("../b/x.h")), 1},
		{tree.Nearest(w.WithBaseName("x.h"), "a/b/c").Path, "a/b/x.h"},
		{tree.Nearest(w.WithBaseName("x.h"), "c").Path, "d/x.h"},
		{tree.Within("a/b", "a"), true},
		{tree.Within("ab", "a"), false},
		{parse("x"), "//p:x"},
		{parse(":é x"), "//p:é x"},
		{parse("@ws//q:x"), "//q:x"},
		{parse("@@//q:q"), "//q"},
		{parse("@z") == parse("@z//:z"), true},
		{rename("inc", ""), "x.h"},
		{rename("/p", "lib"), "lib/inc/x.h"},
		{rename("src", ""), ""},
		{rename("", ""), ""},
		{tree.ParseDefine("A").Value, "1"},
		{tree.ParseDefine("A=b=c").Value, "b=c"},
	} {
		if c.got != c.want {
			t.Errorf("row %d: got %v, want %v", i+1, c.got, c.want)
		}
	}
}
