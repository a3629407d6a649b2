package selection

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"rules_offload/tools/linkwrapper/internal/formats/image"
)

type member struct {
	name    string
	root    bool
	symbols []image.Symbol
}

// randomMembers makes members over few names, so that cycles, rival definitions and missing ones are all common.
func randomMembers(r *rand.Rand) []*member {
	members := make([]*member, 1+r.IntN(25))
	for i := range members {
		m := &member{name: fmt.Sprint("m", i), root: r.IntN(6) == 0}
		for _, name := range r.Perm(30)[:r.IntN(6)] {
			defined := r.IntN(2) == 0
			m.symbols = append(m.symbols, image.Symbol{Name: fmt.Sprint("s", name), Defined: defined, Weak: r.IntN(4) == 0, Local: defined && r.IntN(6) == 0})
		}
		members[i] = m
	}
	return members
}

func choose(t *testing.T, members []*member) []string {
	c := New(
		func(i int32) (*member, []image.Symbol, error) { return members[i], members[i].symbols, nil },
		func(a, b int32) int { return cmp.Compare(members[a].name, members[b].name) },
	)
	var names []string
	for i, m := range members {
		if m.root {
			c.Take(m, m.symbols)
			names = append(names, m.name)
		} else {
			c.Offer(int32(i), m.symbols)
		}
	}
	pulls, err := c.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	for _, pull := range pulls {
		gives, wants := image.Symbol.Exported, needed
		if pull.Overrides {
			gives, wants = image.Symbol.Strong, image.Symbol.Exported
		}
		if !pull.Member.has(pull.Symbol, gives) || !pull.By.has(pull.Symbol, wants) {
			t.Errorf("%s is said to be taken for %s of %s", pull.Member.name, pull.Symbol, pull.By.name)
		}
		names = append(names, pull.Member.name)
	}
	slices.Sort(names)
	return names
}

func needed(s image.Symbol) bool { return !s.Defined && !s.Weak }

func (m *member) has(name string, property func(image.Symbol) bool) bool {
	return slices.ContainsFunc(m.symbols, func(s image.Symbol) bool { return s.Name == name && property(s) })
}

// model is the rule as the manual states it, with no index.
func model(members []*member) []string {
	members = slices.SortedFunc(slices.Values(members), func(a, b *member) int { return cmp.Compare(a.name, b.name) })
	taken := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !m.root })
	first := func(among []*member, name string, property func(image.Symbol) bool) *member {
		if i := slices.IndexFunc(among, func(m *member) bool { return m.has(name, property) }); i >= 0 {
			return among[i]
		}
		return nil
	}
	wanted := func(property func(image.Symbol) bool) (names []string) {
		for _, m := range taken {
			for _, s := range m.symbols {
				if property(s) {
					names = append(names, s.Name)
				}
			}
		}
		return slices.Sorted(slices.Values(names))
	}
	for before := 0; before < len(taken); {
		before = len(taken)
		for _, name := range wanted(needed) {
			best := cmp.Or(first(members, name, image.Symbol.Strong), first(members, name, image.Symbol.Exported))
			if best != nil && first(taken, name, image.Symbol.Exported) == nil {
				taken = append(taken, best)
			}
		}
		if len(taken) > before {
			continue
		}
		for _, name := range wanted(image.Symbol.Exported) {
			if best := first(members, name, image.Symbol.Strong); best != nil && first(taken, name, image.Symbol.Strong) == nil {
				taken = append(taken, best)
			}
		}
	}
	var names []string
	for _, m := range taken {
		names = append(names, m.name)
	}
	slices.Sort(names)
	return names
}

func TestMatchesTheModelInAnyOrder(t *testing.T) {
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		members := randomMembers(r)
		want := model(members)
		for range 4 {
			if got := choose(t, members); !slices.Equal(got, want) {
				t.Fatalf("seed %d: chose %v, want %v", seed, got, want)
			}
			r.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		}
	}
}
