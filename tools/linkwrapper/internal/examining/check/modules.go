package check

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/target"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

const (
	managedCure = "HIP sets up every managed variable before any launch, so no kernel of the program would run there.\n" +
		"  Define the variable in code that is built for every GPU, or use hipMallocManaged."
	halvesCure = "The host and device compiles saw different code or flags: look for #if on __CUDA_ARCH__, __HIP_DEVICE_COMPILE__ or a processor's macro.\n" +
		"  If a name is meant for only some GPUs, add a pattern that matches it to allow."
	coverageCure = "Rebuild that code for the GPU, or take the GPU out of the build's targets. If the code is meant for only some GPUs,\n" +
		"  depend on it through an offload library with only_archs. If it chooses among its own modules, as a vendor's library does,\n" +
		"  add its label, or else its kernels' names, to allow."
)

// checkModule compares what the host registers in a module with what each GPU finds in it.
func (c *checker) checkModule(f *shipped, m *module) error {
	if excused(m.owners) {
		return nil
	}
	if err := m.dropDeviceRuntime(); err != nil {
		return err
	}
	j := judgement{checker: c, file: f, module: m, unserved: map[gap][]string{}}
	m.loads = map[target.Target][]*view{}
	for _, t := range j.required(m.owners) {
		if err := j.load(t); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.registered)) {
		if err := j.checkRegistered(name); err != nil {
			return err
		}
	}
	if err := j.checkManaged(); err != nil {
		return err
	}
	for _, g := range j.gaps {
		c.fault(coverageCure, "there is no image for %s, only for %s%s%s", g.target, names(m.builtFor()), g.place, sample(j.unserved[g]))
	}
	return j.checkKernels()
}

// judgement is the check of one module.
type judgement struct {
	*checker
	file     *shipped
	module   *module
	loaded   []*view // one for each image
	gaps     []gap
	unserved map[gap][]string
}

// gap is a target for which some source's code has no image at all.
type gap struct {
	target target.Target
	place  string
}

func (j *judgement) load(t target.Target) (err error) {
	if _, done := j.module.loads[t]; done {
		return nil
	}
	if j.module.loads[t], err = j.module.views(t); j.module.loads[t] != nil {
		j.served = with(j.served, t)
	}
	for _, v := range j.module.loads[t] {
		if !slices.ContainsFunc(j.loaded, func(other *view) bool { return other.target == v.target }) {
			j.loaded, j.found = append(j.loaded, v), with(j.found, v.target)
			j.images++
		}
	}
	return err
}

// required lists the targets that must find the code of some sources. With no source known, that is all of the build's.
func (j *judgement) required(owners []*source) []target.Target {
	reached := func(list []target.Target, more []target.Target) []target.Target {
		for _, t := range more {
			if j.module.reaches(t) {
				list = with(list, t.Output())
			}
		}
		return list
	}
	var required []target.Target
	for _, s := range owners {
		required = reached(required, s.Targets)
	}
	if len(owners) > 0 {
		return required
	}
	if required = reached(nil, j.manifest.Targets); required != nil {
		return required
	}
	return j.module.builtFor()
}

func (j *judgement) ownersOf(name string) []*source {
	if j.module.owners != nil {
		return j.module.owners
	}
	if owners := j.sources.byName[name]; owners != nil {
		return owners
	}
	// A name may be from narrowed LTO-IR if it is in an image that such code went into.
	return slices.DeleteFunc(slices.Clone(j.sources.opaque), func(s *source) bool { return !defines(j.module.loads[s.Targets[0]], name) })
}

func defines(views []*view, name string) bool {
	return views != nil && !slices.ContainsFunc(views, func(v *view) bool {
		_, defined := v.defined[name]
		return !defined
	})
}

// checkRegistered looks for a name in the image of each target that must have it.
func (j *judgement) checkRegistered(name string) error {
	role, owners := j.module.registered[name], j.ownersOf(name)
	if excused(owners) {
		return nil
	}
	j.counts[role]++
	if j.allowed(name) {
		return nil
	}
	required := j.required(owners)
	if len(j.module.builtFor()) == 0 {
		j.fault("", "%s %s is registered by the host in a module without images%s", role, display(name), place(owners))
		return nil
	}
	var lacking []target.Target
	for _, t := range required {
		if err := j.load(t); err != nil {
			return err
		}
		if j.module.loads[t] == nil {
			g := gap{t, cmp.Or(place(owners), detail+"in "+filepath.Base(j.file.path)+", from an object that no library lists")}
			j.gaps, j.unserved[g] = with(j.gaps, g), append(j.unserved[g], role.String()+" "+display(name))
		} else if !defines(j.module.loads[t], name) {
			lacking = append(lacking, t)
		}
	}
	if len(lacking) > 0 {
		cure := halvesCure
		if slices.ContainsFunc(owners, func(s *source) bool { return s.origin.Source == "" }) {
			cure = coverageCure // prebuilt code, whose PTX or whose member for this GPU is missing
		}
		j.fault(cure, "%s %s is registered by the host, but missing from %s%s%s", role, display(name), names(lacking), place(owners), spelling(name))
	}
	return nil
}

// checkManaged asks for HIP's managed variables on every GPU of the program, whatever their library is for.
func (j *judgement) checkManaged() error {
	for _, name := range j.module.managed {
		for _, t := range j.required(nil) {
			if err := j.load(t); err != nil {
				return err
			}
			if !defines(j.module.loads[t], name) {
				j.fault(managedCure, "managed variable %s is missing from %s%s", display(name), t, place(j.ownersOf(name)))
			}
		}
	}
	return nil
}

// checkKernels looks for each kernel among the registered names.
func (j *judgement) checkKernels() (err error) {
	holders := map[string][]target.Target{}
	for _, v := range j.loaded {
		for name, role := range v.defined {
			if _, registered := j.module.registered[name]; role == image.Kernel && !registered && !launchedByRuntime(name) && !j.allowed(name) {
				holders[name] = append(holders[name], v.target)
			}
		}
	}
	var linkedFrom map[string][]*source
	if len(holders) > 0 && j.module.owners == nil {
		linkedFrom, err = defining(j.job.Store, j.Libraries, holders)
	}
	for _, name := range slices.Sorted(maps.Keys(holders)) {
		owners := slices.Concat(j.module.owners, linkedFrom[name])
		if !excused(owners) {
			j.fault(halvesCure, "kernel %s is in %s, but the host never registers it%s%s", display(name), names(holders[name]), place(owners), spelling(name))
		}
	}
	return err
}
