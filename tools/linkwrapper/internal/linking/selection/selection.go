// Package selection decides which archive members a link needs.
//
// It keeps 16 bytes for each definition in a member that may not be needed, and reads the member
// again if it is, so that memory follows what is linked and not the size of the archives.
package selection

import (
	"cmp"
	"hash/maphash"
	"slices"

	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// Pull says why a member was taken.
type Pull[M any] struct {
	Member M
	Symbol string
	// By is the member that needs the symbol, or the zero value if the symbol was asked for by name.
	By M
	// Overrides is true if By does not need the symbol, but has a weak definition of it.
	Overrides bool
}

// Chooser follows missing symbols through members of type M.
type Chooser[M any] struct {
	load    func(offer int32) (M, []image.Symbol, error)
	compare func(a, b int32) int

	seed    maphash.Seed
	index   []definition
	sorted  bool
	defined map[string]bool // each symbol of the members taken, and whether some definition of it is strong
	missing []need[M]
	weak    []need[M] // weak definitions for which no strong one has been looked for yet
}

type definition struct {
	hash  uint64
	offer int32
	weak  bool
	// overrides says that the definition is worth taking in place of a weak one.
	overrides bool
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

// Offer adds a member, under a number of the caller's. It is taken if it defines a missing symbol, or if it has
// a strong definition of a symbol that is only weak so far. A host link that holds both members prefers
// the strong one, and the two halves of a program must agree.
func (c *Chooser[M]) Offer(offer int32, symbols []image.Symbol) { c.offer(offer, symbols, true) }

// OfferIfMissing is Offer for a member that is taken only for a missing symbol.
func (c *Chooser[M]) OfferIfMissing(offer int32, symbols []image.Symbol) {
	c.offer(offer, symbols, false)
}

func (c *Chooser[M]) offer(offer int32, symbols []image.Symbol, overrides bool) {
	for _, s := range symbols {
		if s.Exported() {
			c.index = append(c.index, definition{maphash.String(c.seed, s.Name), offer, s.Weak, overrides && !s.Weak})
		}
	}
	c.sorted = false
}

// Take adds a member that is in the link whatever happens. A weak reference pulls in nothing.
func (c *Chooser[M]) Take(member M, symbols []image.Symbol) {
	for _, s := range symbols {
		if s.Exported() {
			strong, seen := c.defined[s.Name]
			if c.defined[s.Name] = strong || !s.Weak; s.Weak && !seen {
				c.weak = append(c.weak, need[M]{s.Name, member})
			}
		} else if !s.Defined && !s.Weak {
			c.Need(s.Name, member)
		}
	}
}

// Need asks for a symbol.
func (c *Chooser[M]) Need(symbol string, by M) { c.missing = append(c.missing, need[M]{symbol, by}) }

// Resolve takes members until none defines a missing symbol or overrides a weak one, and returns those it took.
// It goes in rounds, and in each by the order of the names, so the order of the inputs does not matter.
func (c *Chooser[M]) Resolve() ([]Pull[M], error) {
	if !c.sorted {
		slices.SortFunc(c.index, func(a, b definition) int { return cmp.Compare(a.hash, b.hash) })
		c.sorted = true
	}
	var pulls []Pull[M]
	for len(c.missing)+len(c.weak) > 0 {
		// Overrides come last, since a member that is needed anyway may bring the strong definition.
		var round []need[M]
		overriding := len(c.missing) == 0
		if overriding {
			round, c.weak = c.weak, nil
		} else {
			round, c.missing = c.missing, nil
		}
		slices.SortStableFunc(round, func(a, b need[M]) int { return cmp.Compare(a.symbol, b.symbol) })
		for _, n := range round {
			if strong, defined := c.defined[n.symbol]; strong || defined && !overriding {
				continue
			}
			member, found, err := c.takeDefiner(n.symbol, overriding)
			if err != nil {
				return nil, err
			}
			if found {
				pulls = append(pulls, Pull[M]{member, n.symbol, n.by, overriding})
			}
		}
	}
	return pulls, nil
}

func (c *Chooser[M]) takeDefiner(symbol string, overriding bool) (member M, found bool, err error) {
	rivals := c.definitions(symbol)
	if overriding {
		rivals = slices.DeleteFunc(slices.Clone(rivals), func(d definition) bool { return !d.overrides })
	}
	for len(rivals) > 0 {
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
