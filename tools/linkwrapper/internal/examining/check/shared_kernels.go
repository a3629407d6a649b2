package check

import (
	"cmp"
	"maps"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
)

const sharedCure = "The runtime has one entry for a kernel that several sources instantiate. Give the narrowed library a kernel of its own,\n" +
	"  with another template argument or in an anonymous namespace, or build it for every GPU."

// checkShared asks for a kernel that several modules register on the architectures of them all, in each module that it may be
// launched from. HIP's runtime keeps the first registration. NVIDIA does not say which one its runtime keeps.
func (c *checker) checkShared(f *shipped) error {
	for _, k := range slices.SortedFunc(maps.Keys(f.registrars), func(a, b kernel) int { return cmp.Compare(a.hostFunction, b.hostFunction) }) {
		modules := slices.DeleteFunc(slices.Clone(f.registrars[k]), func(m *module) bool { return excused(m.owners) })
		if len(modules) < 2 || c.allowed(k.name) {
			continue
		}
		var judgements []*judgement
		var wanted []gpu.Arch
		wantedBy := map[gpu.Arch][]*source{}
		for _, m := range modules {
			j := &judgement{checker: c, file: f, module: m}
			for _, arch := range j.required(j.ownersOf(k.name)) {
				if !slices.Contains(wanted, arch) {
					wanted, wantedBy[arch] = append(wanted, arch), j.ownersOf(k.name)
				}
			}
			if m.runtime != hip || judgements == nil {
				judgements = append(judgements, j)
			}
		}
		for _, j := range judgements {
			if err := j.checkLent(k.name, wanted, wantedBy); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *judgement) checkLent(name string, wanted []gpu.Arch, wantedBy map[gpu.Arch][]*source) error {
	owners := j.ownersOf(name)
	own := j.required(owners)
	for _, arch := range wanted {
		if slices.Contains(own, arch) {
			continue
		}
		if err := j.load(arch); err != nil {
			return err
		}
		if !defines(j.module.loads[arch], name) {
			j.fault(sharedCure, "kernel %s is launched on %s%s%sbut may be taken from a module without it%s", display(name), arch, place(wantedBy[arch]), detail, place(owners))
		}
	}
	return nil
}
