package plan

import (
	"slices"
	"strings"

	"rules_offload/gazelle_ext/scan"
)

// maxStrangers is how many definitions of one name are weighed when none shares a header or a
// package with the use. Past it the name is too common to say anything.
const maxStrangers = 64

// definitionKey finds the definitions of a name: all of them, or those of one package or header.
type definitionKey struct {
	name, scope string
	pkg         *Folder
	header      *scan.File
}

type definition struct {
	*scan.Symbol
	reading *reading
	target  *Target
}

// deviceCall is a use of device code in another file, which needs RDC on both sides.
type deviceCall struct {
	need *scan.Need
	from *file
	// to is nil when nothing in the tree defines the symbol.
	to *Target
}

func (l *linker) indexDefinitions(t *Target) {
	for _, rd := range t.readings {
		for i := range rd.Defines {
			def := definition{&rd.Defines[i], rd, t}
			add := func(key definitionKey) { l.definitions[key] = append(l.definitions[key], def) }
			key := definitionKey{name: def.Name, scope: def.Scope}
			if def.Instance && def.Arity < 0 {
				key.scope = "" // a class, which its members' uses know only by name
			}
			add(definitionKey{key.name, key.scope, t.Package, nil})
			if t.Form == Library {
				add(key)
			}
			if def.Header != nil {
				add(definitionKey{key.name, key.scope, nil, def.Header})
			}
		}
	}
}

// addSymbolDeps adds the libraries that define what t's sources use but that no include leads to.
func (l *linker) addSymbolDeps(t *Target) {
	for _, rd := range t.readings {
		for i := range rd.Needs {
			need := &rd.Needs[i]
			onDevice := rd.lang.HasQualifiers() && need.Device && (need.Use != scan.ByHost || need.Arity < 0)
			definers := l.definersOf(need, rd, t)
			if definers == nil && onDevice && !need.Implicit && !need.Overloaded && !isBuiltin(need.Name) {
				l.calls[t] = append(l.calls[t], deviceCall{need, rd.file, nil})
			}
			for _, to := range definers {
				if onDevice {
					l.calls[t] = append(l.calls[t], deviceCall{need, rd.file, to})
				}
				included := need.Header != nil && slices.Contains(fileOf(need.Header).owners, to)
				if to != t && to.Form == Library && !included {
					// Where there is no GPU code, the dependencies stay what gazelle_cc makes them.
					t.depend(Dep{Target: to, Optional: !t.Package.gpu && !to.Package.gpu})
				}
			}
		}
	}
	if t.Form == Test && t.readings != nil && !t.hasMain() {
		i := slices.IndexFunc(t.Package.Targets, func(o *Target) bool {
			return o.Form == Library && o.hasMain() && (o.Language() == scan.CC || o.Language() == t.Language())
		})
		if t.NeedsMain = i < 0 && (t.Author == Planner || t.Package.gpu); i >= 0 {
			t.depend(Dep{Target: t.Package.Targets[i]})
		}
	}
}

// isBuiltin reports whether the compiler supplies a device function that code may declare by itself.
func isBuiltin(name string) bool {
	return strings.HasPrefix(name, "__") || slices.Contains([]string{"printf", "vprintf", "malloc", "free"}, name)
}

// definersOf returns the targets that supply a need of t: one, or all that instantiate a template.
func (l *linker) definersOf(need *scan.Need, rd *reading, t *Target) (targets []*Target) {
	found := l.candidates(need, rd, t, need.Name, need.Scope)
	if found == nil && need.Scope != "" { // a member of a class template
		found = l.candidates(need, rd, t, need.Scope, "")
	} else if found == nil && need.Instance {
		found = l.candidates(need, rd, t, need.Name, "")
	}
	instances := slices.ContainsFunc(found, func(d definition) bool { return d.Instance })
	if !instances {
		for _, better := range []func(definition) bool{
			func(d definition) bool { return d.Signature == need.Signature },
			func(d definition) bool { return d.target == t },
			func(d definition) bool { return d.target.Form == Library },
			func(d definition) bool { return t.hasChosen(d.target) },
			func(d definition) bool {
				return need.Header != nil && slices.Contains(fileOf(need.Header).owners, d.target)
			},
			func(d definition) bool { return need.Header != nil && d.Header == need.Header },
			func(d definition) bool { return d.target.Package == t.Package },
			func(d definition) bool { return d.reading.lang == rd.lang },
		} {
			found = prefer(found, better)
		}
		if len(found) > 1 && found[0].target.Form == Library {
			likeness := func(d definition) int { return commonPrefix(d.reading.file.path, rd.file.path) }
			best := likeness(slices.MaxFunc(found, func(a, b definition) int { return likeness(a) - likeness(b) }))
			found = prefer(found, func(d definition) bool { return likeness(d) == best })
		}
	}
	for _, d := range found {
		if !slices.Contains(targets, d.target) {
			targets = append(targets, d.target)
		}
	}
	// Several programs may each supply what a library calls back, and a rule may select() among libraries.
	if len(targets) < 2 || instances || targets[0].Form != Library || t.hasChosen(targets[0]) {
		return targets
	}
	if t.Author != Person && !need.Implicit && (t.Package.gpu || targets[0].Package.gpu) {
		l.warn(t.Package, "%s uses %s, which both %s and %s define. Add the right one to the deps of %s, with \"# keep\".",
			rd.file.path, need, targets[0].Label(), targets[1].Label(), t.Label())
	}
	return nil
}

// hasChosen reports whether t depends on a target through an include, or because someone has said so.
func (t *Target) hasChosen(to *Target) bool { return slices.Contains(t.edges, edge{to: to}) }

// candidates returns the definitions under a name that could be the one that a need refers to.
func (l *linker) candidates(need *scan.Need, rd *reading, t *Target, name, scope string) (found []definition) {
	gather := func(key definitionKey, exact bool) {
		for _, d := range l.definitions[key] {
			reachable := d.target == t || d.target.Form == Library || t.Form == Library && d.target.Form.isProgram()
			if reachable && linkable(d.reading.lang, rd.lang) && d.reading.file != rd.file && d.matches(need, exact) {
				found = append(found, d)
			}
		}
	}
	gather(definitionKey{name, scope, t.Package, nil}, need.Overloaded)
	if need.Header != nil {
		gather(definitionKey{name, scope, nil, need.Header}, need.Overloaded)
	}
	inLibrary := slices.ContainsFunc(found, func(d definition) bool { return d.target == t || d.target.Form == Library })
	if everywhere := (definitionKey{name: name, scope: scope}); !inLibrary && len(l.definitions[everywhere]) <= maxStrangers {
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
