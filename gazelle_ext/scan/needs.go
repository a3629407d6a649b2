package scan

import "strings"

// needList merges the needs that several searches find.
type needList struct {
	unit *Unit
	// index has the place of each need, less its Use and Overloaded.
	index map[Need]int
}

// addDevice lists the needs of device code, given a search of the host's. use is that of the kernels.
func (l *needList) addDevice(device *search, use Use) {
	if use == ByKernel {
		l.unit.DeviceRuntime = l.unit.DeviceRuntime || device.usesRuntime()
	}
	l.add(device, use)
	device.addExported()
	l.add(device, ByExported)
}

// add lists the declarations that s reached and that nothing in the unit defines.
func (l *needList) add(s *search, use Use) {
	for _, i := range s.declarations {
		it := &s.items[i]
		if !s.includes(it) || !s.lacks(it) {
			continue
		}
		overloaded, satisfied := s.findDefinition(it)
		if satisfied {
			continue
		}
		need := Need{Symbol: s.symbol(it), Implicit: s.reached[i] == guessed}
		if s.device {
			// Templates, pure functions and those that only give a type are often declared and never defined.
			mayHaveNoDefinition := it.has(templated|pure) || it.kind == typeName || isBuiltin(need.Name) ||
				it.kind == function && !it.has(implicit) && !s.uses(it.name, evaluated)
			need.Device, need.Conditional = true, s.tour != nil || need.Implicit || overloaded || mayHaveNoDefinition
		}
		l.merge(need, use, overloaded)
	}
}

// isBuiltin reports whether the compiler supplies a device function that code may declare by itself.
func isBuiltin(name string) bool {
	return strings.HasPrefix(name, "__") || name == "printf" || name == "vprintf" || name == "malloc" || name == "free"
}

func (l *needList) merge(need Need, use Use, overloaded bool) {
	needs := l.unit.Needs
	if i, ok := l.index[Need{Symbol: need.Symbol}]; ok && needs[i].Use&use != 0 {
		return
	}
	if i, ok := l.index[need]; ok {
		needs[i].Use |= use
		return
	}
	l.index[need] = len(needs)
	need.Use, need.Overloaded = use, overloaded
	l.unit.Needs = append(needs, need)
}

// lacks reports whether a declaration that s has reached stands for a symbol on its side.
func (s *search) lacks(it *item) bool {
	switch {
	case !s.device:
		return !it.has(pure)
	case it.kind == typeName: // after "extern template", even the inline members are left to the instantiation
		return it.has(extern) && s.uses(it.name, throughMember)
	case it.has(instance) && it.has(extern):
		return !it.has(kernel) && it.has(onDevice|maybeDevice)
	}
	return it.has(onDevice|kernel) || s.tour != nil && it.has(maybeDevice)
}

// findDefinition reports whether the unit defines something like a declaration, and whether it
// defines that very thing in every pass that has the declaration.
func (s *search) findDefinition(decl *item) (overloaded, satisfied bool) {
	var passes passSet
	for it := range s.relatives(decl.entity) {
		switch {
		case !it.has(defined) || it.has(pure) || !s.twins(decl.entity, it.entity):
		case decl.has(instance) && !it.has(instance):
		case it.has(member) && decl.has(member): // an overload, or a member of another specialization
		case !s.answers(it.entity, decl.entity) || s.device && decl.has(onDevice) && !it.has(onDevice):
			overloaded = true
		default:
			passes |= it.passes
		}
	}
	return overloaded, decl.passes&^passes == 0
}

// answers reports whether a definition is spelt like the declaration that is its twin.
func (p *program) answers(definition, decl *entity) bool {
	if definition.signature != decl.signature {
		return false
	}
	// A friend of a class template looks like a template, whatever it is.
	if decl.has(friend) || definition.has(friend) || decl.has(templated) && definition.has(templated) {
		return true
	}
	return !decl.has(templated) && !definition.has(templated) && definition.variant == decl.variant
}

// hasOpenDeclarations reports whether device code could need anything.
func (p *program) hasOpenDeclarations() bool {
	s := search{program: p, device: true}
	for _, i := range p.declarations {
		if it := &p.items[i]; it.has(onDevice|kernel|maybeDevice) || it.kind == typeName {
			if _, satisfied := s.findDefinition(it); !satisfied {
				return true
			}
		}
	}
	return false
}
