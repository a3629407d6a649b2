package check

import (
	"slices"
	"strings"
)

// stubPrefix starts the name of the function through which nvcc's host code launches a kernel template.
// Where the device compile made no such kernel, that function does nothing, and the rules' nvcc_stub_guard.h
// leaves its name in the program as a string.
const stubPrefix = "__wrapper__device_stub_"

const stubCure = "nvcc makes a kernel of a template only if the device compile sees it used. Move the launch, or an explicit instantiation,\n" +
	"  out of the #if on __CUDA_ARCH__."

// isStub passes over mangled names, which a sanitizer or a coverage build keeps for every stub.
func isStub(text string) bool {
	before, _, found := strings.Cut(text, stubPrefix)
	return found && !strings.Contains(before, "_Z")
}

// emptyStubs lists the launch stubs that have no kernel behind them.
func emptyStubs(f *shipped) (stubs []string, err error) {
	if !f.hasWrappers() {
		return nil, nil
	}
	err = constants(f.File, f.data, func(text string) {
		if isStub(text) {
			stubs = with(stubs, text)
		}
	})
	slices.Sort(stubs)
	return stubs, err
}

func (c *checker) checkStubs(f *shipped) {
	for _, stub := range f.emptyStubs {
		_, kernel, _ := strings.Cut(stub, stubPrefix)
		if owners := c.sources.byName[stub]; !c.allowed(kernel) && !excused(owners) {
			c.fault(stubCure, "kernel %s is launched by the host, but was compiled for no GPU%s", display(kernel), place(owners))
		}
	}
}
