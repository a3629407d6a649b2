// Package choose decides which archive members a link needs.
//
// It keeps 16 bytes for each definition in a member that may not be needed, and reads the member
// again if it is, so that memory follows what is linked and not the size of the archives.
package choose

import (
	"cmp"
	"hash/maphash"
	"slices"

	"rules_offload/tools/linkwrapper/internal/image"
)

// Pull says why a member was taken.
type Pull[M any] struct {
	Member M
	Symbol string
	// By is the member that needs the symbol, or the zero value if the symbol was asked for by name.
	By M
}

// Chooser follows missing symbols through members of type M.
type Chooser[M any] struct {
	load    func(offer int32) (M, []image.Symbol, error)
	compare func(a, b int32) int

	seed    maphash.Seed
	index   []definition
	sorted  bool
	defined map[string]bool
	missing []need[M]
}

type definition struct {
	hash  uint64
	offer int32
	weak  bool
}

type need[M any] struct {
	symbol string
	by     M
}

// New returns a Chooser. load gives the member behind an offer, and its symbols. Where several offers define
// a symbol, a strong definition wins, then the least offer by compare, then the lowest number.
func New[M any](load func(offer int32) (M, []image.Symbol, error), compare func(a, b int32) int) *Chooser[M] {
	return &Chooser[M]{load: load, compare: compare, seed: maphash.MakeSeed(), defined: map[string]bool{}}
}

// Offer adds a member, under a number of the caller's, that is taken only if it defines a missing symbol.
func (c *Chooser[M]) Offer(offer int32, symbols []image.Symbol) {
	for _, s := range symbols {
		if s.Exported() {
			c.index = append(c.index, definition{maphash.String(c.seed, s.Name), offer, s.Weak})
		}
	}
	c.sorted = false
}

// Take adds a member that is in the link whatever happens. A weak reference pulls in nothing.
func (c *Chooser[M]) Take(member M, symbols []image.Symbol) {
	for _, s := range symbols {
		if s.Exported() {
			c.defined[s.Name] = true
		} else if !s.Defined && !s.Weak {
			c.Need(s.Name, member)
		}
	}
}

// Need asks for a symbol.
func (c *Chooser[M]) Need(symbol string, by M) { c.missing = append(c.missing, need[M]{symbol, by}) }

// Resolve takes members until none defines a missing symbol, and returns those it took.
// It goes in rounds, and in each by the order of the names, so the order of the inputs does not matter.
func (c *Chooser[M]) Resolve() ([]Pull[M], error) {
	if !c.sorted {
		slices.SortFunc(c.index, func(a, b definition) int { return cmp.Compare(a.hash, b.hash) })
		c.sorted = true
	}
	var pulls []Pull[M]
	for len(c.missing) > 0 {
		round := c.missing
		c.missing = nil
		slices.SortStableFunc(round, func(a, b need[M]) int { return cmp.Compare(a.symbol, b.symbol) })
		for _, n := range round {
			if c.defined[n.symbol] {
				continue
			}
			member, found, err := c.takeDefiner(n.symbol)
			if err != nil {
				return nil, err
			}
			if found {
				pulls = append(pulls, Pull[M]{member, n.symbol, n.by})
			}
		}
	}
	return pulls, nil
}

func (c *Chooser[M]) takeDefiner(symbol string) (member M, found bool, err error) {
	for rivals := c.definitions(symbol); len(rivals) > 0; {
		best := slices.MinFunc(rivals, c.rank)
		member, symbols, err := c.load(best.offer)
		if err != nil {
			return member, false, err
		}
		if slices.ContainsFunc(symbols, func(s image.Symbol) bool { return s.Name == symbol && s.Exported() }) {
			c.Take(member, symbols)
			return member, true, nil
		}
		// Another name has the same hash.
		rivals = slices.DeleteFunc(slices.Clone(rivals), func(d definition) bool { return d == best })
	}
	return member, false, nil
}

func (c *Chooser[M]) definitions(symbol string) []definition {
	hash := maphash.String(c.seed, symbol)
	start, _ := slices.BinarySearchFunc(c.index, hash, func(d definition, hash uint64) int { return cmp.Compare(d.hash, hash) })
	end := start
	for end < len(c.index) && c.index[end].hash == hash {
		end++
	}
	return c.index[start:end]
}

func (c *Chooser[M]) rank(a, b definition) int {
	switch {
	case a.weak == b.weak:
		return cmp.Or(c.compare(a.offer, b.offer), cmp.Compare(a.offer, b.offer))
	case a.weak:
		return 1
	}
	return -1
}
