package scan

import (
	"slices"
	"strings"
)

// program indexes the entities of some passes over one source. Headers may hold a great many, and
// every source has its own program, so the index is made of flat lists that the next one reuses.
type program struct {
	*Scanner
	source *File
	passes passSet
	// outlines holds those still to be indexed.
	outlines []*outline
	items    []item
	slots    []slot
	// These list the items that are not defined, that are exported or in the source itself, that device
	// code may start from, and that are operators outside classes.
	declarations, own, roots, operators []int32
	// crowds holds the items of each name that has many, by scope.
	crowds map[token]map[token][]int32
	// tour is nil unless the program stands for every build.
	tour *tour
}

// item is an entity in a program.
type item struct {
	*entity
	// trait adds to the entity's own what the rest of the program tells of it.
	trait trait
	// passes holds those that have it.
	passes passSet
	// nextNamesake and nextMember link it to the item before it with its name, and in its class.
	nextNamesake, nextMember int32
	scopeSlot                int32
}

func (it *item) has(t trait) bool { return it.trait.has(t) }

// exported reports whether it is a definition that other units can link against.
func (it *item) exported() bool {
	return it.has(defined) && !it.has(inlined|internal|templated) && (it.kind <= variable || it.has(instance))
}

// slot is what a program has under one name.
type slot struct {
	name token
	// namesakes and members are the heads of two lists of items.
	namesakes, members int32
	count              int32
	// opened is set for a namespace whose names code may use without spelling it, and awaited for a
	// name whose use lets code reach items of other names: a class, a namespace or the type of an operand.
	opened, awaited, isType, isClass bool
}

// The first item and the first slot are blank, so that 0 ends a list and stands for an unknown name.
const nothing = 0

// newProgram indexes the outlines of one pass, which has a number in its tour. It overwrites the last program.
func (s *Scanner) newProgram(source *File, number int, outlines []*outline) *program {
	p := &s.program
	*p = program{
		Scanner: s, source: source, outlines: p.outlines,
		items: append(p.items[:0], item{entity: blank}), slots: append(p.slots[:0], slot{}),
		declarations: p.declarations[:0], own: p.own[:0], roots: p.roots[:0], operators: p.operators[:0],
	}
	p.collect(number, outlines)
	p.index()
	return p
}

var blank = &entity{}

// addPasses adds those of a tour's passes that p does not have yet.
func (p *program) addPasses(all [][]*outline) {
	for number, outlines := range all {
		if p.passes&(1<<number) == 0 {
			p.collect(number, outlines)
		}
	}
	p.index()
}

// collect notes a pass's outlines for index, which then reads only once those that passes share.
func (p *program) collect(number int, outlines []*outline) {
	p.passes |= 1 << number
	for _, o := range outlines {
		if o.passes == 0 {
			p.outlines = append(p.outlines, o)
		}
		o.passes |= 1 << number
	}
}

func (p *program) index() {
	if len(p.outlines) == 0 {
		return
	}
	for _, o := range p.outlines {
		for _, t := range o.opened {
			p.slots[p.addSlot(t)].opened = true
		}
		for _, e := range o.entities {
			if int(e.index) >= len(p.items) || p.items[e.index].entity != e {
				p.addItem(e)
			}
			p.items[e.index].passes |= o.passes
		}
		o.passes = 0
	}
	p.outlines, p.crowds = p.outlines[:0], nil
	p.inheritQualifiers()
}

func (p *program) addItem(e *entity) {
	i := int32(len(p.items))
	e.index = i
	it := item{entity: e, trait: e.trait}
	if e.has(bare) && slices.ContainsFunc(e.mentions, p.namesFunctionType) {
		it.trait &^= defined
	}
	s := &p.slots[p.addSlot(e.name)]
	it.nextNamesake, s.namesakes = s.namesakes, i
	s.count++
	s.awaited = s.awaited || e.has(isClass)
	s.isType, s.isClass = s.isType || e.kind == typeName, s.isClass || e.has(isClass)
	if e.scope != none {
		it.scopeSlot = p.addSlot(e.scope)
		s = &p.slots[it.scopeSlot]
		if s.awaited = true; e.has(member | qualified) {
			it.nextMember, s.members = s.members, i
		}
	}
	p.items = append(p.items, it)
	if !it.has(defined|internal) || e.has(pure) {
		p.declarations = append(p.declarations, i)
	}
	if it.exported() || e.file == p.source {
		p.own = append(p.own, i)
	}
	if e.has(kernel|retained) || e.kind == lambda || e.kind == variable && e.has(onDevice|maybeDevice|afterMacros) {
		p.roots = append(p.roots, i)
	}
	if e.isFreeOperator() {
		p.operators = append(p.operators, i)
		for _, m := range e.mentions {
			if m.how&asOperand != 0 {
				p.slots[p.addSlot(m.name)].awaited = true
			}
		}
	}
}

func (p *program) namesFunctionType(m mention) bool {
	return p.items[p.slots[p.slotOf(m.name)].namesakes].has(functionType)
}

func (p *program) slotOf(t token) int32 {
	if i := p.names.all[t].slot; int(i) < len(p.slots) && p.slots[i].name == t {
		return i
	}
	return nothing
}

func (p *program) addSlot(t token) int32 {
	i := p.slotOf(t)
	if i == nothing && t != none {
		i = int32(len(p.slots))
		p.names.all[t].slot = i
		p.slots = append(p.slots, slot{name: t})
	}
	return i
}

// namesakes yields the items of a name, from the last to the first.
func (p *program) namesakes(name token) func(func(*item) bool) {
	return func(yield func(*item) bool) {
		for i := p.slots[p.slotOf(name)].namesakes; i != nothing && yield(&p.items[i]); {
			i = p.items[i].nextNamesake
		}
	}
}

// members yields the items of the classes of a name, from the last to the first.
func (p *program) members(class token) func(func(*item) bool) {
	return func(yield func(*item) bool) {
		for i := p.slots[p.slotOf(class)].members; i != nothing && yield(&p.items[i]); {
			i = p.items[i].nextMember
		}
	}
}

// A name with more than crowd items is indexed by scope, and at most maxTwins of one scope are compared,
// so that the time stays linear.
const crowd, maxTwins = 64, 1000

// relatives yields the items of e's name, or at least those in its scope.
func (p *program) relatives(e *entity) func(func(*item) bool) {
	return func(yield func(*item) bool) {
		if p.slots[p.slotOf(e.name)].count <= crowd {
			p.namesakes(e.name)(yield)
			return
		}
		all := p.crowdOf(e.name)[e.scope]
		for _, i := range all[:min(len(all), maxTwins)] {
			if !yield(&p.items[i]) {
				return
			}
		}
	}
}

func (p *program) crowdOf(name token) map[token][]int32 {
	if p.crowds[name] == nil {
		byScope := map[token][]int32{}
		for it := range p.namesakes(name) {
			byScope[it.scope] = append(byScope[it.scope], it.index)
		}
		if p.crowds == nil {
			p.crowds = map[token]map[token][]int32{}
		}
		p.crowds[name] = byScope
	}
	return p.crowds[name]
}

// twins reports whether a and b may be the same function or variable, or overloads with one arity.
func (p *program) twins(a, b *entity) bool {
	switch {
	case a.kind != b.kind || a.arity != b.arity:
		return false
	case a.path == b.path && a.scope == b.scope, a.has(cLinkage) && b.has(cLinkage):
		return true
	case a.scope != b.scope || !a.has(qualified) && !b.has(qualified):
		return false
	}
	// After "using namespace", a qualified name may leave the start of its path out.
	x, y := "::"+p.names.text(a.path), "::"+p.names.text(b.path)
	return strings.HasSuffix(x, y) || strings.HasSuffix(y, x)
}

// inheritQualifiers marks the definitions that leave out the __device__ of their declarations. nvcc
// takes them for device code. To clang, a function outside a class is then an overload for the host.
func (p *program) inheritQualifiers() {
	for _, i := range p.declarations {
		d := &p.items[i]
		if !d.has(onDevice | kernel | maybeDevice) {
			continue
		}
		for it := range p.relatives(d.entity) {
			switch {
			case !it.has(unmarked) || !it.has(defined) || it.has(member) || !p.twins(d.entity, it.entity):
			case it.has(qualified) && d.has(onDevice) && it.passes&^d.passes == 0:
				it.trait |= onDevice
			case it.signature == d.signature || it.has(qualified):
				it.trait |= maybeDevice
			}
		}
	}
}

// widen makes p stand for every build that a tour went through. What has a macro in its head that
// is a qualifier in one build may be device code, although no pass saw it so.
func (p *program) widen(t *tour) {
	if p.tour = t; len(t.macros) == 0 {
		return
	}
	meanings := map[token]trait{}
	for i := range p.items {
		it := &p.items[i]
		if !it.has(afterMacros) || it.has(onDevice|kernel) {
			continue
		}
		wasRoot := it.has(retained)
		for _, m := range it.mentions {
			if m.how&inHead != 0 && p.names.all[m.name].history != 0 {
				it.trait |= p.qualifiersIn(m.name, meanings, 0)
			}
		}
		if it.kind == function && it.has(retained) && !wasRoot {
			p.roots = append(p.roots, int32(i))
		}
	}
}

// qualifiersIn returns what a macro may say of a declaration.
func (p *program) qualifiersIn(name token, known map[token]trait, depth int) (found trait) {
	if found, ok := known[name]; ok || depth > MaxNesting {
		return found
	}
	known[name] = 0
	for _, m := range p.tour.definitionsOf(name) {
		if slices.Contains(m.body, lBrace) { // it holds code, and does not qualify it
			continue
		}
		for _, t := range m.body {
			switch {
			case t == kwGlobal:
				found |= maybeDevice | retained
			case specifiers[t].has(onDevice) || specifiers[gnuAttributes[p.names.text(t)]].has(onDevice):
				found |= maybeDevice
			case p.names.isName(t):
				found |= p.qualifiersIn(t, known, depth+1)
			}
		}
	}
	known[name] = found
	return found
}

func (p *program) symbol(it *item) Symbol {
	s := Symbol{
		Name: p.names.text(it.name), Arity: int(it.arity), Signature: it.signature,
		Device: it.has(kernel | onDevice), Instance: it.has(instance),
	}
	if !it.has(cLinkage) {
		s.Scope, s.Path = p.names.text(it.scope), p.names.text(it.path)
	}
	if it.file != p.source {
		s.Header = it.file
	}
	return s
}
