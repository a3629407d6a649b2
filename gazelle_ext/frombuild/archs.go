package frombuild

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var nvidiaArch = regexp.MustCompile(`^(sm|compute)_(\d+)([af]?)`)

// lowestArch returns the number of the oldest NVIDIA GPU among some, or 0.
func lowestArch(archs []string) (lowest int) {
	for _, arch := range archs {
		if match := nvidiaArch.FindStringSubmatch(arch); match != nil {
			if n, _ := strconv.Atoi(match[2]); lowest == 0 || n < lowest {
				lowest = n
			}
		}
	}
	return lowest
}

// narrowArchs gives only_archs to the sources of a build that could not be compiled for all of its GPUs.
func narrowArchs(variants []*variant) {
	var all set[string]
	for _, v := range variants {
		for _, s := range v.sources {
			all.add(s.Archs...)
		}
	}
	isAMD := func(arch string) bool { return strings.HasPrefix(arch, "gfx") }
	// The instructions of a GPU like sm_90a are in no later one.
	isPortable := func(arch string) bool {
		match := nvidiaArch.FindStringSubmatch(arch)
		return match == nil || match[3] == ""
	}
	for _, v := range variants {
		for _, s := range v.sources {
			switch lacks := slices.ContainsFunc(all.list, func(arch string) bool { return !slices.Contains(s.Archs, arch) && isAMD(arch) }); {
			case lacks && slices.ContainsFunc(s.Archs, isAMD), s.Archs != nil && !slices.ContainsFunc(s.Archs, isPortable):
				for _, arch := range s.Archs {
					name, _, _ := strings.Cut(strings.Replace(arch, "compute_", "sm_", 1), ":")
					s.only = append(s.only, name)
				}
				s.only = slices.Compact(slices.Sorted(slices.Values(s.only)))
			case lowestArch(s.Archs) > lowestArch(all.list):
				s.only = []string{">=sm_" + strconv.Itoa(lowestArch(s.Archs))}
			}
		}
	}
}
