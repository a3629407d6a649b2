package link

import (
	"cmp"
	"fmt"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// pick is an image that suits the architecture, and how exactly.
type pick struct {
	*input.Image
	distance int
}

// pick returns the most exact image of each source in a unit.
func (l *linker) pick(unit input.Unit) ([]pick, error) {
	var fitting []pick
	for i := range unit.Images {
		if distance, fits := l.distance(&unit.Images[i]); fits {
			fitting = append(fitting, pick{&unit.Images[i], distance})
		}
	}
	slices.SortStableFunc(fitting, func(a, b pick) int { return cmp.Compare(a.distance, b.distance) })
	if !unit.Loose || len(fitting) < 2 {
		return fitting[:min(1, len(fitting))], nil
	}
	var picks []pick
	sources := sourceSet{}
	for _, p := range fitting {
		info, err := p.Read()
		if err != nil {
			return nil, err
		}
		if distance, seen := sources.find(info); !seen || distance == p.distance {
			picks = append(picks, p)
			sources.add(info, p.distance)
		}
	}
	return picks, nil
}

// distance ranks LTO-IR first if the user asked nvlink for LTO, and otherwise last.
func (l *linker) distance(i *input.Image) (int, bool) {
	const beyondPTX = 1 << 20
	if i.Format != image.LTOIR {
		return l.Arch.Distance(i.Arch)
	}
	distance, fits := l.Arch.Distance(gpu.Arch{Kind: gpu.PTX, SM: i.Arch.SM})
	if l.wantsLTO() {
		return distance - beyondPTX, fits
	}
	return distance + beyondPTX, fits
}

// sourceSet recognises other builds of the same sources by their symbols: those that only one source may
// define or, where an image has none, all that it defines. It maps each to the distance of its image.
type sourceSet map[string]int

func marks(info *image.Info) []string {
	var strong, all []string
	for _, s := range info.Symbols {
		if s.Strong() {
			strong = append(strong, s.Name)
		} else if s.Defined {
			all = append(all, s.Name)
		}
	}
	if len(strong) > 0 {
		return strong
	}
	slices.Sort(all)
	return []string{fmt.Sprintf("%q", all)}
}

func (set sourceSet) add(info *image.Info, distance int) {
	for _, mark := range marks(info) {
		set[mark] = distance
	}
}

func (set sourceSet) find(info *image.Info) (distance int, found bool) {
	for _, mark := range marks(info) {
		if distance, found = set[mark]; found {
			break
		}
	}
	return distance, found
}

// misfit is a source with kernels or variables for the architecture's vendor, but no image for the architecture.
type misfit struct {
	input.Origin
	images  []input.Image // only their architectures
	symbols []image.Symbol
	// fatal says that host code certainly registers the symbols.
	fatal bool
}

func (l *linker) noteMisfits(unit input.Unit, picks []pick, inHost bool) error {
	if len(picks) == len(unit.Images) || len(picks) > 0 && !unit.Loose {
		return nil
	}
	sources := sourceSet{}
	for _, p := range picks {
		info, err := p.Read()
		if err != nil {
			return err
		}
		sources.add(info, 0)
	}
	m := misfit{Origin: unit.Origin, fatal: inHost && len(picks) == 0}
	for i := range unit.Images {
		other := &unit.Images[i]
		// One OpenMP registration serves all vendors, though their images of one source hold different symbols.
		if other.Arch.Vendor() != l.Arch.Vendor() && (!l.OpenMP || len(picks) > 0) {
			continue
		}
		info, err := other.Read()
		if err != nil {
			return err
		}
		if _, picked := sources.find(info); picked {
			continue
		}
		m.images = append(m.images, input.Image{Arch: other.Arch})
		for _, s := range info.Symbols {
			if s.Registered() {
				m.symbols = append(m.symbols, s)
			}
		}
	}
	if len(m.symbols) > 0 {
		l.misfits = append(l.misfits, m)
	}
	return nil
}

// checkMisfits makes sure that no kernel or variable is left out in silence.
func (l *linker) checkMisfits() error {
	if len(l.misfits) == 0 {
		return nil
	}
	defined := map[string]bool{}
	for _, m := range l.chosen {
		for _, s := range m.symbols {
			defined[s.Name] = defined[s.Name] || s.Defined
		}
	}
	for _, m := range l.misfits {
		i := slices.IndexFunc(m.symbols, func(s image.Symbol) bool { return !defined[s.Name] })
		if i < 0 {
			continue
		}
		if m.fatal {
			return l.nothingForArch(m.Origin, m.images, describe(m.symbols[i]))
		}
		l.job.Warnf("the image for %s lacks the %s, which %s has only for %s", l.Arch, describe(m.symbols[i]), m.Origin, input.Archs(m.images))
	}
	return nil
}

// nothingForArch is the error for an input or member that was built for other architectures only.
func (l *linker) nothingForArch(o input.Origin, images []input.Image, lost string) error {
	message := fmt.Sprintf("%s has no device code for %s\n  built for   %s\n", o, l.Arch, input.Archs(images))
	if lost != "" {
		message += fmt.Sprintf("  would lose  the %s\n", lost)
	}
	return fmt.Errorf("%s  %s", message, l.rebuildCure(o, images))
}
