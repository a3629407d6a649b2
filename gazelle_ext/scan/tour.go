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
	// askedRDC counts the tests for one, and aroundRDC lists the branches that hold them.
	relocatable bool
	askedRDC    int
	aroundRDC   []int32
	// visits has each branch that was taken. An #endif stands for taking no branch.
	visits []visit
	// trail lists the uncertain branches that the pass is in.
	trail []int32
	// missed lists the branches still to be taken that the pass went by.
	missed []branch
	// macros holds those that only some builds define.
	macros []variants
}

// branch is an #if, an #elif or an #endif, by its index among a file's directives.
type branch struct {
	file  *File
	index int
}

// variants is the definitions that builds give to one macro.
type variants struct {
	name        token
	definitions []*macro
	// needsRDC is set when the first one met is in a branch that is only for builds with RDC.
	needsRDC bool
	// followedBy is the latest search that followed them.
	followedBy *search
}

type visit struct {
	branch *directive
	pass   int
	// unfinished is set when a branch inside is still to be taken.
	unfinished bool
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
func (t *tour) noteRDC() { t.askedRDC, t.aroundRDC = t.askedRDC+1, append(t.aroundRDC, t.trail...) }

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
			t.missed = append(roomy(t.missed), branch{f, i})
			for _, outer := range t.trail {
				t.visits[outer].unfinished = true
			}
		}
	}
	d := &f.directives[chosen]
	if v := t.visitOf(d); v == nil {
		d.visit = int32(len(t.visits))
		t.visits = append(roomy(t.visits), visit{branch: d, pass: t.latest.id})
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
	if len(t.trail) > 0 {
		t.addVariant(m)
	}
}

func (t *tour) addVariant(m *macro) {
	v := t.variantsOf(m.name)
	if v == nil {
		t.latest.historyOf(m.name).variants = int32(len(t.macros))
		t.macros = append(t.macros, variants{name: m.name})
		v = &t.macros[len(t.macros)-1]
	}
	if !slices.Contains(v.definitions[max(0, len(v.definitions)-maxPasses):], m) {
		v.definitions = append(v.definitions, m)
	}
}

// variantsOf returns nil for a name that no uncertain branch defines.
func (t *tour) variantsOf(name token) *variants {
	s := t.latest.Scanner
	if i := s.histories[s.names.all[name].history].variants; int(i) < len(t.macros) && t.macros[i].name == name {
		return &t.macros[i]
	}
	return nil
}

// noteRDCBranch records the macros of a branch that only builds with RDC take.
func (t *tour) noteRDCBranch(directives []directive) {
	for _, d := range directives {
		if d.kind == dirDefine && t.variantsOf(d.macro.name) == nil && t.latest.lookup(d.macro.name, t.latest.time) == nil {
			t.latest.historyOf(d.macro.name).variants = int32(len(t.macros))
			t.macros = append(t.macros, variants{name: d.macro.name, needsRDC: true})
		}
	}
}

// hides reports whether a conditional must take a macro for unset because it tells of RDC. What a
// source needs without RDC must not rest on the code that it has for RDC.
func (t *tour) hides(name token, b *binding) bool {
	if !t.steering || t.relocatable {
		return false
	}
	if t.latest.names.is(name, aboutRDC) {
		return b == nil || b.macro == nil
	}
	v := t.variantsOf(name)
	return v != nil && v.needsRDC
}

// definitionsOf returns what a name may stand for in some build.
func (t *tour) definitionsOf(name token) []*macro {
	if v := t.variantsOf(name); v != nil {
		return v.definitions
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
				t.addVariant(inner.macro)
			}
		}
	}
	return tokens
}
