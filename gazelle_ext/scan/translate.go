package scan

import (
	"slices"
	"strings"
)

// frameworks maps the start of an include's path to the test framework that it belongs to.
var frameworks = [][2]string{
	{"gtest/", "gtest"}, {"gmock/", "gtest"}, {"catch2/", "catch2"}, {"catch.hpp", "catch2"},
	{"doctest/", "doctest"}, {"doctest.h", "doctest"}, {"boost/test/", "boost"},
}

// Translate preprocesses source in a language, with some macros given, and describes the result.
// As a compiler does, it reads GPU code once for the host and again for the device when the two differ.
// It fails with an [*Error] past a limit.
func (s *Scanner) Translate(source *File, lang Language, given []Define) (*Unit, error) {
	u := &Unit{input: input{source, lang, given}}
	host := s.preprocess(u, u.input, "", nil)
	if host.err != nil {
		return nil, host.err
	}
	u.outlines = host.outlines
	u.Offloads = slices.ContainsFunc(u.outlines, func(o *outline) bool { return o.offloads })
	u.findTests(s)
	p := s.newProgram(source, host.outlines)
	hostCode := p.searchHost()
	p.describe(u)
	p.listDefinitions(u)
	p.listCalls(u, hostCode)
	needs := needList{unit: u, index: map[Symbol]int{}}
	needs.add(hostCode, ByHost)
	if lang.HasQualifiers() && !host.asksForDevice {
		needs.addDevice(hostCode)
	} else {
		for _, value := range compilers[lang].deviceValues {
			device := s.preprocess(u, u.input, value, nil)
			if device.err != nil {
				return nil, device.err
			}
			p := s.newProgram(source, device.outlines)
			p.describe(u)
			p.listDefinitions(u)
			needs.addDevice(p.searchHost())
		}
	}
	u.Includes, u.Optional, u.Defines = unique(u.Includes), unique(u.Optional), unique(u.Defines)
	u.Kernels, u.DeviceFiles, u.Calls = unique(u.Kernels), unique(u.DeviceFiles), unique(u.Calls)
	return u, nil
}

// unique drops repeats and keeps the order.
func unique[T comparable](all []T) []T {
	seen := make(map[T]bool, len(all))
	return slices.DeleteFunc(all, func(x T) bool {
		repeated := seen[x]
		seen[x] = true
		return repeated
	})
}

func (u *Unit) findTests(s *Scanner) {
	for _, inc := range u.Includes {
		for _, f := range frameworks {
			if strings.HasPrefix(inc.Path, f[0]) {
				u.Framework = f[1]
			}
		}
	}
	if u.Framework == "" {
		return
	}
	// Cases are looked for before expansion, because a framework in the tree defines its macros.
	for _, span := range u.outlines[len(u.outlines)-1].spans {
		u.TestCases = u.TestCases || slices.ContainsFunc(span.code().appendTo(nil), func(t token) bool {
			return s.names.is(t, testCase)
		})
	}
}

func (p *program) describe(u *Unit) {
	for _, e := range p.entities {
		u.Launches = u.Launches || e.has(launching)
		if !e.has(defined) {
			continue
		}
		u.Main = u.Main || e.name == idMain && e.kind == function && e.scope == none
		u.DeviceLambda = u.DeviceLambda || e.kind == lambda
		if e.has(kernel | entry) {
			u.Kernels = append(u.Kernels, p.symbol(e).String())
		}
		if e.has(kernel | onDevice) {
			u.DeviceFiles = append(u.DeviceFiles, e.file)
		}
	}
}

func (p *program) symbol(e *entity) Symbol {
	s := Symbol{
		Name: p.names.text(e.name), Scope: p.names.text(e.scope), Path: e.path,
		Arity: e.arity, Signature: e.signature,
		Device: e.has(kernel | onDevice), Instance: e.has(instance),
	}
	if e.file != p.source {
		s.Header = e.file
	}
	return s
}

// twins reports whether a and b may be the same function or variable, or overloads with one arity.
func twins(a, b *entity) bool {
	return a.kind == b.kind && a.arity == b.arity && (a.scope == b.scope || a.has(friend) || b.has(friend))
}

// maxTwins bounds the entities of one name that are compared, so that the time stays linear.
const maxTwins = 1000

func (p *program) namesakes(e *entity) []*entity {
	all := p.byName[e.name]
	return all[:min(len(all), maxTwins)]
}

func (p *program) listDefinitions(u *Unit) {
	for _, e := range p.entities {
		if !e.exported() || e.name == idMain {
			continue
		}
		s := p.symbol(e)
		// A constant is private to its unit unless some declaration makes it extern.
		public := e.kind != variable || !e.has(constant) || e.has(extern|qualified)
		s.Header = nil
		for _, d := range p.namesakes(e) {
			if d.has(defined) || !twins(e, d) {
				continue
			}
			public = public && !d.has(internal) || d.has(extern)
			s.Device = s.Device || d.has(kernel|onDevice) && e.has(qualified)
			if d.has(cLinkage) {
				s.Scope, s.Path = "", ""
			}
			if d.file != p.source && (s.Header == nil || d.signature == e.signature) {
				s.Header = d.file
			}
		}
		if public {
			u.Defines = append(u.Defines, s)
		}
	}
}

func (p *program) listCalls(u *Unit, host *search) {
	for _, e := range p.entities {
		if !host.includes(e) || !e.has(onHost) {
			continue
		}
		for _, m := range e.mentions {
			if m.called && p.byName[m.name] == nil {
				u.Calls = append(u.Calls, p.names.text(m.name))
			}
		}
	}
}

// needList merges the needs that several searches find.
type needList struct {
	unit  *Unit
	index map[Symbol]int
}

func (l *needList) addDevice(host *search) {
	device := host.searchKernels(host)
	l.add(device, ByKernel)
	for e := range device.reached {
		callsRuntime := slices.ContainsFunc(e.mentions, func(m mention) bool {
			return m.called && host.names.is(m.name, runtimeAPI)
		})
		if e.kind != variable && (e.has(launching) || callsRuntime) {
			l.unit.DeviceRuntime = true
		}
	}
	device.addExported()
	l.add(device, ByExported)
}

// add lists the declarations that s reached and that nothing in the unit defines.
func (l *needList) add(s *search, use Use) {
	for _, e := range s.entities {
		named, reached := s.reached[e]
		if !reached || e.has(defined|internal) {
			continue
		}
		externTemplate := e.has(instance) && e.has(extern)
		if s.device && (externTemplate || !e.has(onDevice|kernel)) {
			continue
		}
		need := Need{Symbol: s.symbol(e), Use: use, Implicit: !named}
		satisfied := false
		for _, d := range s.namesakes(e) {
			if d.has(defined) && twins(e, d) && (!externTemplate || d.has(instance)) {
				need.Overloaded = true
				satisfied = satisfied || d.signature == e.signature
			}
		}
		if satisfied {
			continue
		}
		if i, ok := l.index[need.Symbol]; ok {
			l.unit.Needs[i].Use |= use
		} else {
			l.index[need.Symbol] = len(l.unit.Needs)
			l.unit.Needs = append(l.unit.Needs, need)
		}
	}
}

// Diverges compares two units of one source. It returns an inline host function that has another body
// in each, with the header that holds it, or nil.
func (s *Scanner) Diverges(a, b *Unit) (name string, header *File) {
	type key struct {
		file        *File
		name, scope token
		signature   uint32
	}
	bodies := map[key][]uint32{}
	for _, u := range []*Unit{a, b} {
		for _, o := range u.outlines[:len(u.outlines)-1] {
			for _, e := range o.entities {
				if e.kind != function || !e.has(defined) || !e.has(onHost) || e.has(internal) {
					continue
				}
				k := key{e.file, e.name, e.scope, e.signature}
				if u == a {
					bodies[k] = append(bodies[k], e.body)
				} else if bodies[k] != nil && !slices.Contains(bodies[k], e.body) {
					return s.names.text(e.name), e.file
				}
			}
		}
	}
	return "", nil
}
