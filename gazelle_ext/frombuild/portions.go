package frombuild

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// manner spells all that two sources of one rule must share. C and C++ each have a standard of their own.
func manner(s *source) string {
	o := s.Options
	if o.Optimized, o.Flags, o.Dropped, o.Archs = false, nil, nil, s.only; s.isC() || tree.KindOf(s.File) == tree.Assembly || o.Language == scan.CC {
		o.Standard = ""
	}
	o.Defines = slices.Sorted(slices.Values(o.Defines))
	if o.Image != "" {
		o.Image += s.File
	}
	return fmt.Sprintf("%q", fmt.Sprint(o))
}

func (s *source) isC() bool {
	return path.Ext(s.File) == ".c" && !s.Language.HasQualifiers() && !s.AsCXX
}

// portion holds the sources of a target that one rule can take, by back end.
type portion = each[[]*source]

// portions sorts a target's sources by how they are compiled. The first has main, or else the host code.
func (t *target) portions() (all []*portion) {
	// A Makefile may compile one file in several ways for one target.
	type way struct {
		*file
		number int
	}
	var files set[way]
	compiles := map[way]*each[*source]{}
	for b, v := range t.variants {
		for _, s := range sourcesOf(v) {
			key := way{s.file, 0}
			for compiles[key] != nil && compiles[key][b] != nil && manner(compiles[key][b]) != manner(s) {
				key.number++
			}
			if files.add(key); compiles[key] == nil {
				compiles[key] = &each[*source]{}
			}
			compiles[key][b] = cmp.Or(compiles[key][b], s)
		}
	}
	count := func(f way) int {
		return len(slices.DeleteFunc(slices.Clone(compiles[f][:]), func(s *source) bool { return s == nil }))
	}
	slices.SortStableFunc(files.list, func(a, b way) int { return count(b) - count(a) })
	for _, f := range files.list {
		i := slices.IndexFunc(all, func(p *portion) bool {
			for b, s := range compiles[f] {
				if s != nil && p[b] != nil && (manner(s) != manner(p[b][0]) || standardOf(p[b], s.isC()) != "" && s.Standard != "" && s.Standard != standardOf(p[b], s.isC())) {
					return false
				}
			}
			return true
		})
		if i < 0 {
			i, all = len(all), append(all, &portion{})
		}
		for b, s := range compiles[f] {
			if s != nil {
				all[i][b] = append(all[i][b], s)
			}
		}
	}
	rank := func(p *portion) int {
		sources := slices.Concat(p[:]...)
		switch {
		case slices.ContainsFunc(sources, func(s *source) bool { return s.Main }):
			return 0
		case !slices.ContainsFunc(sources, func(s *source) bool { return isGPU(s.Language) }):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(all, func(a, b *portion) int { return rank(a) - rank(b) })
	return all
}

func sourcesOf(v *variant) []*source {
	if v == nil {
		return nil
	}
	return v.sources
}

// standardOf returns the standard of the C sources of a rule, or of the others.
func standardOf(sources []*source, ofC bool) string {
	for _, s := range sources {
		if s.isC() == ofC && s.Standard != "" && tree.KindOf(s.File) != tree.Assembly {
			return s.Standard
		}
	}
	return ""
}

// portionName tells a portion from the others of its target.
func portionName(p *portion) string {
	var languages set[scan.Language]
	sources := slices.Concat(p[:]...)
	for _, s := range sources {
		languages.add(s.Language)
	}
	switch {
	case len(languages.list) > 1:
		return "kernels"
	case !isGPU(sources[0].Language) && !slices.ContainsFunc(sources, func(s *source) bool { return s.file != sources[0].file }):
		return tree.StemOf(sources[0].File)
	case sources[0].isC():
		return "c"
	}
	return sources[0].Language.String()
}
