package scan

import (
	"slices"
	"strings"

	"rules_offload/internal/csource"
)

// definedSymbol returns the symbol that a definition gives to other units, if any. exact is set when
// a declaration is spelt like it.
func (p *program) definedSymbol(it *item) (s Symbol, public, exact bool) {
	s = p.symbol(it)
	// A constant is private to its unit unless some declaration makes it extern.
	public = it.kind != variable || !it.has(constant) || it.has(extern|qualified)
	private := false
	s.Header = nil
	for d := range p.relatives(it.entity) {
		if d.has(defined) && !d.has(pure) || !p.twins(it.entity, d.entity) {
			continue
		}
		same := d.signature == it.signature
		public, private = public || d.has(extern), private || d.has(internal) && same
		if d.has(cLinkage) && same {
			s.Scope, s.Path = "", ""
		}
		if d.file != p.source && (same || !exact) {
			s.Header = d.file
		}
		exact = exact || same && d.path == it.path
	}
	return s, public && !private, exact
}

func (p *program) listDefinitions(u *Unit) {
	for _, i := range p.own {
		if it := &p.items[i]; it.exported() && it.name != idMain {
			if s, public, _ := p.definedSymbol(it); public {
				u.Defines = append(u.Defines, s)
			}
		}
	}
}

// listOptionalDefinitions adds the device symbols that the unit may define, but for those that it
// defines in every pass.
func (p *program) listOptionalDefinitions(u *Unit) {
	all := p.passes
	var conditional []Symbol
	var passes map[Symbol]passSet
	// Items that differ only in their parameters offer the same declarations.
	offered := map[facts]bool{}
	isNew := func(it *item) bool {
		key := facts{name: it.name, scope: it.scope, arity: it.arity, kind: it.kind, trait: it.trait}
		old := offered[key]
		offered[key] = true
		return !old
	}
	for _, i := range p.own {
		it := &p.items[i]
		if it.kind == function && !it.has(defined) && it.has(onDevice|maybeDevice) && isNew(it) {
			p.offerVariable(u, it)
		}
		// A source's own use of a template may be all that instantiates it.
		isTemplate := it.has(templated) && it.has(defined) && !it.has(internal|member) && it.kind <= variable
		if !it.exported() && !isTemplate || !it.has(onDevice|kernel|maybeDevice|instance) {
			continue
		}
		s, public, exact := p.definedSymbol(it)
		if !public || isTemplate && (s.Header == nil || it.has(kernel)) {
			continue
		}
		if !exact && it.kind <= variable && isNew(it) {
			p.offerDeclarations(u, it)
		}
		switch firm := s.Device || s.Instance && !it.has(maybeDevice); {
		case isTemplate || !firm:
			s.Device, s.Instance = true, s.Instance || isTemplate
			u.OptionalDefines = append(u.OptionalDefines, s)
		case it.passes&all != all:
			if passes == nil {
				passes = map[Symbol]passSet{}
			}
			conditional, passes[s] = append(conditional, s), passes[s]|it.passes
		}
	}
	u.OptionalDefines = append(u.OptionalDefines, slices.DeleteFunc(conditional, func(s Symbol) bool { return passes[s]&all == all })...)
}

// offerDeclarations lists the declarations that a definition may answer, although none is spelt like
// it. Its types may be aliases, and so may its class or namespace.
func (p *program) offerDeclarations(u *Unit, definition *item) {
	offer := func(d *item) {
		if !d.has(defined|internal) && d.has(onDevice|kernel|maybeDevice) {
			s := p.symbol(d)
			s.Device, s.Instance = true, definition.has(instance|templated)
			u.OptionalDefines = append(u.OptionalDefines, s)
		}
	}
	for d := range p.relatives(definition.entity) {
		if d.kind == definition.kind && d.arity == definition.arity || d.has(bare) {
			offer(d)
		}
	}
	if !p.isConversion(definition) {
		return
	}
	seen := 0
	for d := range p.members(definition.scope) {
		if seen++; seen > maxTwins {
			return
		} else if p.isConversion(d) {
			offer(d)
		}
	}
}

// isConversion recognizes "operator T()", whose name holds a type.
func (p *program) isConversion(it *item) bool {
	toType, ok := strings.CutPrefix(p.names.text(it.name), "operator")
	return ok && it.has(implicit) && it.arity == 0 && toType != "" && csource.IsWordByte(toType[0])
}

// offerVariable handles "__device__ T v(n);", which reads as a function unless v is known for a variable.
func (p *program) offerVariable(u *Unit, it *item) {
	for d := range p.relatives(it.entity) {
		if d.kind == variable && d.has(extern) && d.scope == it.scope {
			s := p.symbol(d)
			s.Device = true
			u.OptionalDefines = append(u.OptionalDefines, s)
		}
	}
}
