package scan

import (
	"path"
	"slices"
	"strings"
)

// hostOnlyFolders start the includes of libraries that hold no kernel template.
var hostOnlyFolders = strings.Fields(`sys/ linux/ arpa/ netinet/ hip/ cuda/std/ CL/ GL/ nvtx3/ absl/ benchmark/ boost/ catch2/
	doctest/ fmt/ gflags/ glog/ gmock/ google/ gtest/ nlohmann/ spdlog/`)

// mayHoldKernels reports whether a header outside the tree may run the types and functions that it is
// given on the device, as Thrust does. Those of the C and C++ libraries and of the runtimes do not.
func mayHoldKernels(header string) bool {
	if suffix := path.Ext(header); !strings.Contains(header, "/") {
		return suffix != "" && suffix != ".h"
	}
	return !slices.ContainsFunc(hostOnlyFolders, func(start string) bool { return strings.HasPrefix(header, start) })
}

// searchKernels starts from the device code that survives when nothing outside the unit can call in.
// hiddenKernels is set when headers outside the tree may hold kernel templates.
func (p *program) searchKernels(host *search, hiddenKernels bool) *search {
	device := p.newSearch(true)
	// isGeneric is set when host code may choose what device code runs, and on which types.
	isGeneric := hiddenKernels
	for _, i := range p.roots {
		if it := &p.items[i]; device.startsFrom(it, host) {
			device.reach(it, named)
			isGeneric = isGeneric || it.has(generic) && it.kind == function || it.kind == lambda
		}
	}
	for i, how := range host.used {
		if how&freely != 0 {
			device.takeFromHost(&p.slots[i], how, isGeneric)
		}
	}
	if isGeneric && p.tour != nil {
		device.takeLambdas(host)
	}
	if hiddenKernels {
		device.operatorsUsed = allOperators
	}
	device.run()
	return device
}

// startsFrom reports whether an item is compiled for the device although no device code uses it.
func (s *search) startsFrom(it *item, host *search) bool {
	switch {
	case !it.has(onDevice|kernel) && (s.tour == nil || !it.has(maybeDevice)):
		return false
	case it.kind == variable:
		return it.has(defined) || it.has(onDevice) && host.includes(it)
	case it.kind == lambda:
		return it.has(retained) || host.includes(it)
	}
	return it.has(defined) && (!it.has(templated) || host.includes(it))
}

// takeFromHost reaches what host code may hand to a template, given a name that it uses.
func (s *search) takeFromHost(slot *slot, how manner, isGeneric bool) {
	// The address of a kernel is mostly for the runtime, as in cudaFuncSetAttribute.
	passed := s.tour != nil && how&uncalled != 0 && !s.items[slot.namesakes].has(kernel)
	if isGeneric && (slot.isType || slot.awaited || passed) {
		s.follow(slot.name, freely)
	}
	for it := range s.members(slot.name) {
		if it.name == idCallOperator { // a functor
			s.reach(it, named)
		}
	}
	// Host code has no other reason to name a function that is only for the device.
	for it := range s.namesakes(slot.name) {
		if it.has(onHost) || it.kind == typeName {
			return
		}
	}
	s.used[s.slotOf(slot.name)] |= how & evaluated
	for it := range s.namesakes(slot.name) {
		if it.kind == function && !it.has(member|kernel) {
			s.reach(it, named)
		}
	}
}

// takeLambdas follows the lambdas of host code that have no qualifier.
func (s *search) takeLambdas(host *search) {
	for _, i := range host.found {
		it := &s.items[i]
		for _, m := range it.mentions {
			if m.how&inLambda != 0 && it.has(onHost) {
				s.follow(m.name, m.how)
				s.operatorsUsed |= it.operators
			}
		}
	}
}

// addUnemitted widens a search of host code to all that is not a template. Even an inline function
// that nothing calls instantiates the kernels that it launches.
func (s *search) addUnemitted() {
	if !slices.ContainsFunc(s.roots, func(i int32) bool {
		it := &s.items[i]
		return (it.has(templated) && it.kind == function || it.kind == lambda) && !s.includes(it)
	}) {
		return
	}
	for i := range s.items[1:] {
		if it := &s.items[i+1]; it.kind <= variable && !it.has(templated) && it.has(defined|unmarked) {
			s.reach(it, guessed)
		}
	}
	s.run()
}

// addExported widens a search of device code to the functions that other units could call.
func (s *search) addExported() {
	instantiated := map[token]bool{}
	for _, i := range s.own {
		switch it := &s.items[i]; {
		case !it.exported():
		case it.kind == typeName: // an explicit instantiation holds every member
			s.reach(it, named)
			if instantiated[it.name] {
				continue
			}
			instantiated[it.name] = true
			for m := range s.members(it.name) {
				s.reach(m, guessed)
			}
		case it.has(onDevice) || s.tour != nil && it.has(maybeDevice):
			s.reach(it, named)
		}
	}
	s.run()
}

// usesRuntime reports whether the code reached launches a kernel or calls the CUDA runtime. Code that
// is also for the host counts only when a build is known to compile it so.
func (s *search) usesRuntime() bool {
	return slices.ContainsFunc(s.found, func(i int32) bool {
		it := &s.items[i]
		return it.has(launching|callsRuntime) && it.kind != variable && it.has(onDevice|kernel) && (s.tour == nil || !it.has(onHost))
	})
}
