package scan

import "slices"

// maxPasses bounds the passes of one tour, of which the last rdcPasses are for builds with RDC.
const maxPasses, rdcPasses = 24, 4

// passSet has a bit for each pass of a tour.
type passSet uint32

// A tour steers passes over one source until each branch that some build could take has been taken.
// Every pass turns all conditionals at once, so their number follows the depth of the conditionals and
// the length of an #elif chain, not the number of macros.
type tour struct {
	// latest is the current pass, or the one that ended last.
	latest *pass
	// steering is false while the passes follow the likeliest build, and the tour only takes notes.
	steering bool
	// relocatable is set once the tour may take the branches that are only for builds with RDC.
	// askedRDC is set when it has met one, and aroundRDC lists the branches that hold them.
	relocatable, askedRDC bool
	aroundRDC             []int32
	// visits has each branch that was taken. An #endif stands for taking no branch.
	visits []visit
	// trail lists the uncertain branches that the pass is in.
	trail []int32
	// missed lists the branches still to be taken that the pass went by.
	missed []branch
	// macros holds the definitions that only some builds make.
	macros map[token][]*macro
}

// branch is an #if, an #elif or an #endif, by its index among a file's directives.
type branch struct {
	file  *File
	index int
}

type visit struct {
	branch *directive
	pass   int
	// unfinished is set when a branch inside is still to be taken.
	unfinished bool
}

func newTour() *tour {
	return &tour{macros: map[token][]*macro{}}
}

// visitOf returns nil for a branch that was not taken.
func (t *tour) visitOf(branch *directive) *visit {
	if i := int(branch.visit); i < len(t.visits) && t.visits[i].branch == branch {
		return &t.visits[i]
	}
	return nil
}

func (t *tour) startPass(p *pass) { t.latest, t.missed = p, t.missed[:0] }

// noteRDC records that a conditional asked whether the build has RDC.
func (t *tour) noteRDC() { t.askedRDC, t.aroundRDC = true, append(t.aroundRDC, t.trail...) }

// allowRDC opens the branches that are only for builds with RDC.
func (t *tour) allowRDC() {
	t.relocatable = true
	for _, v := range t.aroundRDC {
		t.visits[v].unfinished = true
	}
}

// wants reports whether there is something new in a branch. It stays true for the rest of the pass
// that takes it, so that a file that is entered twice reads the same.
func (t *tour) wants(branch *directive) bool {
	v := t.visitOf(branch)
	return v == nil || v.unfinished || v.pass == t.latest.id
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
		if i == chosen || !worthTaking(f, branches, i) {
			continue
		}
		if v := t.visitOf(&f.directives[i]); v == nil || v.unfinished {
			t.missed = append(t.missed, branch{f, i})
			for _, outer := range t.trail {
				t.visits[outer].unfinished = true
			}
		}
	}
	d := &f.directives[chosen]
	if v := t.visitOf(d); v == nil {
		d.visit = int32(len(t.visits))
		t.visits = append(t.visits, visit{branch: d, pass: t.latest.id})
	} else if v.pass != t.latest.id {
		v.pass, v.unfinished = t.latest.id, false
	}
	t.trail = append(t.trail, d.visit)
	return chosen
}

func (t *tour) leave() { t.trail = t.trail[:len(t.trail)-1] }

// worthTaking reports whether taking branch i could show a need or a definition.
func worthTaking(f *File, branches []int, i int) bool {
	d, first := &f.directives[i], &f.directives[branches[0]]
	switch {
	case len(branches) == 2 && f.directives[branches[1]].kind == dirEndif && f.suppliesDefault(branches[0]) && int(first.next) == branches[0]+2:
		return false
	case d.kind == dirEndif: // leaving statements out adds no need
		return !first.inBody || i-branches[0] >= len(branches)
	case len(branches) > 2 && i > branches[2] && d.onlyNumbers:
		return false
	}
	return !d.fails
}

// noteMacro records a definition, if the pass is in a branch that some builds skip.
func (t *tour) noteMacro(m *macro) {
	if len(t.trail) == 0 {
		return
	}
	if known := t.macros[m.name]; !slices.Contains(known[max(0, len(known)-maxPasses):], m) {
		t.macros[m.name] = append(known, m)
	}
}

// definitionsOf returns what a name may stand for in some build.
func (t *tour) definitionsOf(name token) []*macro {
	if all := t.macros[name]; all != nil {
		return all
	}
	if m := t.latest.macroAt(name, t.latest.time); m != nil {
		return []*macro{m}
	}
	return nil
}

// untaken returns the tokens of the branches that the tour ended too early to take.
func (t *tour) untaken() (tokens []token) {
	for _, b := range unique(t.missed) {
		d := &b.file.directives[b.index]
		if d.kind == dirEndif {
			continue
		}
		tokens = span{b.file, d.offset, b.file.directives[d.next].offset}.code().appendTo(tokens)
		for _, inner := range b.file.directives[b.index:d.next] {
			if inner.kind == dirDefine {
				t.latest.bind(inner.macro.name, inner.macro, uncertain)
				t.macros[inner.macro.name] = append(t.macros[inner.macro.name], inner.macro)
			}
		}
	}
	return tokens
}
