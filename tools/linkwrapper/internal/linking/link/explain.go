package link

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// The linker judges which symbols are wrong, since only it knows what is dead code and what the driver
// supplies. These patterns find them in the messages of nvlink, ptxas, NVVM and ld.lld.
const (
	undefinedMessages = `(?:Undefined reference to '|Unresolved extern \w+ '|undefined (?:\w+ )?symbol: )([^'\s]+)`
	duplicateMessages = `(?:Multiple definition of '|Linking globals named '|duplicate symbol: )([^'\s]+)`
)

// Limits on the length of an explanation.
const (
	maxProblems = 20
	maxPlaces   = 5
)

func symbolsIn(messages, pattern string) []string {
	var names []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(messages, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// explain returns a paragraph for each symbol, and then any command that mends some.
func (l *linker) explain(undefined, duplicate []string) []string {
	var problems, lackingRDC []string
	total := len(undefined) + len(duplicate)
	for _, name := range duplicate[:min(len(duplicate), maxProblems)] {
		problems = append(problems, l.explainDuplicate(name))
	}
	undefined = undefined[:min(len(undefined), maxProblems-len(problems))]
	sightings := l.search(undefined)
	for _, name := range undefined {
		problems = append(problems, l.explainUndefined(name, sightings[name]))
		if found := sightings[name]; len(found) > 0 && found[0].lacksRDC {
			lackingRDC = append(lackingRDC, found[0].Label)
		}
	}
	if total > len(problems) {
		problems = append(problems, fmt.Sprintf("and %d more symbols", total-len(problems)))
	}
	return append(problems, setRDC(lackingRDC)...)
}

// rows formats places under a heading, which must be as wide as "defined in".
func rows(heading string, places []string) string {
	if len(places) > maxPlaces {
		places = append(places[:maxPlaces:maxPlaces], fmt.Sprintf("and %d more", len(places)-maxPlaces))
	}
	var text string
	for _, place := range places {
		text += fmt.Sprintf("  %-10s  %s\n", heading, place)
		heading = ""
	}
	return text
}

// membersWith lists the chosen members that have a matching symbol. If fewer than expected do, LTO-IR must be the rest.
func (l *linker) membersWith(expected int, match func(image.Symbol) bool) []string {
	var found, opaque []string
	for _, m := range l.chosen {
		if m.opaque() {
			opaque = append(opaque, m.Origin.String()+", perhaps: it is LTO-IR, whose symbols cannot be read")
		} else if slices.ContainsFunc(m.symbols, match) {
			found = append(found, m.Origin.String())
		}
	}
	if len(found) < expected {
		return append(found, opaque...)
	}
	return found
}

func (l *linker) explainDuplicate(name string) string {
	definers := l.membersWith(2, func(s image.Symbol) bool { return s.Name == name && s.Strong() })
	cure := "Keep one definition, or make it inline or static."
	if strings.HasPrefix(name, input.HIPUnit) {
		cure = "One source is in the link twice, or two were compiled with the same -cuid."
	}
	return fmt.Sprintf("duplicate device symbol %s for %s\n%s  %s", display(name), l.Arch, rows("defined in", definers), cure)
}

func (l *linker) explainUndefined(name string, sightings []sighting) string {
	text := fmt.Sprintf("undefined device symbol %s for %s\n", display(name), l.Arch)
	text += rows("needed by", l.membersWith(1, func(s image.Symbol) bool { return s.Name == name && !s.Defined }))
	var places []string
	for _, s := range sightings {
		places = append(places, fmt.Sprintf("%s, but %s", s.Origin, s.obstacle))
	}
	text += rows("defined in", places)
	switch {
	case len(sightings) > 0:
		return text + "  " + sightings[0].cure
	case l.OpenMP:
		return text + "  " + l.openMPCure(name)
	case inDeviceRuntime(name):
		return text + "  It is part of CUDA's device runtime: link " + deviceRuntime + "."
	case strings.HasPrefix(name, "__ockl_") || strings.HasPrefix(name, "__ocml_"):
		return text + "  It is part of ROCm's device libraries: compile with --rocm-path, and without -nogpulib."
	case len(l.WithoutRDC) > 0:
		return text + rows("without RDC", l.WithoutRDC) +
			"  If one of those defines it, set rdc = True there. Otherwise add the library that does to deps."
	case l.job.Label != "":
		return text + "  Add the library that defines it to deps, with rdc = True."
	}
	return text + "  Add the file or library that defines it, compiled as relocatable device code."
}

func inDeviceRuntime(name string) bool {
	return strings.HasPrefix(name, "__cudaCDP") || strings.HasPrefix(name, "cuda")
}

// UnknownArch explains the messages of an NVIDIA tool that does not know its architecture, and otherwise returns "".
func UnknownArch(tool, messages string) string {
	match := regexp.MustCompile(`Value '([^']+)' is not defined for option '(?:gpu-name|arch)'`).FindStringSubmatch(messages)
	if match == nil {
		return ""
	}
	return fmt.Sprintf("%s does not know the architecture %s\n  Check its spelling, take it out of the build's architectures, or use a CUDA version that supports it.", filepath.Base(tool), match[1])
}

// rebuildCure is the cure for code that exists only as the given images.
func (l *linker) rebuildCure(o input.Origin, images []input.Image) string {
	cure := fmt.Sprintf("Rebuild %s for %s, or take %[2]s out of the build's architectures.", o.Library(), l.Arch)
	if slices.Contains(l.Elsewhere, o.File) {
		cure = fmt.Sprintf("Widen only_archs of %s to %s, or narrow only_archs of the code that needs it.", o.Library(), l.Arch)
	}
	for _, i := range images {
		switch {
		case i.Arch.Kind == gpu.AMDGPU && i.Arch.Processor == l.Arch.Processor:
			return cure + fmt.Sprintf("\n  Code for %s links only into an architecture that sets those features the same way.", i.Arch)
		case i.Arch.Generic() && l.Arch.Kind == gpu.AMDGPU:
			return cure + fmt.Sprintf("\n  Code for %s links only into %[1]s itself.", i.Arch)
		}
	}
	return cure
}
