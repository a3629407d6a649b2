package check

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

const (
	managedCure = "HIP sets up every managed variable before any launch, so no kernel of the program would run there.\n" +
		"  Define the variable in code that is built for every GPU, or use hipMallocManaged."
	halvesCure = "The host and device compiles saw different code or flags: look for #if on __CUDA_ARCH__, __HIP_DEVICE_COMPILE__ or a processor's macro.\n" +
		"  If a name is meant for only some GPUs, add a pattern that matches it to allow."
	coverageCure = "Rebuild that code for the GPU, or take the GPU out of the build's architectures. If the code is meant for only some GPUs,\n" +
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
	m.loads = map[gpu.Arch][]*view{}
	for _, arch := range j.required(m.owners) {
		if err := j.load(arch); err != nil {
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
		c.fault(coverageCure, "there is no image for %s, only for %s%s%s", g.arch, names(m.builtFor()), g.place, sample(j.unserved[g]))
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

// gap is an architecture for which some source's code has no image at all.
type gap struct {
	arch  gpu.Arch
	place string
}

func (j *judgement) load(arch gpu.Arch) (err error) {
	if _, done := j.module.loads[arch]; done {
		return nil
	}
	if j.module.loads[arch], err = j.module.views(arch); j.module.loads[arch] != nil {
		j.served = with(j.served, arch)
	}
	for _, v := range j.module.loads[arch] {
		if !slices.ContainsFunc(j.loaded, func(other *view) bool { return other.arch == v.arch }) {
			j.loaded, j.found = append(j.loaded, v), with(j.found, v.arch)
			j.images++
		}
	}
	return err
}

// required lists the architectures that must find the code of some sources. With no source known, that is all of the build's.
func (j *judgement) required(owners []*source) []gpu.Arch {
	reached := func(list []gpu.Arch, more []gpu.Arch) []gpu.Arch {
		for _, arch := range more {
			if j.module.reaches(arch) {
				list = with(list, arch.Output())
			}
		}
		return list
	}
	var required []gpu.Arch
	for _, s := range owners {
		required = reached(required, s.Archs)
	}
	if len(owners) > 0 {
		return required
	}
	if required = reached(nil, j.manifest.Archs); required != nil {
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
	return slices.DeleteFunc(slices.Clone(j.sources.opaque), func(s *source) bool { return !defines(j.module.loads[s.Archs[0]], name) })
}

func defines(views []*view, name string) bool {
	return views != nil && !slices.ContainsFunc(views, func(v *view) bool {
		_, defined := v.defined[name]
		return !defined
	})
}

// checkRegistered looks for a name in the image of each architecture that must have it.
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
	var lacking []gpu.Arch
	for _, arch := range required {
		if err := j.load(arch); err != nil {
			return err
		}
		if j.module.loads[arch] == nil {
			g := gap{arch, cmp.Or(place(owners), detail+"in "+filepath.Base(j.file.path)+", from an object that no library lists")}
			j.gaps, j.unserved[g] = with(j.gaps, g), append(j.unserved[g], role.String()+" "+display(name))
		} else if !defines(j.module.loads[arch], name) {
			lacking = append(lacking, arch)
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
		for _, arch := range j.required(nil) {
			if err := j.load(arch); err != nil {
				return err
			}
			if !defines(j.module.loads[arch], name) {
				j.fault(managedCure, "managed variable %s is missing from %s%s", display(name), arch, place(j.ownersOf(name)))
			}
		}
	}
	return nil
}

// checkKernels looks for each kernel among the registered names.
func (j *judgement) checkKernels() (err error) {
	holders := map[string][]gpu.Arch{}
	for _, v := range j.loaded {
		for name, role := range v.defined {
			if _, registered := j.module.registered[name]; role == image.Kernel && !registered && !launchedByRuntime(name) && !j.allowed(name) {
				holders[name] = append(holders[name], v.arch)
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
