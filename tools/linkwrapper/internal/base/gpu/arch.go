// Package gpu parses the names of GPU architectures and decides which code may be linked for which.
package gpu

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Kind is the sort of code that an architecture asks for.
type Kind string

// The kinds of architecture.
const (
	Cubin  Kind = "cubin"  // sm_80: NVIDIA machine code
	PTX    Kind = "ptx"    // compute_80: NVIDIA's virtual instruction set
	AMDGPU Kind = "amdgpu" // gfx90a:xnack-
	SPIRV  Kind = "spirv"
	CPU    Kind = "cpu"
)

// Vendor is the maker of a GPU, or empty for an architecture that belongs to none.
type Vendor string

// The vendors.
const (
	NVIDIA Vendor = "NVIDIA"
	AMD    Vendor = "AMD"
)

// SM is an NVIDIA architecture, real or virtual.
type SM struct {
	Number int    // 86 for sm_86
	Suffix string // "a" for this GPU alone, "f" for its family, or empty
}

func (s SM) String() string { return strconv.Itoa(s.Number) + s.Suffix }

// Setting is the state of an AMD target feature.
type Setting string

// The settings. OnOrAny is never parsed: it comes from version 3 code objects, whose single bit cannot tell the two apart.
const (
	Any     Setting = ""
	On      Setting = "+"
	Off     Setting = "-"
	OnOrAny Setting = "?"
)

// Arch is one architecture that device code is built for: a GPU, PTX, SPIR-V or, for OpenMP, the CPU.
// Two spellings of the same one give equal values.
type Arch struct {
	Kind Kind
	SM   SM // for Cubin and PTX
	From SM // the compute_80 of sm_86:compute_80, or zero

	// Processor is gfx90a, or empty for AMD bitcode that suits every processor.
	Processor      string
	SRAMECC, XNACK Setting
}

// Names are checked by shape alone, so that a new GPU needs no new release.
var (
	smShape        = regexp.MustCompile(`^([1-9][0-9]{1,2})([af]?)$`)
	processorShape = regexp.MustCompile(`^gfx[1-9][0-9]?([0-9][0-9a-f]|(-[0-9])?-generic)$`)
)

// Parse reads an architecture's name.
func Parse(name string) (Arch, error) {
	head, rest, more := strings.Cut(name, ":")
	switch {
	case name == "spirv64":
		return Arch{Kind: SPIRV}, nil
	case name == "cpu":
		return Arch{Kind: CPU}, nil
	case processorShape.MatchString(head):
		a := Arch{Kind: AMDGPU, Processor: head}
		if more && !a.setFeatures(strings.Split(rest, ":")) {
			return Arch{}, fmt.Errorf("bad features in architecture %q: give each of sramecc and xnack at most once, followed by + or -", name)
		}
		return a, nil
	}
	if sm, ok := parseSM(name, "compute_"); ok {
		return Arch{Kind: PTX, SM: sm}, nil
	}
	if sm, ok := parseSM(head, "sm_"); ok {
		from, ok := parseSM(rest, "compute_")
		switch {
		case !more || from == sm:
			return Arch{Kind: Cubin, SM: sm}, nil
		case ok && compiles(from, sm):
			return Arch{Kind: Cubin, SM: sm, From: from}, nil
		case ok:
			return Arch{}, fmt.Errorf("bad architecture %q: the PTX of %s cannot be compiled for %s", name, rest, head)
		}
	}
	return Arch{}, fmt.Errorf("unknown architecture %q: expected a name like sm_80, sm_90a, compute_90, sm_86:compute_80, gfx90a:xnack-, gfx11-generic, spirv64 or cpu", name)
}

func parseSM(name, prefix string) (SM, bool) {
	rest, ok := strings.CutPrefix(name, prefix)
	if !ok {
		return SM{}, false
	}
	match := smShape.FindStringSubmatch(rest)
	if match == nil {
		return SM{}, false
	}
	number, err := strconv.Atoi(match[1])
	return SM{number, match[2]}, err == nil
}

func (a *Arch) setFeatures(features []string) bool {
	for _, feature := range features {
		var setting *Setting
		switch feature {
		case "sramecc+", "sramecc-":
			setting = &a.SRAMECC
		case "xnack+", "xnack-":
			setting = &a.XNACK
		}
		if setting == nil || *setting != Any {
			return false
		}
		*setting = Setting(feature[len(feature)-1:])
	}
	return true
}

// String gives the canonical spelling.
func (a Arch) String() string {
	switch a.Kind {
	case Cubin:
		if a.From != (SM{}) {
			return "sm_" + a.SM.String() + ":compute_" + a.From.String()
		}
		return "sm_" + a.SM.String()
	case PTX:
		return "compute_" + a.SM.String()
	case AMDGPU:
		if a.Processor == "" {
			return "amdgcn"
		}
		return strings.Join(append([]string{a.Processor}, a.Features()...), ":")
	case SPIRV:
		return "spirv64"
	case CPU:
		return "cpu"
	}
	return "an unknown architecture"
}

// Features lists the AMD features that are not "any", in canonical order: sramecc+, xnack-.
func (a Arch) Features() []string {
	var features []string
	if a.SRAMECC != Any {
		features = append(features, "sramecc"+string(a.SRAMECC))
	}
	if a.XNACK != Any {
		features = append(features, "xnack"+string(a.XNACK))
	}
	return features
}

// Vendor says whose GPUs run the architecture.
func (a Arch) Vendor() Vendor {
	switch a.Kind {
	case Cubin, PTX:
		return NVIDIA
	case AMDGPU:
		return AMD
	}
	return ""
}

// Generic reports whether the architecture is an AMD family, such as gfx11-generic.
func (a Arch) Generic() bool { return strings.HasSuffix(a.Processor, "-generic") }

// Output gives the architecture as images name it, without the PTX that it is compiled from.
// As with nvcc, what is compiled from a family's PTX is code for that family.
func (a Arch) Output() Arch {
	if a.From.Suffix == "f" && a.SM.Suffix == "" {
		a.SM.Suffix = "f"
	}
	a.From = SM{}
	return a
}
