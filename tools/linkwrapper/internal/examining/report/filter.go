package report

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/examining/check"
)

// Choice picks kernels. A pattern is for the full name, or for the library's label if it starts as a label does.
type Choice struct {
	Match   []*regexp.Regexp // with none, every kernel
	Exclude []*regexp.Regexp
	Archs   []string // as in a shell: sm_*. With none, every GPU
}

func matcher(k *Kernel) func(*regexp.Regexp) bool {
	return func(pattern *regexp.Regexp) bool {
		if check.IsLabelPattern(pattern) {
			return pattern.MatchString(k.Label)
		}
		return pattern.MatchString(k.Name)
	}
}

// archMatcher lets gfx90a stand for gfx90a:xnack- too, and sm_90 for sm_90a.
func archMatcher(arch string) func(string) bool {
	processor, _, _ := strings.Cut(arch, ":")
	if !strings.HasPrefix(processor, "gfx") {
		processor = strings.TrimRight(processor, "af")
	}
	return func(pattern string) bool {
		whole, _ := path.Match(pattern, arch)
		part, _ := path.Match(pattern, processor)
		return whole || part
	}
}

func (c Choice) takesArch(arch string) bool {
	return len(c.Archs) == 0 || slices.ContainsFunc(c.Archs, archMatcher(arch))
}

// Keep drops the kernels that are not chosen, and the sizes for other GPUs. A pattern that picks no kernel is an error.
func (r *Report) Keep(c Choice) error {
	all := r.Kernels
	r.Narrow(c)
	for _, arch := range c.Archs {
		if !slices.ContainsFunc(all, func(k *Kernel) bool { return archMatcher(k.Arch)(arch) }) {
			return fmt.Errorf("no kernel is built for %q, only for: %s", arch, sample(all, func(k *Kernel) string { return k.Arch }))
		}
	}
	for _, pattern := range c.Match {
		matches := func(k *Kernel) bool { return matcher(k)(pattern) }
		switch {
		case slices.ContainsFunc(r.Kernels, matches):
		case slices.ContainsFunc(all, matches):
			return fmt.Errorf("each kernel that matches %#q is excluded, or is for another GPU", pattern)
		case check.IsLabelPattern(pattern):
			return fmt.Errorf("no kernel's library matches %#q. The libraries are: %s", pattern, sample(all, func(k *Kernel) string { return library(k.Origin) }))
		default:
			return fmt.Errorf("no kernel matches %#q. A template's name starts with \"void \". The kernels are: %s", pattern, sample(all, func(k *Kernel) string { return k.ShortName }))
		}
	}
	return nil
}

// Narrow is Keep for a report that may well lack what is chosen.
func (r *Report) Narrow(c Choice) {
	r.Kernels = slices.DeleteFunc(slices.Clone(r.Kernels), func(k *Kernel) bool {
		return !c.takesArch(k.Arch) || len(c.Match) > 0 && !slices.ContainsFunc(c.Match, matcher(k)) || slices.ContainsFunc(c.Exclude, matcher(k))
	})
	r.Sizes = slices.DeleteFunc(r.Sizes, func(s Size) bool { return !c.takesArch(s.Arch) })
	r.Unlisted = slices.DeleteFunc(r.Unlisted, func(u Unlisted) bool { return !c.takesArch(u.Arch) })
}

func sample(kernels []*Kernel, name func(*Kernel) string) string {
	const limit = 10
	var names []string
	for _, k := range kernels {
		if text := printable(name(k)); !slices.Contains(names, text) {
			if len(names) == limit {
				return strings.Join(names, ", ") + " and more"
			}
			names = append(names, text)
		}
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, ", ")
}
