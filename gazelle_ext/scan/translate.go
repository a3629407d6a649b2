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
// It then reads the device code as other builds would, for what they need and define besides.
// Code that tests for the release of CUDA is read for each of the [Versions], and the results are added up.
// It fails with an [*Error] past a limit.
func (s *Scanner) Translate(source *File, lang Language, given []Define) (*Unit, error) {
	defer source.readings.setAside()()
	s.askedForRelease = false
	u, err := s.translate(input{source, lang, given, 0})
	for release := 1; err == nil && s.askedForRelease && release < len(s.releases); release++ {
		other, err := s.translate(input{source, lang, given, release})
		if err != nil {
			return nil, err
		}
		u.merge(other)
	}
	return u, err
}

// translate is Translate for one release of CUDA.
func (s *Scanner) translate(in input) (*Unit, error) {
	u, lang := &Unit{input: in}, in.lang
	t := translation{Scanner: s, unit: u, needs: needList{unit: u, index: map[Need]int{}}}
	if lang.HasQualifiers() {
		t.tour = &tour{}
	}
	host := s.preprocess(u, u.input, "", t.tour)
	if host.err != nil {
		return nil, host.err
	}
	u.Stops = host.stops
	for _, o := range host.outlines {
		u.Offloads, u.Threads = u.Offloads || o.pragmas&offloading != 0, u.Threads || o.pragmas&threading != 0
	}
	u.findTests(s, host.outlines[len(host.outlines)-1].spans)
	hostCode := t.describe(host)
	hostCode.listCalls(u)
	t.needs.add(hostCode, ByHost)
	if lang.HasQualifiers() {
		if err := t.readLikelyDevices(host, hostCode); err != nil {
			return nil, err
		}
		t.readOtherBuilds()
	}
	u.Includes, u.Optional = unique(u.Includes), unique(u.Optional)
	u.Kernels, u.DeviceFiles, u.Calls = compact(u.Kernels), compact(u.DeviceFiles), compact(u.Calls)
	u.Defines, u.OptionalDefines, u.Needs = compact(u.Defines), compact(u.OptionalDefines), slices.Clone(u.Needs)
	return u, nil
}

// translation is the state of Translate.
type translation struct {
	*Scanner
	unit  *Unit
	needs needList
	tour  *tour
	// device is the value of the device macro in the latest pass, and builds holds the outlines of each
	// pass for the device.
	device        string
	builds        [][]*outline
	hiddenKernels bool
}

// describe adds what a pass of the likeliest build defines to the unit, and searches its host code.
func (t *translation) describe(run *pass) *search {
	p := t.newProgram(t.unit.input.source, len(t.builds), run.outlines)
	p.describe(t.unit)
	p.listDefinitions(t.unit)
	return p.searchHost()
}

func (t *translation) addBuild(run *pass) {
	t.builds, t.hiddenKernels = append(t.builds, run.outlines), t.hiddenKernels || run.hiddenKernels
}

// readLikelyDevices lists the needs of the device code of the likeliest build.
func (t *translation) readLikelyDevices(host *pass, hostCode *search) error {
	values := compilers[t.unit.input.lang].deviceValues
	if !host.asksForDevice {
		t.device = values[len(values)-1]
		t.addBuild(host)
		t.needs.addDevice(hostCode.searchKernels(hostCode, false), ByKernel)
		return nil
	}
	t.tour = &tour{}
	for _, t.device = range values {
		run := t.preprocess(t.unit, t.unit.input, t.device, t.tour)
		if run.err != nil {
			return run.err
		}
		hostCode = t.describe(run)
		t.addBuild(run)
		if t.needs.addDevice(hostCode.searchKernels(hostCode, false), ByKernel); !run.asksForGPU {
			break
		}
	}
	return nil
}

// readOtherBuilds lists what device code may need and define in any build. It searches the
// declarations of all passes together, so that a chain of calls may cross conditions that no one pass
// met at once.
func (t *translation) readOtherBuilds() {
	t.tour.steering = true
	for len(t.tour.missed) > 0 && len(t.builds) < maxPasses-rdcPasses && t.takePass() {
	}
	t.searchBuilds(ByKernel)
	if t.tour.askedRDC == 0 {
		return
	}
	// Code that only a build with RDC compiles is no reason to turn RDC on.
	t.tour.allowRDC()
	for n := 0; n < rdcPasses && (n == 0 || len(t.tour.missed) > 0) && t.takePass(); n++ {
	}
	t.searchBuilds(ByExported)
}

// takePass makes one more pass of the tour. No build need take the branches that it does, so a fault
// only ends the tour.
func (t *translation) takePass() bool {
	missed := slices.Clone(t.tour.missed)
	run := t.preprocess(&Unit{}, t.unit.input, t.device, t.tour)
	if run.err != nil {
		t.tour.missed = missed
		return false
	}
	t.addBuild(run)
	return true
}

func (t *translation) searchBuilds(use Use) {
	p := &t.program
	p.addPasses(t.builds)
	untaken := t.tour.untaken()
	p.widen(t.tour)
	p.listOptionalDefinitions(t.unit)
	if !p.hasOpenDeclarations() && (len(t.builds) == 1 || use != ByKernel) {
		return
	}
	host := p.searchHost()
	host.addUnemitted()
	device := p.searchKernels(host, t.hiddenKernels)
	for _, name := range untaken {
		device.operatorsUsed |= p.names.all[name].operator
		device.follow(name, freely)
	}
	device.run()
	t.needs.addDevice(device, use)
}

// unique drops repeats and keeps the order.
func unique[T comparable](all []T) []T {
	const few = 16
	kept := all[:0]
	var seen map[T]bool
	if len(all) > few {
		seen = make(map[T]bool, len(all))
	}
	for _, x := range all {
		if seen[x] || seen == nil && slices.Contains(kept, x) {
			continue
		}
		if kept = append(kept, x); seen != nil {
			seen[x] = true
		}
	}
	return kept
}

// compact is unique for a list that is kept, and so should have no spare capacity.
func compact[T comparable](all []T) []T { return slices.Clone(unique(all)) }

func (u *Unit) findTests(s *Scanner, code []span) {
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
	for _, span := range code {
		u.TestCases = u.TestCases || slices.ContainsFunc(span.code().appendTo(nil), func(t token) bool {
			return s.names.is(t, testCase)
		})
	}
}

func (p *program) describe(u *Unit) {
	for i := range p.items {
		it := &p.items[i]
		u.Launches = u.Launches || it.has(launching)
		if !it.has(defined) {
			continue
		}
		u.Main = u.Main || it.name == idMain && it.kind == function && it.scope == none
		if it.kind == function {
			u.notePython(p.names.text(it.name))
		}
		u.InlineVariable = u.InlineVariable || it.kind == variable && it.entity.has(onDevice) && it.has(inlined) && !it.has(anywhere|internal|member|templated)
		u.DeviceLambda = u.DeviceLambda || it.has(closure)
		if it.has(kernel | entry) {
			u.Kernels = append(u.Kernels, p.symbol(it).String())
		}
		if n := len(u.DeviceFiles); it.entity.has(kernel|onDevice) && (n == 0 || u.DeviceFiles[n-1] != it.file) {
			u.DeviceFiles = append(u.DeviceFiles, it.file)
		}
	}
}

func (s *search) listCalls(u *Unit) {
	for i, why := range s.reached {
		if why == unreached || !s.items[i].has(onHost) {
			continue
		}
		for _, m := range s.items[i].mentions {
			if m.how&called != 0 && s.slots[s.slotOf(m.name)].count == 0 {
				u.Calls = append(u.Calls, s.names.text(m.name))
			}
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
		if u.input.source == nil {
			return "", nil
		}
		// A Unit does not keep its outlines, since they would outweigh all else.
		restore := u.input.source.readings.setAside()
		outlines := s.preprocess(&Unit{}, u.input, "", nil).outlines
		restore()
		for _, o := range outlines[:len(outlines)-1] {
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
