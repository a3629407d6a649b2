package scan

import (
	"cmp"
	"fmt"
	"slices"
)

// Versions holds the releases of the toolkits that a tree is built with, each as "MAJOR.MINOR". The macros of
// a toolkit that has none are unset.
type Versions struct {
	// CUDA may have several, the default first. Code that tests for the release is read for each.
	CUDA []string
	ROCm string
}

// release holds the macros that tell one release of CUDA from another.
type release struct {
	// library comes from the toolkit's headers, which any language may include, and compiler from nvcc.
	library, compiler []Define
}

// cudaReleases returns one at least.
func (v Versions) cudaReleases() (all []release) {
	for _, version := range v.CUDA {
		if major, minor, ok := parseVersion(version); ok {
			all = append(all, release{
				library:  defines(fmt.Sprintf("CUDA_VERSION=%d CUDART_VERSION=%[1]d", major*1000+minor*10)),
				compiler: defines(fmt.Sprintf("__CUDACC_VER_MAJOR__=%d __CUDACC_VER_MINOR__=%d", major, minor)),
			})
		}
	}
	if all == nil {
		return []release{{}}
	}
	return all
}

func (v Versions) rocmMacros() []Define {
	major, minor, ok := parseVersion(v.ROCm)
	if !ok {
		return nil
	}
	return defines(fmt.Sprintf("HIP_VERSION=%d HIP_VERSION_MAJOR=%d HIP_VERSION_MINOR=%d", major*10_000_000+minor*100_000, major, minor))
}

func parseVersion(version string) (major, minor int, ok bool) {
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return major, minor, err == nil
}

// defineVersions binds the toolkits' macros. They are uncertain, since a build may choose a toolkit in
// ways that the tree does not show, so the branches for other releases still count as optional.
func (p *pass) defineVersions(in input) {
	p.defineAll(p.rocm, uncertain)
	bind := func(macros []Define) {
		for _, d := range macros {
			m := p.macroFor(d)
			p.bind(m.name, m, uncertain).asked = &p.askedForRelease
		}
	}
	if bind(p.releases[in.release].library); in.lang == CUDA {
		bind(p.releases[in.release].compiler)
	}
}

// merge adds what the same source includes, defines and needs under another release.
func (u *Unit) merge(other *Unit) {
	u.ReleaseDefines = union(u.ReleaseDefines, inOneOnly(u.Defines, other.Defines))
	u.Includes, u.Optional = union(u.Includes, other.Includes), union(u.Optional, other.Optional)
	u.Kernels, u.DeviceFiles, u.Calls = union(u.Kernels, other.Kernels), union(u.DeviceFiles, other.DeviceFiles), union(u.Calls, other.Calls)
	u.Defines, u.OptionalDefines, u.Needs = union(u.Defines, other.Defines), union(u.OptionalDefines, other.OptionalDefines), union(u.Needs, other.Needs)
	// A source that stops under one release is still built for the others.
	u.Stops = slices.DeleteFunc(u.Stops, func(s Stop) bool { return !slices.Contains(other.Stops, s) })
	u.Framework, u.PythonModule = cmp.Or(u.Framework, other.Framework), cmp.Or(u.PythonModule, other.PythonModule)
	others := other.flags()
	for i, flag := range u.flags() {
		*flag = *flag || *others[i]
	}
}

func (u *Unit) flags() []*bool {
	all := []*bool{&u.Main, &u.TestCases, &u.TorchOperators, &u.Launches, &u.DeviceLambda, &u.DeviceRuntime, &u.InlineVariable, &u.Offloads, &u.Threads}
	for lang := range u.Asks {
		all = append(all, &u.Asks[lang])
	}
	return all
}

// inOneOnly returns what just one of two lists has. Neither may have repeats.
func inOneOnly[T comparable](a, b []T) []T {
	both, counts := slices.Concat(a, b), map[T]int{}
	for _, x := range both {
		counts[x]++
	}
	return slices.DeleteFunc(both, func(x T) bool { return counts[x] > 1 })
}

func union[T comparable](a, b []T) []T { return compact(slices.Concat(a, b)) }
