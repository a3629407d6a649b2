package gpu

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

// The same table tests the rules' parser.
func TestParse(t *testing.T) {
	text, err := os.ReadFile("testdata/cases.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases struct {
		Valid []struct {
			Spelling, Canonical string
			Kind                Kind
		}
		Invalid []string
		Lists   map[string]string // to the sorted names, or to none if the list is refused
	}
	if err := json.Unmarshal(text, &cases); err != nil || len(cases.Valid) == 0 || len(cases.Invalid) == 0 || len(cases.Lists) == 0 {
		t.Fatalf("reading the cases: %v", err)
	}
	for _, c := range cases.Valid {
		if got, err := Parse(c.Spelling); err != nil || got.String() != c.Canonical || got.Kind != c.Kind {
			t.Errorf("Parse(%q) = %s of kind %q, %v; want %s of kind %q", c.Spelling, got, got.Kind, err, c.Canonical, c.Kind)
		}
	}
	for _, spelling := range cases.Invalid {
		if got, err := Parse(spelling); err == nil {
			t.Errorf("Parse(%q) = %s, want an error", spelling, got)
		}
	}
	for list, want := range cases.Lists {
		archs, err := ParseList(list)
		var names []string
		for _, arch := range archs {
			names = append(names, arch.String())
		}
		if slices.Sort(names); strings.Join(names, " ") != want || (err != nil) != (want == "") {
			t.Errorf("ParseList(%q) = %s, %v; want %q", list, names, err, want)
		}
	}
}

func TestPreference(t *testing.T) {
	parse := func(name string) Arch {
		parsed, err := Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	for link, c := range map[string]struct{ bestFirst, refused []string }{
		"sm_89":                  {[]string{"sm_89", "sm_86", "sm_80", "compute_89", "compute_75"}, []string{"sm_75", "sm_90", "compute_90", "gfx90a"}},
		"sm_103a":                {[]string{"sm_103a", "sm_103f", "sm_103", "sm_100f", "sm_100", "compute_100f", "compute_90"}, []string{"sm_100a", "compute_90a"}},
		"sm_120":                 {[]string{"sm_120", "compute_100"}, []string{"sm_120a", "compute_100f", "sm_100"}},
		"gfx90a:sramecc+:xnack-": {[]string{"gfx90a:sramecc+:xnack-", "gfx90a:xnack-", "gfx90a:sramecc+", "gfx90a"}, []string{"gfx90a:xnack+", "gfx908", "gfx9-generic"}},
		"gfx90a":                 {[]string{"gfx90a"}, []string{"gfx90a:xnack-", "gfx90a:sramecc+", "sm_90a"}},
	} {
		previous := -1
		for _, code := range c.bestFirst {
			distance, fits := parse(link).Distance(parse(code))
			if !fits || distance <= previous {
				t.Errorf("%s into %s: fits = %t at distance %d, after %d", code, link, fits, distance, previous)
			}
			previous = distance
		}
		for _, code := range c.refused {
			if parse(link).Accepts(parse(code)) {
				t.Errorf("%s is accepted into %s", code, link)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("sm_103:compute_100f")
	f.Add("gfx9-4-generic:xnack+:sramecc-")
	f.Fuzz(func(t *testing.T, name string) {
		if parsed, err := Parse(name); err == nil {
			if again, err := Parse(parsed.String()); err != nil || again != parsed {
				t.Errorf("%q is spelt %s, which parses as %s, %v", name, parsed, again, err)
			}
		}
	})
}

// The pinned LLVM is too old to write these flags.
func TestProcessorsOfLaterLLVM(t *testing.T) {
	for name, flags := range map[string]uint32{"gfx1250:xnack+": 0x749, "gfx1251": 0x55a, "gfx1251:sramecc-:xnack-": 0xa5a, "gfx12-5-generic": 0x100055b} {
		parsed, err := Parse(name)
		if err != nil || parsed.CheckFeatures() != nil {
			t.Fatalf("%s is refused: %v, %v", name, err, parsed.CheckFeatures())
		}
		if got, _ := parsed.EFlags(); got != flags {
			t.Errorf("%s has the flags %#x, want %#x", name, got, flags)
		}
		if got, known := FromEFlags(flags, 6); !known || got != parsed {
			t.Errorf("%#x is read as %s, want %s", flags, got, name)
		}
	}
}
