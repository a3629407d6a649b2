// Package focus finds the part of a tree that bears on the rules of some folders, so that a run on one
// folder need not scan the others. It only reads the other files for words, which costs far less.
package focus

import (
	"maps"
	"path"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// MinFiles is the size below which a tree is always planned whole.
const MinFiles = 500

// maxShare is the part of a tree's files past which it is as quick to plan all of it.
const maxShare = 0.25

// Whole returns the scope of everything.
func Whole(t *tree.Tree) tree.Scope { return tree.Scope{Folders: t.Folders} }

// On returns a scope in which some folders get the rules that they would in the whole tree.
func On(r *sources.Reader, updated func(dir string) bool) tree.Scope {
	t := r.Tree
	s := &search{Reader: r, regions: map[*tree.Folder]bool{}, consulted: map[*tree.File]bool{}}
	for _, d := range t.Folders {
		s.regions[d.Region] = s.regions[d.Region] || updated(d.Path)
	}
	var scope tree.Scope
	var own []*tree.File
	for _, d := range t.Folders {
		if s.regions[d.Region] {
			scope.Folders, own = append(scope.Folders, d), append(own, d.Files...)
		}
	}
	limit := int(maxShare * float64(len(t.Files)))
	if len(t.Files) < MinFiles || len(own) > limit {
		return Whole(t)
	}
	s.consult(own)
	scope.Consulted = slices.SortedFunc(maps.Keys(s.consulted), func(a, b *tree.File) int { return a.ID - b.ID })
	// Only the whole plan can tell which target a file with no rule will be in.
	unlisted := func(f *tree.File) bool {
		return !s.regions[f.Folder.Region] && f.Kind != tree.Other && r.Existing.Listings(f.Path) == nil
	}
	if len(own)+len(scope.Consulted) > limit || s.entangled || slices.ContainsFunc(scope.Consulted, unlisted) || slices.ContainsFunc(s.included, unlisted) ||
		slices.ContainsFunc(scope.Consulted, s.lacksIncludeFolder) {
		return Whole(t)
	}
	return scope
}

// search finds the files of other regions that bear on those of some.
type search struct {
	*sources.Reader
	regions   map[*tree.Folder]bool
	consulted map[*tree.File]bool
	// included lists the files that the code of the regions includes.
	included []*tree.File
	// clues lists what to look for, and named holds the stems of the files that the code opens.
	clues []clue
	named map[string]bool
	// entangled is set when other regions may use a source that has no rule yet, or decide its language.
	entangled bool
}

// lacksIncludeFolder reports whether f includes a file of the regions through a folder that neither's rule names.
func (s *search) lacksIncludeFolder(f *tree.File) bool {
	return slices.ContainsFunc(s.Includes(f), func(inc *sources.Include) bool {
		return inc.File != nil && inc.Rooted && s.regions[inc.File.Folder.Region] &&
			!slices.ContainsFunc(slices.Concat(s.Existing.Listings(inc.File.Path), s.Existing.Listings(f.Path)), func(l existing.Listing) bool {
				return slices.Contains(l.Rule.Includes, inc.Root) || slices.Contains(l.Rule.SearchPaths, inc.Root) || l.Rule.Renaming != tree.Renaming{}
			})
	})
}

// clue is a set of words. A file that has them all may define or use something of the regions' code.
type clue struct {
	words []string
	// throughHeaders is set when a header that has them brings in the sources that include it.
	throughHeaders bool
	// declaration is a header that is known to have them.
	declaration *tree.File
	// unlisted is set when they name something of a source that has no rule.
	unlisted bool
}

func (s *search) consult(own []*tree.File) {
	s.named = map[string]bool{}
	for _, f := range own {
		s.gatherClues(f)
	}
	index := readWords(s.Reader, s.clues)
	for _, f := range own {
		for _, by := range index.includers(s.Tree, f) {
			s.add(by)
		}
	}
	visited := map[*tree.File]bool{}
	var outward func(*tree.File)
	outward = func(f *tree.File) {
		if !visited[f] {
			visited[f] = true
			s.add(f)
			for _, by := range index.includers(s.Tree, f) {
				outward(by)
			}
		}
	}
	for _, c := range s.clues {
		for _, f := range index.withAll(c.words) {
			s.entangled = s.entangled || c.unlisted && !s.regions[f.Folder.Region]
			if f != c.declaration && (f.Kind != tree.Header || c.throughHeaders) {
				outward(f)
			}
		}
	}
	for _, f := range s.Tree.Files {
		if s.named[f.Stem] && (f.Hint != scan.CC || f.Treatment != "") {
			s.add(f)
		}
	}
}

func (s *search) add(f *tree.File) {
	if !s.regions[f.Folder.Region] {
		s.consulted[f] = true
	}
}

func (s *search) gatherClues(f *tree.File) {
	if f.Hint != scan.CC || f.Treatment != "" { // other code may open it, or its image
		for _, suffix := range append(slices.Collect(maps.Keys(classify.ImageFormats)), path.Ext(f.Path)) {
			s.clues = append(s.clues, clue{words: wordsOf(f.Stem + suffix)})
		}
	}
	if f.Kind == tree.Other || s.Lex(f) == nil {
		return
	}
	for _, name := range s.Lex(f).FileNames {
		s.named[tree.StemOf(name)], s.named[strings.TrimSuffix(tree.StemOf(name), "64")] = true, true
	}
	for _, inc := range s.Includes(f) {
		if inc.File != nil {
			s.included = append(s.included, inc.File)
		}
	}
	if f.Kind != tree.Source {
		return
	}
	unit, _ := classify.Language(s.Reader, f)
	hasChosen := slices.ContainsFunc(s.Existing.Listings(f.Path), func(l existing.Listing) bool { return backend.Of(l.Rule.Languages...) == f.Backends })
	s.entangled = s.entangled || classify.SuitsEitherVendor(s.Reader, unit) || f.Backends != 0 && unit.Language != scan.CC && !hasChosen
	needs := unit.Needs
	for _, b := range f.Backends.List() {
		needs = slices.Concat(needs, s.ScanFor(b.Only(), f, scan.CC, nil).Needs)
		if unit.Language != scan.CC {
			needs = slices.Concat(needs, s.ScanFor(b.Only(), f, b.Language(), nil).Needs)
		}
	}
	for _, need := range needs {
		s.clues = append(s.clues, clueOf(need.Symbol))
	}
	// Who uses a source decides what becomes of it only while it has no rule, and later only its rdc.
	unlisted := s.Existing.Listings(f.Path) == nil
	for _, symbol := range slices.Concat(unit.Defines, unit.OptionalDefines) {
		if symbol.Device || unlisted && symbol.Name != "main" {
			c := clueOf(symbol)
			c.throughHeaders, c.unlisted = symbol.Device, unlisted
			s.clues = append(s.clues, c)
		}
	}
}

func clueOf(symbol scan.Symbol) clue {
	return clue{words: wordsOf(symbol.Scope + " " + symbol.Name), declaration: sources.FileOf(symbol.Header)}
}
