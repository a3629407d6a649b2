package link

import (
	"fmt"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/symbol"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// sighting is a definition of a missing symbol that the link could not use.
type sighting struct {
	input.Origin
	images         []input.Image // only their architectures
	obstacle, cure string
	lacksRDC       bool // setting rdc on its label is the cure
}

type searcher struct {
	*linker
	sightings map[string][]sighting // holds a key for each missing symbol
}

// search reads every image of every input again, this time for any architecture. Only a failed link pays for that.
func (l *linker) search(names []string) map[string][]sighting {
	if len(names) == 0 {
		return nil
	}
	s := searcher{l, map[string][]sighting{}}
	for _, name := range names {
		s.sightings[name] = nil
	}
	files := slices.Clone(l.files)
	for _, path := range l.Elsewhere {
		files = append(files, input.Origin{File: path, Label: l.Labels[path]})
	}
	for _, file := range files {
		if err := input.Members(l.job.Store, file, s.searchMember); err != nil {
			l.job.Warnf("while looking for the missing symbols: %v", err)
		}
	}
	s.sightWithoutRDC()
	return s.sightings
}

func (s searcher) searchMember(m input.Member) error {
	contents, err := input.Unpack(s.job.Store, m)
	if err == image.ErrUnknown {
		return nil
	}
	if err != nil {
		return err
	}
	if contents.Linked {
		return nil
	}
	seen := map[string]bool{}
	for _, unit := range contents.Units {
		for i := range unit.Images {
			if !s.OpenMP && unit.Images[i].Arch.Vendor() != s.Arch.Vendor() {
				continue
			}
			info, err := unit.Images[i].Read()
			if err != nil {
				return err
			}
			for _, definition := range info.Symbols {
				name := symbol.Original(definition.Name)
				if _, missing := s.sightings[name]; missing && definition.Defined {
					s.addImage(name, unit, input.Image{Arch: unit.Images[i].Arch}, definition)
					seen[name] = true
				}
			}
		}
	}
	if !contents.Host {
		return nil
	}
	// Without RDC a device function is inlined or dropped, but nvcc leaves a host symbol of the same name.
	info, err := image.Read(m.Data)
	if err != nil {
		return err
	}
	sealed := slices.ContainsFunc(contents.Units, func(u input.Unit) bool { return u.Sealed })
	for _, definition := range info.Symbols {
		if _, missing := s.sightings[definition.Name]; !missing || !definition.Defined || seen[definition.Name] {
			continue
		}
		found := sighting{Origin: m.Origin, obstacle: "only as host code", cure: "Mark its definition __device__, and compile that source for the GPU."}
		if s.OpenMP {
			found.cure = declareTarget
		} else if sealed {
			found = s.withoutRDC(m.Origin)
		}
		s.add(definition.Name, found)
	}
	return nil
}

func (s searcher) addImage(name string, unit input.Unit, i input.Image, definition image.Symbol) {
	switch {
	case unit.Sealed:
		s.add(name, s.withoutRDC(unit.Origin))
	case definition.Local || name != definition.Name:
		s.add(name, sighting{Origin: unit.Origin, obstacle: "it is static there", cure: "Remove static from its definition, and compile it as relocatable device code."})
	default:
		found := sighting{Origin: unit.Origin}
		if earlier := s.find(name, unit.Origin); earlier != nil {
			found = *earlier
		}
		found.images = append(found.images, i)
		found.obstacle, found.cure = "only for "+input.Archs(found.images), s.rebuildCure(unit.Origin, found.images)
		s.add(name, found)
	}
}

func (s searcher) withoutRDC(o input.Origin) sighting {
	option := "nvcc -dc or clang -fgpu-rdc"
	if s.vendor == (amd{}) {
		option = "-fgpu-rdc"
	}
	return sighting{Origin: o, obstacle: "compiled without RDC", cure: fmt.Sprintf("Rebuild %s as relocatable device code, with %s.", o.Library(), option)}
}

// find matches by name, since a library has one device archive for each architecture.
func (s searcher) find(name string, o input.Origin) *sighting {
	for i := range s.sightings[name] {
		if earlier := &s.sightings[name][i]; earlier.Origin.String() == o.String() {
			return earlier
		}
	}
	return nil
}

func (s searcher) add(name string, found sighting) {
	if earlier := s.find(name, found.Origin); earlier != nil {
		*earlier = found
	} else if len(s.sightings[name]) < maxPlaces {
		s.sightings[name] = append(s.sightings[name], found)
	}
}
