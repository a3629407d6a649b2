package scan

import (
	"path"
	"slices"
	"strings"

	"rules_offload/internal/csource"
)

// Programs are built on Linux, so these are certain to be set or unset. Any other macro that the tree
// does not define counts as unset, but might be set by a flag or by a header outside the tree.
var (
	hostMacros  = defines("__linux__ __linux __unix__ __unix __STDC__")
	neverMacros = strings.Fields(`_WIN32 _WIN64 WIN32 WIN64 __WIN32__ _MSC_VER __CYGWIN__ __MINGW32__ __APPLE__
		__MACH__ __QNX__ __FreeBSD__ __CUDACC_RTC__ __HIPCC_RTC__`)
	// likelyMacros depend on the machine, and are typical of it.
	likelyMacros = defines("__x86_64__ __LP64__ __SSE__ __SSE2__")
	// versionMacros and cxxMacros are always set, and have a typical value.
	versionMacros = defines("__GNUC__=12")
	cxxMacros     = defines("__cplusplus=201703L")
)

// qualifiers are macros in both toolkits, and portable headers test for them.
var qualifiers = defines(`__global__=__global__ __device__=__device__ __host__=__host__ __shared__=__shared__
	__constant__=__constant__ __forceinline__=__forceinline__`)

// compiler lists the macros of one language's compiler.
type compiler struct {
	// identity is set in every pass, and unset in other languages.
	identity []Define
	// likely is set in every pass, to a typical value.
	likely []Define
	// deviceMacro is set in the device passes alone, to each of deviceValues in turn.
	deviceMacro  string
	deviceValues []string
}

var compilers = [Languages]compiler{
	CUDA: {
		identity:    defines("__CUDACC__ __NVCC__"),
		deviceMacro: "__CUDA_ARCH__",
		// An old GPU and a new one take both sides of most tests of the architecture.
		deviceValues: []string{"500", "900"},
	},
	HIP: {
		identity:     defines("__HIPCC__ __HIP__"),
		likely:       defines("__HIP_PLATFORM_AMD__ __clang__"),
		deviceMacro:  "__HIP_DEVICE_COMPILE__",
		deviceValues: []string{"1"},
	},
	OpenMP: {identity: defines("_OPENMP=202011")},
	OpenCL: {
		identity: defines("__OPENCL_VERSION__=120 __OPENCL_C_VERSION__=120"),
		likely: defines(`__kernel=__opencl_kernel kernel=__opencl_kernel __global= global= __local= local= __private=
			__constant=const constant=const`),
	},
}

func defines(list string) (all []Define) {
	for _, field := range strings.Fields(list) {
		name, value, valued := strings.Cut(field, "=")
		if !valued {
			value = "1"
		}
		all = append(all, Define{name, value})
	}
	return all
}

// predefine binds the macros that a pass starts with.
func (p *pass) predefine(in input, device string) {
	lang := in.lang
	p.defineAll(hostMacros, certain)
	p.defineAll(versionMacros, certainlyDefined)
	p.defineAll(likelyMacros, uncertain)
	p.defineVersions(in)
	for _, name := range neverMacros {
		p.bind(p.names.intern(name), nil, certain)
	}
	if suffix := path.Ext(in.source.Path); lang.HasQualifiers() || suffix != ".c" && suffix != ".cl" {
		p.defineAll(cxxMacros, certainlyDefined)
	}
	for other := CUDA; other < Languages; other++ {
		c := compilers[other]
		for _, d := range c.identity {
			var m *macro
			if other == lang {
				m = p.macroFor(d)
			}
			sure := certain
			// A flag turns OpenMP's threads on in any language, and clang may stand in for nvcc.
			if other == OpenMP && lang != OpenMP || d.Name == "__NVCC__" && lang == CUDA {
				sure = uncertain
			}
			p.bind(p.names.intern(d.Name), m, sure).asked = &p.unit.Asks[other]
		}
		if c.deviceMacro != "" {
			p.bind(p.names.intern(c.deviceMacro), nil, certain)
		}
	}
	p.defineAll(compilers[lang].likely, uncertain)
	if c := compilers[lang]; lang.HasQualifiers() {
		p.defineAll(qualifiers, certain)
		p.bind(p.names.intern(c.deviceMacro), nil, certain).asked = &p.asksForDevice
		if device != "" {
			m := p.macroFor(Define{c.deviceMacro, device})
			p.bind(m.name, m, certainlyDefined).asked = &p.asksForDevice
		}
	}
	p.defineAll(in.given, certain)
}

func (p *pass) defineAll(all []Define, c certainty) {
	for _, d := range all {
		m := p.macroFor(d)
		p.bind(m.name, m, c)
	}
}

// macroFor lexes a Define, once.
func (s *Scanner) macroFor(d Define) *macro {
	m := s.predefined[d]
	if m == nil {
		l := lexer{Scanner: s, file: &File{}, text: csource.Text{Code: d.Name + " " + d.Value}, inDirective: true}
		m = l.definition()
		s.predefined[d] = m
	}
	return m
}

// IsNeverSet reports whether a macro is that of another system, or of a compiler that runs with the program.
func IsNeverSet(macro string) bool { return slices.Contains(neverMacros, macro) }
