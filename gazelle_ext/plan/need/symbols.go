package need

import (
	"slices"
	"strings"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// maxUnrelatedDefinitions is how many definitions of one name are weighed when none shares a header or
// a package with the use. Past it the name is too common to say anything.
const maxUnrelatedDefinitions = 64

// DeviceCall is a use of device code in another file, which needs RDC on both sides.
type DeviceCall struct {
	*scan.Need
	From *tree.File
	// To is nil when no scanned source defines the symbol.
	To *group.Target
	// Definers lists every target that defines such a symbol, though To is likelier to be meant.
	Definers []*group.Target
}

// Always reports whether the call is kept even when its file is compiled without RDC.
func (c DeviceCall) Always() bool {
	return c.Use&scan.ByKernel != 0 || c.Use&scan.ByHost != 0 && c.Arity < 0
}

// definitionKey finds the definitions of a name: all of them, or those of one package or header.
type definitionKey struct {
	name, scope string
	// pkg is the path of a package after "//", or "".
	pkg    string
	header *scan.File
}

type definition struct {
	*scan.Symbol
	scan   *sources.Scan
	target *group.Target
	// optional is set when only some builds may have it.
	optional bool
}

func (f *finder) indexDefinitions(t *group.Target) {
	pkg := "//" + t.Package
	index := func(def definition) {
		add := func(key definitionKey) { f.definitions[key] = append(f.definitions[key], def) }
		key := definitionKey{name: def.Name, scope: def.Scope}
		if def.Instance && def.Arity < 0 {
			key.scope = "" // a class, which its members' uses know only by name
		}
		add(definitionKey{key.name, key.scope, pkg, nil})
		if t.Form == existing.Library {
			add(key)
		}
		if def.Header != nil {
			add(definitionKey{key.name, key.scope, "", def.Header})
		}
	}
	for _, s := range f.needs[t].Scans {
		for i := range s.Defines {
			if !slices.Contains(s.OptionalDefines, s.Defines[i]) {
				index(definition{&s.Defines[i], s, t, false})
			}
		}
		for i := range s.OptionalDefines {
			index(definition{&s.OptionalDefines[i], s, t, true})
		}
	}
}

// use is a symbol that one source of a target needs.
type use struct {
	*scan.Need
	scan   *sources.Scan
	target *group.Target
	// backend holds the one under which it is used, if the target has any.
	backend backend.Set
}

// findSymbols adds a need for the libraries that define what t's sources use, and notes its device calls.
func (f *finder) findSymbols(t *group.Target) {
	needs := f.needs[t]
	for _, s := range needs.Scans {
		for i := range s.Needs {
			for _, b := range needs.eachBackend(s) {
				if u := (use{&s.Needs[i], s, t, b}); !u.isInstantiatedBy(s) {
					f.findSymbol(u)
				}
			}
		}
	}
}

func (f *finder) findSymbol(u use) {
	needs, s := f.needs[u.target], u.scan
	all := f.definitionsOf(u)
	best, each := f.narrow(u, slices.Clone(all))
	definers := targetsOf(all)
	needs.Undefined = needs.Undefined || all == nil && !u.Implicit && !u.Overloaded && !isBuiltin(u.Name)
	if s.Language.HasQualifiers() && u.Device && (u.Use != scan.ByHost || u.Arity < 0) {
		if best == nil && !u.Implicit && !u.Overloaded && !u.Conditional && !isBuiltin(u.Name) {
			needs.DeviceCalls = append(needs.DeviceCalls, DeviceCall{u.Need, s.File, nil, nil})
		}
		called := best
		if all != nil && all[0].optional { // the build chooses among them
			called = definers
		}
		for _, to := range called {
			needs.DeviceCalls = append(needs.DeviceCalls, DeviceCall{u.Need, s.File, to, definers})
		}
	}
	if each {
		for _, to := range best {
			f.addSymbol(u, []*group.Target{to}, []*group.Target{to})
		}
	} else if best != nil {
		f.addSymbol(u, best, definers)
	}
}

// addSymbol adds the need for a symbol that some targets define, of which the best are likeliest to be meant.
func (f *finder) addSymbol(u use, best, all []*group.Target) {
	t := u.target
	if slices.Contains(best, t) || best[0].Form != existing.Library { // several programs may each supply what a library calls back
		return
	}
	n := Need{Kind: Symbol, Public: true, Contested: len(all) > 1, backends: u.backend}
	for _, to := range slices.Concat(best, all) {
		if to.Form == existing.Library && to != t && !slices.Contains(n.Providers, to) {
			n.Providers = append(n.Providers, to)
		}
	}
	if u.Conditional {
		n.Strength = Conditional
	}
	if len(best) > 1 {
		n.Strength = Possible
		if t.Editable() && !u.Implicit && !u.Conditional && !f.isChosen(t, best[0]) && (f.groups.BesideGPUCode(t) || f.groups.BesideGPUCode(best[0])) {
			f.warn(t, report.Ambiguous, best[0].Label().String(), "%s uses %s, which both %s and %s define. Add the right one to the deps of %s.",
				u.scan.File.Path, u.Need, best[0].Label(), best[1].Label(), t.Label())
		}
	}
	if i := slices.IndexFunc(f.needs[t].List, func(old Need) bool {
		return old.Kind == Symbol && old.Strength == n.Strength && old.Contested == n.Contested && slices.Equal(old.Providers, n.Providers)
	}); i >= 0 {
		f.needs[t].List[i].backends |= n.backends
	} else {
		f.add(t, n)
	}
}

// isBuiltin reports whether the compiler supplies a device function that code may declare by itself.
func isBuiltin(name string) bool {
	return strings.HasPrefix(name, "__") || slices.Contains([]string{"printf", "vprintf", "malloc", "free"}, name)
}

// definitionsOf returns the definitions that could be the one that a use refers to.
func (f *finder) definitionsOf(u use) []definition {
	found := f.candidates(u, u.Name, u.Scope)
	if found == nil && u.Scope != "" { // a member of a class template
		found = f.candidates(u, u.Scope, "")
	}
	if found == nil && u.Instance {
		found = f.candidates(u, u.Name, "")
	}
	if u.backend != 0 {
		found = prefer(found, func(d definition) bool { return f.isBuiltFor(u.backend, d) })
		found = prefer(found, func(d definition) bool { return d.target == u.target || f.isFor(u.backend, d) })
	}
	return prefer(found, func(d definition) bool { return !d.optional })
}

// isInstantiatedBy reports whether a source holds instances of the template that it is guessed to need. They
// then come from a header, as in every other source that includes it.
func (u use) isInstantiatedBy(s *sources.Scan) bool {
	isInstance := func(symbol scan.Symbol) bool {
		return symbol.Instance && symbol.Name == u.Name && symbol.Scope == u.Scope
	}
	return u.Conditional && (slices.ContainsFunc(s.Defines, isInstance) || slices.ContainsFunc(s.OptionalDefines, isInstance))
}

// narrow returns the targets of the likeliest definitions, or of all when each is needed: for instantiations
// of a template, and for definitions that each serve some releases of CUDA.
func (f *finder) narrow(u use, found []definition) (_ []*group.Target, each bool) {
	forEveryRelease := func(d definition) bool { return !slices.Contains(d.scan.ReleaseDefines, *d.Symbol) }
	if slices.ContainsFunc(found, func(d definition) bool { return d.Instance }) || len(found) > 1 && !slices.ContainsFunc(found, forEveryRelease) {
		return targetsOf(found), true
	}
	for _, better := range []func(definition) bool{
		func(d definition) bool { return d.Signature == u.Signature },
		func(d definition) bool { return d.target == u.target },
		func(d definition) bool { return d.target.Form == existing.Library },
		func(d definition) bool { return f.isChosen(u.target, d.target) },
		func(d definition) bool {
			return u.Header != nil && slices.Contains(f.groups.Owners(sources.FileOf(u.Header)), d.target)
		},
		func(d definition) bool { return u.Header != nil && d.Header == u.Header },
		func(d definition) bool { return d.target.Package == u.target.Package },
		func(d definition) bool { return d.scan.Language == u.scan.Language },
	} {
		found = prefer(found, better)
	}
	if len(found) > 1 && found[0].target.Form == existing.Library && !f.isChosen(u.target, found[0].target) {
		likeness := func(d definition) int { return commonPrefix(d.scan.File.Path, u.scan.File.Path) }
		best := likeness(slices.MaxFunc(found, func(a, b definition) int { return likeness(a) - likeness(b) }))
		found = prefer(found, func(d definition) bool { return likeness(d) == best })
	}
	return targetsOf(found), false
}

func targetsOf(found []definition) (targets []*group.Target) {
	seen := map[*group.Target]bool{}
	for _, d := range found {
		if !seen[d.target] {
			seen[d.target], targets = true, append(targets, d.target)
		}
	}
	return targets
}

// isChosen reports whether t's rule lists a target, or t includes one of its headers.
func (f *finder) isChosen(t, to *group.Target) bool {
	return t.Rule != nil && slices.ContainsFunc(t.Rule.Deps, func(dep existing.Dep) bool { return dep.Label == to.Label() }) ||
		slices.ContainsFunc(f.needs[t].List, func(n Need) bool { return n.Kind == Header && n.Providers[0] == to })
}

// candidates returns the definitions under a name that fit a use.
func (f *finder) candidates(u use, name, scope string) (found []definition) {
	t := u.target
	gather := func(key definitionKey, exact bool) {
		for _, d := range f.definitions[key] {
			reachable := d.target == t || d.target.Form == existing.Library || t.Form == existing.Library && d.target.Form.IsProgram()
			// A back end that has no version of its own gets another's, so that it is skipped and does not fail to link.
			fallback := u.target.Backends.IsChoice() && !u.Device && d.scan.Language != scan.OpenCL
			if reachable && (fallback || linkable(d.scan.Language, u.scan.Language)) && d.scan.File != u.scan.File && d.matches(u.Need, exact) {
				found = append(found, d)
			}
		}
	}
	gather(definitionKey{name, scope, "//" + t.Package, nil}, u.Overloaded)
	if u.Header != nil {
		gather(definitionKey{name, scope, "", u.Header}, u.Overloaded)
	}
	inLibrary := slices.ContainsFunc(found, func(d definition) bool { return d.target == t || d.target.Form == existing.Library })
	if everywhere := (definitionKey{name: name, scope: scope}); !inLibrary && len(f.definitions[everywhere]) <= maxUnrelatedDefinitions {
		gather(everywhere, true)
	}
	return found
}

// linkable reports whether code in one language would be linked with code in another.
func linkable(a, b scan.Language) bool {
	return a == b || a != scan.OpenCL && b != scan.OpenCL && !(a.HasQualifiers() && b.HasQualifiers())
}

// matches reports whether d may define a need. exact asks for parameters that are spelt the same.
func (d definition) matches(need *scan.Need, exact bool) bool {
	if d.Name != need.Name {
		return d.Instance
	}
	samePath := strings.HasSuffix("::"+d.Path, "::"+need.Path) || strings.HasSuffix("::"+need.Path, "::"+d.Path)
	return d.Arity == need.Arity && samePath && (!exact || d.Signature == need.Signature || d.Instance && !need.Overloaded) &&
		(d.Device || d.Instance || need.Use&scan.ByHost != 0)
}

// prefer returns the definitions that are better, or all of them if none is.
func prefer(all []definition, better func(definition) bool) []definition {
	if len(all) < 2 || !slices.ContainsFunc(all, better) {
		return all
	}
	return slices.DeleteFunc(all, func(d definition) bool { return !better(d) })
}

func commonPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
