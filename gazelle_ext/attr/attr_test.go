package attr_test

import (
	"strings"
	"testing"

	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/attr"
	"rules_offload/gazelle_ext/internal/plantest"
)

func withDeps(t *testing.T, deps string) *rule.Rule {
	t.Helper()
	f, err := rule.LoadData("BUILD", "", []byte("r(\n name = 'r',\n deps = "+deps+"\n)"))
	if err != nil {
		t.Fatal(err)
	}
	return f.Rules[0]
}

// spell returns deps with no layout.
func spell(r *rule.Rule) string {
	return strings.NewReplacer(",]", "]", ",}", "}").Replace(strings.Join(strings.Fields(attr.Spell(r, "deps")), ""))
}

func TestDescribe(t *testing.T) {
	for deps, want := range map[string]string{
		`None`:                            "",
		`["a"]`:                           " droppable",
		`["a"] + MORE`:                    " computed droppable",
		`["a", ONE]`:                      " computed droppable",
		`select({"c": ["a"]})`:            " computed",
		`["a"] if X else []`:              " chosen computed",
		`["a"],  # keep`:                  " kept",
		"[\n\"a\",  # keep\n\"b\",\n]":    "",
		"[\n\"a\",  # a reason\n\"b\"\n]": " droppable",
	} {
		s := attr.Describe(withDeps(t, deps), "deps")
		if got := plantest.Flags(map[string]bool{"kept": s.Kept, "computed": s.Computed, "chosen": s.Chosen, "droppable": s.CanDrop("a")}); got != want {
			t.Errorf("%s: got %q, want %q", deps, got, want)
		}
	}
}

func TestEdit(t *testing.T) {
	for _, c := range []struct{ deps, add, drop, want string }{
		{`None`, "a", "", `["a"]`},
		{`["c", "b"]`, "a", "b", `["a","c"]`},
		{`["c", "b"]`, "", "x", `["c","b"]`},
		{`["a"]`, "", "a", ``},
		{`["a"] + MORE + ["b"]`, "", "a b", `MORE`},
		{`glob(["b"])`, "a", "b", `["a"]+glob(["b"])`},
		{`X or Y`, "a", "", `["a"]+(XorY)`},
		{`["b"],  # keep`, "a", "b", `["b"]`},
		{"[\n\"a\",  # keep\n\"b\",\n]", "", "a b", `["a",#keep]`},
	} {
		r := withDeps(t, c.deps)
		if attr.Edit(r, "deps", strings.Fields(c.add), strings.Fields(c.drop)); spell(r) != c.want {
			t.Errorf("%s plus %q less %q: got %s, want %s", c.deps, c.add, c.drop, spell(r), c.want)
		}
	}
}

func TestAddWhen(t *testing.T) {
	const added = `select({"c":["a"],"//conditions:default":[]})`
	for deps, want := range map[string]string{
		`None`:                 added,
		`["b"]`:                `["b"]+` + added,
		`select({"c": ["b"]})`: `select({"c":["b"]})+select({"c":["a"],"//conditions:default":[]})`,
		`select({"d": ["b"]})`: `select({"d":["b"]})+` + added,
		`select({"c": MORE})`:  `select({"c":MORE})+` + added,
		`["b"],  # keep`:       `["b"]`,
	} {
		r := withDeps(t, deps)
		if attr.AddWhen(r, "deps", map[string][]string{"c": {"a"}}); spell(r) != want {
			t.Errorf("%s: got %s, want %s", deps, spell(r), want)
		}
	}
}
