package explain

import (
	"cmp"
	"fmt"
	"slices"

	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// firstInclude returns the first include of f that the compiler follows, or nil.
func firstInclude(s *sources.Scan, f *tree.File) *sources.Include {
	if i := slices.IndexFunc(s.Taken, func(inc *sources.Include) bool { return inc.File == f }); i >= 0 && f != s.File {
		return s.Taken[i]
	}
	return nil
}

// chain spells the shortest way from a source to an include. It starts at the include's own file when
// s is nil or does not lead there.
func chain(s *sources.Scan, last *sources.Include) string {
	way := []*sources.Include{last}
	if s != nil {
		entered := entries(s)
		for inc := entered[last.From]; inc != nil; inc = entered[inc.From] {
			way = slices.Insert(way, 0, inc)
		}
	}
	text := ""
	for i, inc := range way {
		format := "%s includes %s"
		if i > 0 {
			format = ", which at %s includes %s"
		}
		text += fmt.Sprintf(format, inc.Place(), cmp.Or(inc.Header(), inc.String()))
	}
	return text
}

// entries returns the include by which a source first reaches each file, breadth first. The ways that
// only another build takes come last.
func entries(s *sources.Scan) map[*tree.File]*sources.Include {
	entered, queue := map[*tree.File]*sources.Include{s.File: nil}, []*tree.File{s.File}
	from := map[*tree.File][]*sources.Include{}
	for _, includes := range [][]*sources.Include{s.Taken, s.Possible} {
		for _, inc := range includes {
			from[inc.From] = append(from[inc.From], inc)
		}
		for i := 0; i < len(queue); i++ {
			for _, inc := range from[queue[i]] {
				if _, seen := entered[inc.File]; !seen && inc.File != nil {
					entered[inc.File], queue = inc, append(queue, inc.File)
				}
			}
		}
	}
	return entered
}

// scanWith returns a scan of t that follows an include, or else one that may, or nil.
func (x *Explainer) scanWith(t *group.Target, inc *sources.Include) (possible *sources.Scan) {
	for _, s := range x.Needs.Of(t).Scans {
		if slices.Contains(s.Taken, inc) {
			return s
		}
		if possible == nil && slices.Contains(s.Possible, inc) {
			possible = s
		}
	}
	return possible
}

// definer returns the source of t, other than the user, that fits a symbol best. It is nil if none has its name.
func (x *Explainer) definer(t *group.Target, wanted *scan.Need, user *tree.File) (best *tree.File) {
	bestFit := 0
	for _, s := range x.Needs.Of(t).Scans {
		for _, symbols := range [][]scan.Symbol{s.Defines, s.OptionalDefines} {
			for _, symbol := range symbols {
				if f := fit(symbol, wanted); f > bestFit && s.File != user {
					best, bestFit = s.File, f
				}
			}
		}
	}
	return best
}

// fit rates a definition for a use, from 0 for one that cannot be meant.
func fit(symbol scan.Symbol, wanted *scan.Need) int {
	same := symbol.Name == wanted.Name && symbol.Scope == wanted.Scope && symbol.Arity == wanted.Arity
	switch {
	case same && symbol.Signature == wanted.Signature:
		return 3
	case same:
		return 2
	case symbol.Instance && (symbol.Name == wanted.Scope || symbol.Name == wanted.Name): // of a whole class template
		return 1
	}
	return 0
}

// calls says how the sources of one target use the symbols of another.
func (x *Explainer) calls(by, of *group.Target) (lines []string) {
	for _, s := range x.Needs.Of(by).Scans {
		for i := range s.Needs {
			wanted := &s.Needs[i]
			if f := x.definer(of, wanted, s.File); f != nil && x.definer(by, wanted, s.File) == nil {
				lines = append(lines, fmt.Sprintf("%s, which %s defines", use(wanted, s.File, s.Language), f.Path))
			}
		}
	}
	return lines
}

// use spells a source's use of a symbol. Only in CUDA and HIP does a scan tell the device's code from the host's.
func use(wanted *scan.Need, in *tree.File, lang scan.Language) string {
	user, verb := in.Path, "call"
	switch {
	case !lang.HasQualifiers():
	case wanted.Use&scan.ByKernel != 0:
		user = "kernel code in " + user
	case wanted.Use&scan.ByExported != 0:
		user = "a device function in " + user
	default:
		user = "host code in " + user
	}
	if wanted.Arity < 0 {
		verb = "use"
	}
	if wanted.Conditional || wanted.Implicit {
		return fmt.Sprintf("%s may %s %s", user, verb, wanted)
	}
	return fmt.Sprintf("%s %ss %s", user, verb, wanted)
}
