package check

import (
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// Provenance says which library and source each part of a built file's device code is from.
type Provenance struct {
	// Files are the file itself, and then the build's shared libraries that it loads.
	Files []input.Origin

	checker     checker
	relocatable map[string]*source // by fingerprint
}

// Trace reads a program or a shared library, and what the build's manifest says that it was linked from.
func Trace(j *job.Job, file, manifest string) (*Provenance, error) {
	p := &Provenance{checker: newChecker(j, Options{File: file, Manifest: manifest}), relocatable: map[string]*source{}}
	c := &p.checker
	for _, step := range []func() error{c.readBuild, c.readFiles, c.readSources} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	for _, f := range c.files {
		origin := input.Origin{File: f.path}
		if f.library != nil {
			origin.Label = f.library.Label
		}
		p.Files = append(p.Files, origin)
	}
	for _, s := range c.sources.all {
		for _, object := range s.objects {
			contents, err := input.Unpack(j.Store, object)
			if err != nil {
				return nil, err
			}
			for _, unit := range contents.Units {
				if unit.Sealed {
					continue
				}
				key, err := fingerprint(unit.Images)
				if err != nil {
					return nil, err
				}
				p.relocatable[key] = s
			}
		}
	}
	return p, nil
}

// OfUnit finds the source that some images were compiled from. Those of a device link have none.
func (p *Provenance) OfUnit(unit input.Unit) (origin input.Origin, found bool, err error) {
	key, err := fingerprint(unit.Images)
	if err != nil {
		return origin, false, err
	}
	if s := p.relocatable[key]; s != nil {
		return s.origin, true, nil
	}
	if owners := p.checker.sources.byFingerprint[key]; owners != nil {
		return owners[0].origin, true, nil
	}
	return origin, false, nil
}

// OfKernel finds the source of a kernel in a device link. Of several that instantiate one template, it gives the first.
func (p *Provenance) OfKernel(symbol string) (origin input.Origin, found bool) {
	if owners := p.checker.sources.byName[symbol]; owners != nil {
		return owners[0].origin, true
	}
	return origin, false
}

// IsRuntimeKernel reports whether a kernel is the vendor's or the compiler's own, which no program launches.
func IsRuntimeKernel(symbol string) bool { return launchedByRuntime(symbol) }
