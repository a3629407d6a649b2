package scan

import "slices"

// maxOutlines is how many readings of one file are remembered.
const maxOutlines = 8

// outline is what one file declares, given its conditionals and macros. Most headers read the same
// in every source, so an outline is reused for as long as neither has changed.
type outline struct {
	file     *File
	entities []*entity
	offloads bool
	// opened lists the names in its using-declarations and namespace aliases.
	opened []token

	spans   []span
	watched map[watch]struct{}
	epoch   int
}

type entityKind uint8

const (
	function entityKind = iota
	variable
	typeName // a class or an alias, which leads to the types it is made of
	lambda   // a device lambda in host code
)

// trait is a set of facts about an entity.
type trait uint32

const (
	onHost trait = 1 << iota
	onDevice
	kernel
	defined
	inlined  // emitted only where it is used: inline, constexpr, or defined in its class
	internal // static, or in an unnamed namespace
	templated
	instance // an explicit instantiation or specialization
	extern
	cLinkage
	member    // declared in its class
	qualified // named as A::b
	implicit  // called without being named: an operator, a constructor, a destructor, a virtual function
	launching
	shared
	constant
	friend
	entry // an OpenCL kernel, which calls plain functions
)

// entity is one declaration or definition.
type entity struct {
	kind  entityKind
	trait trait
	file  *File
	name  token
	// scope is the innermost class or namespace, and path all of them.
	scope token
	path  string

	arity           int
	signature, body uint32
	// mentions lists the names that it uses, and triggers the types whose use may call it.
	mentions []mention
	triggers []token
}

func (e *entity) has(t trait) bool { return e.trait&t != 0 }

// exported reports whether e is a definition that other units can link against.
func (e *entity) exported() bool {
	return e.has(defined) && !e.has(inlined|internal|templated) && (e.kind <= variable || e.has(instance))
}

// mention is a name in use.
type mention struct {
	name token
	// free is set when it appears other than after "." or "->".
	free   bool
	called bool
	// local is set when the code declares a variable of that name, and qualified when it is used after "::".
	local, qualified bool
}

func (p *pass) outline(f *File, c *code) *outline {
	for _, o := range f.outlines {
		if p.holds(o, c) {
			return o
		}
	}
	o := &outline{file: f, spans: c.spans, watched: map[watch]struct{}{}, epoch: p.epoch}
	e := expansion{pass: p, code: c, watched: o.watched}
	ps := parser{Scanner: p.Scanner, outline: o}
	ps.tokens, o.offloads = p.takePragmas(e.expandCode(), e.traces)
	if e.fault != "" {
		p.fail(f, 0, e.fault)
	} else if ps.parse(); ps.tooDeep {
		p.fail(f, 0, tooDeep("scopes"))
	} else if p.depth > 0 { // a source is seldom read twice in the same way
		f.outlines = append([]*outline{o}, f.outlines[:min(len(f.outlines), maxOutlines-1)]...)
	}
	return o
}

func (p *pass) holds(o *outline, c *code) bool {
	if o.epoch != p.epoch || !slices.Equal(o.spans, c.spans) {
		return false
	}
	for w := range o.watched {
		if p.macroAt(w.name, c.times[w.span]) != w.macro {
			return false
		}
	}
	return true
}
