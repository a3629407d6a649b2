package frombuild

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/oldbuild"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// adviseOnDeadKernels names the GPU sources that are skipped though a GPU build compiles others beside them. A
// custom command may have compiled them, or Bear may have missed them.
func (m *mover) adviseOnDeadKernels(live map[string]bool, isDead func(*tree.File) bool) {
	dead := map[string]bool{}
	for _, d := range m.tree.Folders {
		built := slices.ContainsFunc(d.Files, func(f *tree.File) bool { return f.Kind == tree.Source && live[f.Path] })
		for _, f := range d.Files {
			if built && f.Kind == tree.Source && f.Hint.HasQualifiers() && isDead(f) && (f.Hint == scan.HIP || slices.Contains(m.backends, backend.CUDA)) {
				dead[f.Path] = true
			}
		}
	}
	if len(dead) > 0 {
		m.advise("No database has the GPU sources %s, so they are skipped. If the old build compiles them, as by a custom command or unseen by Bear, list them in a rule.", sortedList(dead))
	}
}

// adviseOnClashes tells where linking statically, or sharing one tree among back ends, may change a program.
func (m *mover) adviseOnClashes() {
	var clashes set[string]
	for _, program := range m.rules {
		for _, b := range m.backends {
			compiledIn := map[*file]*rule{}
			for _, r := range program.reached(b).list {
				for _, s := range r.sources[b] {
					if other := compiledIn[s.file]; other != nil && other.target != r.target && (r.target.kind == oldbuild.Whole || other.target.kind == oldbuild.Whole) {
						clashes.add(fmt.Sprintf("%s and %s both compile %s, and are now linked into one file, where inline functions of one name are merged. "+
							"If theirs differ, make each an offload_shared_library.", other.label, r.label, s.file.path))
						break
					}
					compiledIn[s.file] = r
				}
			}
		}
	}
	for _, f := range m.all {
		if len(m.backends) > 1 && !f.generated && f.users.list != nil && m.tree.File(f.path+".in") != nil {
			clashes.add(fmt.Sprintf("Each build wrote %s among the sources, so it holds the values of the last. If those differ, delete it and write a configure_file.", f.path))
		}
	}
	m.advice = append(m.advice, clashes.list...)
}

// adviseOnOptions tells what of the old command lines has no place in a rule.
func (m *mover) adviseOnOptions() {
	var lines []string
	dropped, local, vague := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, b := range m.backends {
		var archs, flags set[string]
		gpu, optimized := false, false
		for _, r := range m.rules {
			for _, s := range r.sources[b] {
				archs.add(s.Archs...)
				flags.add(s.Flags...)
				gpu, optimized = gpu || isGPU(s.Language), optimized || s.Optimized
				for _, option := range s.Dropped {
					dropped[option] = true
				}
				for _, define := range s.Options.Defines {
					if name, value, _ := strings.Cut(define, "="); m.namesThisMachine(value) {
						local[name] = true
					}
				}
			}
		}
		named := consistentArchs(archs.list)
		if gpu && named == nil {
			vague[b.String()] = true
		}
		lines = append(lines, m.settings(b, named, flags.list, optimized)...)
	}
	for _, f := range m.all {
		if f.maker == nil {
			continue
		}
		for _, values := range f.maker.values {
			for name, value := range values {
				if m.namesThisMachine(value) {
					local[name] = true
				}
			}
		}
	}
	if len(dropped) > 0 {
		m.advise("These options name files outside Bazel's sandbox, and are left out: %s", strings.Join(slices.Sorted(maps.Keys(dropped)), " "))
	}
	if len(local) > 0 {
		m.advise("The values of %s hold paths of this machine. They are copied as they are.", sortedList(local))
	}
	if len(vague) > 0 {
		m.advise("The %s build names no GPU, so the rules' defaults apply. Choose yours with --@%s//rules:archs.", sortedList(vague), m.Existing.RulesRepo)
	}
	if lines != nil && len(m.backends) > 1 {
		m.advise("Add this to .bazelrc, and choose a back end with --config:\n\t%s", strings.Join(lines, "\n\t"))
	} else if lines != nil {
		m.advise("To build for the same GPUs, add this to .bazelrc:\n\t%s", strings.Join(lines, "\n\t"))
	}
}

func (m *mover) namesThisMachine(value string) bool {
	return strings.Contains(value, m.root) || slices.ContainsFunc(m.Builds, func(b *oldbuild.Build) bool { return b.Folder != "" && strings.Contains(value, b.Folder) })
}

// consistentArchs returns the GPUs that are named, each once, since one program cannot hold two forms of one.
func consistentArchs(archs []string) (kept []string) {
	for _, arch := range slices.Sorted(slices.Values(archs)) {
		name, _, _ := strings.Cut(arch, ":")
		isNamed := strings.HasPrefix(name, "sm_") || strings.HasPrefix(name, "compute_") || strings.HasPrefix(name, "gfx")
		if isNamed && !slices.Contains(kept, name) && (strings.HasPrefix(name, "gfx") || !slices.ContainsFunc(kept, func(old string) bool { return strings.HasPrefix(old, name+":") })) {
			kept = append(kept, arch)
		}
	}
	return kept
}

// settings returns the line of .bazelrc for a back end, if it needs one.
func (m *mover) settings(b backend.Backend, archs, flags []string, optimized bool) []string {
	command := "common"
	if len(m.backends) > 1 {
		command, flags = "common:"+b.String(), append(flags, "backend="+b.String())
	}
	if archs != nil {
		flags = append([]string{"archs=" + strings.Join(archs, ",")}, flags...)
	} else if b == backend.CPU && len(m.backends) > 1 {
		flags = append([]string{"archs=none"}, flags...)
	}
	if len(flags) == 0 {
		return nil
	}
	for _, flag := range flags {
		command += fmt.Sprintf(" --@%s//rules:%s", m.Existing.RulesRepo, flag)
	}
	if optimized {
		command += " --compilation_mode=opt"
	}
	return []string{command}
}
