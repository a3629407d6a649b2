package need

import (
	"slices"

	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// burden is what depending on a target forces on a program. The heavier comes last.
type burden uint8

const (
	headersAlone burden = iota
	compiledCode
	vendorCode
)

// picksBackend reports whether an include of a header is one side of a choice that its users make, each
// for itself. The header's library must then not have the dependency, or all would get every side.
func (f *finder) picksBackend(inc *sources.Include) bool {
	if !inc.Conditional || inc.File == nil || inc.From.Kind == tree.Source && !f.Usage.Included(inc.From) {
		return false
	}
	picks, known := f.picks[inc]
	if known {
		return picks
	}
	switch own := f.groups.Owners(inc.From); {
	case slices.ContainsFunc(own, func(t *group.Target) bool { return slices.Contains(f.groups.Owners(inc.File), t) }):
	case f.Usage.Disputed(inc):
		picks = f.burdenOf(inc.File) > headersAlone
	case f.Usage.Taken(inc):
	case slices.ContainsFunc(f.reader.Includes(inc.From), f.Usage.Disputed): // a side that no program takes yet
		picks = f.burdenOf(inc.File) > headersAlone
	default:
		picks = len(own) > 0 && own[0].Language() == scan.CC && f.Usage.Possible(inc) && f.burdenOf(inc.File) == vendorCode
	}
	f.picks[inc] = picks
	return picks
}

// findPicked adds a need for each side that t's sources take of the choices in headers.
func (f *finder) findPicked(t *group.Target) {
	needs := f.needs[t]
	for _, s := range needs.Scans {
		for _, inc := range s.Taken {
			if !inc.Conditional || !f.Usage.Disputed(inc) || !f.picksBackend(inc) {
				continue
			}
			if i := slices.IndexFunc(needs.List, func(old Need) bool { return old.Picked && old.Include == inc }); i >= 0 {
				needs.List[i].backends |= needs.backends[s]
			} else if n := (Need{Include: inc, Picked: true, backends: needs.backends[s]}); f.describe(&n, t) {
				f.add(t, n)
			}
		}
	}
}

// burdenOf returns the heaviest burden among the targets that a header leads to under no condition.
func (f *finder) burdenOf(header *tree.File) burden {
	owners := f.groups.Owners(header)
	if owners == nil {
		return headersAlone
	}
	heaviest, known := f.burdens[owners[0]]
	if known {
		return heaviest
	}
	seen := map[*group.Target]bool{owners[0]: true}
	for queue := owners[:1:1]; len(queue) > 0 && heaviest < vendorCode; queue = queue[1:] {
		t := queue[0]
		if below, known := f.burdens[t]; known {
			heaviest = max(heaviest, below)
			continue
		}
		if t.Language() != scan.CC {
			heaviest = vendorCode
		} else if t.Compiles() {
			heaviest = max(heaviest, compiledCode)
		}
		for _, m := range t.Members {
			for _, inc := range f.reader.Includes(m.File) {
				switch {
				case inc.Conditional:
				case inc.Libraries != nil: // MPI too, which not every machine has
					heaviest = vendorCode
				case inc.File != nil:
					for _, next := range f.groups.Owners(inc.File) {
						if !seen[next] {
							seen[next], queue = true, append(queue, next)
						}
					}
				}
			}
		}
	}
	f.burdens[owners[0]] = heaviest
	return heaviest
}
