package sources

import (
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// Usage tells which includes some scans follow, and which files they enter.
type Usage struct {
	// includes and files are indexed by ID.
	includes []liveness
	files    []fileUsage
}

type liveness struct {
	taken, possible bool
	// takers counts the scans of sources that follow it.
	takers int32
}

type fileUsage struct {
	included  bool
	languages [scan.Languages]bool
	// readers counts the scans of sources that enter it, of which the one numbered latest is the last.
	readers, latest int32
}

// Follow returns the usage of some scans. Each of the headers that none of them enters is then read
// alone, by the given function.
func (r *Reader) Follow(scans []*Scan, headers []*tree.File, alone func(*tree.File) *Scan) *Usage {
	u := &Usage{files: make([]fileUsage, len(r.texts))}
	var number int32
	follow := func(s *Scan, compiled bool) {
		number++
		u.includes = append(u.includes, make([]liveness, r.includes-len(u.includes))...)
		for _, inc := range s.Possible {
			u.includes[inc.id].possible = true
		}
		for _, inc := range s.Taken {
			line := &u.includes[inc.id]
			if line.taken, line.possible = true, true; compiled {
				line.takers++
			}
			if f := inc.File; f != nil && f != s.File {
				file := &u.files[f.ID]
				if file.included = true; compiled && file.latest != number {
					file.languages[s.Language], file.readers, file.latest = true, file.readers+1, number
				}
			}
		}
	}
	for _, s := range scans {
		follow(s, true)
	}
	for _, f := range headers {
		if f.Kind == tree.Header && !u.Included(f) {
			follow(alone(f), false)
		}
	}
	return u
}

// Taken reports whether the compiler follows an include.
func (u *Usage) Taken(inc *Include) bool {
	return int(inc.id) < len(u.includes) && u.includes[inc.id].taken
}

// Possible reports whether it does in some configuration for Linux.
func (u *Usage) Possible(inc *Include) bool {
	return int(inc.id) < len(u.includes) && u.includes[inc.id].possible
}

// Disputed reports whether some sources that enter the file of an include follow it, and others do not.
func (u *Usage) Disputed(inc *Include) bool {
	return u.Taken(inc) && u.includes[inc.id].takers > 0 && u.includes[inc.id].takers < u.files[inc.From.ID].readers
}

// Included reports whether the compiler enters f from another file.
func (u *Usage) Included(f *tree.File) bool { return u.files[f.ID].included }

// Languages returns the languages of the sources that enter f.
func (u *Usage) Languages(f *tree.File) (all []scan.Language) {
	for lang, used := range u.files[f.ID].languages {
		if used {
			all = append(all, scan.Language(lang))
		}
	}
	return all
}
