package scan

// maxPasses bounds the passes of one tour. Each has a bit in a passSet.
const maxPasses = 24

// A tour steers passes over one source until each branch that some build could take has been taken.
// Every pass turns all conditionals at once, so their number follows the depth of the conditionals and
// the length of an #elif chain, not the number of macros.
type tour struct {
	// pass is the number of the current pass, from 1.
	pass int
	// steering is false while the passes follow the likeliest build, and the tour only takes notes.
	steering bool
	// relocatable is set once the tour may take the branches that are only for builds with RDC, and
	// askedRDC when it has met one.
	relocatable, askedRDC bool
	// visits has each branch that was taken. An #endif stands for taking no branch.
	visits map[*directive]*visit
	// trail lists the uncertain branches that the pass is in.
	trail []*visit
	// unfinished is set when the pass went by a branch still to be taken, and missed holds their code.
	unfinished bool
	missed     []span
	// macros holds the definitions that only some builds make.
	macros map[token][]*macro
}

type visit struct {
	pass int
	// unfinished is set when a branch inside is still to be taken.
	unfinished bool
}

func newTour() *tour {
	return &tour{visits: map[*directive]*visit{}, macros: map[token][]*macro{}}
}

func (t *tour) startPass() {
	t.pass++
	t.unfinished, t.missed = false, t.missed[:0]
}

// allowRDC opens the branches that are only for builds with RDC. They may lie inside any other.
func (t *tour) allowRDC() {
	t.relocatable, t.unfinished = true, true
	clear(t.visits)
}

// wants reports whether there is something new in a branch. It stays true for the rest of the pass
// that takes it, so that a file that is entered twice reads the same.
func (t *tour) wants(branch *directive) bool {
	v := t.visits[branch]
	return v == nil || v.unfinished || v.pass == t.pass
}

// enter picks one of the branches of a conditional in f, given the one whose condition holds. The
// caller must call leave after it.
func (t *tour) enter(f *File, branches []int, holds int) int {
	chosen := holds
	if t.steering && (!t.wants(&f.directives[holds]) || f.directives[holds].fails) {
		for _, i := range branches {
			if worthTaking(f, branches, i) && t.wants(&f.directives[i]) {
				chosen = i
				break
			}
		}
	}
	for _, i := range branches {
		d := &f.directives[i]
		if v := t.visits[d]; i == chosen || !worthTaking(f, branches, i) || v != nil && !v.unfinished {
			continue
		}
		t.unfinished = true
		for _, outer := range t.trail {
			outer.unfinished = true
		}
		if d.kind != dirEndif {
			t.missed = append(t.missed, span{f, d.offset, f.directives[d.next].offset})
		}
	}
	v := t.visits[&f.directives[chosen]]
	if v == nil {
		v = &visit{}
		t.visits[&f.directives[chosen]] = v
	}
	if v.pass != t.pass {
		*v = visit{pass: t.pass}
	}
	t.trail = append(t.trail, v)
	return chosen
}

func (t *tour) leave() { t.trail = t.trail[:len(t.trail)-1] }

// worthTaking reports whether taking branch i could show a need or a definition.
func worthTaking(f *File, branches []int, i int) bool {
	d, first := &f.directives[i], &f.directives[branches[0]]
	if len(branches) == 2 && f.directives[branches[1]].kind == dirEndif {
		if f.suppliesDefault(branches[0]) || d.kind == dirEndif && first.onlyUses {
			return false
		}
	}
	return !d.fails
}

// noteMacro records a definition, if the pass is in a branch that some builds skip.
func (t *tour) noteMacro(m *macro) {
	if len(t.trail) == 0 {
		return
	}
	known := t.macros[m.name]
	for _, old := range known[max(0, len(known)-maxPasses):] {
		if old == m {
			return
		}
	}
	t.macros[m.name] = append(known, m)
}
