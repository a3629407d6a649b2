package sources

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// evidence says why a folder is believed to be searched for headers. The stronger comes first.
type evidence int

const (
	// declared is for a directive, a folder named "include", and the names that prefixes give.
	declared evidence = iota
	// inUse is for the includes of a rule, and a folder whose files include one another with <>.
	inUse
	// byNameAlone is for any other folder.
	byNameAlone
)

// provider is a file under one of the names by which it can be included.
type provider struct {
	file *tree.File
	// root is the include folder that gives it this name, or else the package that renames it.
	root     string
	renamed  bool
	evidence evidence
}

// providersOf returns each way in which a file of the tree could have a name.
func (r *Reader) providersOf(name string) []provider {
	found, known := r.providers[name]
	if known {
		return found
	}
	for _, f := range r.Tree.WithBaseName(path.Base(name)) {
		pkg := r.Existing.Enclosing(f.Folder.Path)
		if root, ok := strings.CutSuffix(f.Path, "/"+name); ok {
			p := provider{file: f, root: root, evidence: byNameAlone}
			if r.declared[root] || path.Base(root) == "include" {
				p.evidence = declared
			} else if slices.ContainsFunc(slices.Concat(pkg.Rules, r.Existing.Enclosing(root).Rules), func(rule *existing.Rule) bool { return slices.Contains(rule.Includes, root) }) || r.isGuessedRoot(root) {
				p.evidence = inUse
			}
			found = append(found, p)
		}
		addRenamed := func(renaming tree.Renaming, pkg string) {
			if renamed, ok := renaming.Apply(pkg, f.Path); ok && renamed == name && renamed != f.Path {
				found = append(found, provider{f, pkg, true, declared})
			}
		}
		addRenamed(f.Folder.Settings.Renaming, f.Folder.Path)
		for _, listing := range r.Existing.Listings(f.Path) {
			addRenamed(listing.Rule.Renaming, pkg.Path)
		}
	}
	r.providers[name] = found
	return found
}

// isGuessedRoot reports whether a folder's files include one another with <>, which shows that it
// was on the include path of its old build.
func (r *Reader) isGuessedRoot(dir string) bool {
	guess, known := r.guessed[dir]
	if d := r.Tree.Folder(dir); !known && d != nil {
		guess = slices.ContainsFunc(d.Files, func(f *tree.File) bool {
			return (f.Kind == tree.Source || f.Kind == tree.Header) && r.Lex(f) != nil &&
				slices.ContainsFunc(r.Lex(f).Includes, func(inc *scan.Include) bool { return inc.Angled && r.beside(f, inc) != nil })
		})
		r.guessed[dir] = guess
	}
	return guess
}

// candidate is a provider as one include sees it.
type candidate struct {
	provider
	// searched is set when the options of the includer's rule name its folder.
	searched bool
	// chosen is set when that rule has the file, or depends on a rule that does.
	chosen bool
	// local is set when the includer is part of the project that the file belongs to.
	local bool
}

// search finds the file that an include names through an include folder or a prefix.
func (r *Reader) search(inc *Include, name string) {
	var candidates []candidate
	for _, p := range r.providersOf(name) {
		c := r.weigh(p, inc.From)
		// A name with a folder, such as cub/cub.cuh, can only be a copy of the vendor's. One like cuda.h
		// or time.h may be anything, and stands in for the outside header only in its own project.
		copied := inc.Libraries != nil && strings.Contains(name, "/")
		outside := inc.Libraries != nil || libs.IsSystem(name)
		if p.file != inc.From && (copied || c.searched || p.evidence != byNameAlone && (!outside || c.local)) {
			candidates = append(candidates, c)
		}
	}
	inc.takeBest(candidates)
}

// takeBest makes an include refer to the likeliest of some files, if there are any.
func (inc *Include) takeBest(candidates []candidate) {
	if candidates == nil {
		return
	}
	dir := inc.From.Folder.Path
	first := func(a, b bool) int { return boolToInt(b) - boolToInt(a) }
	order := func(a, b candidate) int {
		return cmp.Or(first(a.chosen, b.chosen), first(a.searched, b.searched), cmp.Compare(a.evidence, b.evidence), tree.CompareNearness(dir, a.root, b.root))
	}
	best := slices.MinFunc(candidates, order)
	for _, c := range candidates {
		if c.file == best.file && c.renamed {
			best.renamed = true
		} else if c.file != best.file && order(c, best) == 0 {
			inc.Rival = c.file
		}
	}
	inc.File, inc.Root, inc.Rooted = best.file, best.root, !best.renamed
	inc.Libraries, inc.Hidden = nil, inc.Libraries
}

func (r *Reader) weigh(p provider, from *tree.File) candidate {
	c := candidate{provider: p}
	for _, listing := range r.Existing.Listings(from.Path) {
		rule := listing.Rule
		c.searched = c.searched || !p.renamed && (slices.Contains(rule.SearchPaths, p.root) || slices.Contains(rule.Includes, p.root))
		for _, owner := range r.Existing.Listings(p.file.Path) {
			c.chosen = c.chosen || owner.Rule == rule || slices.ContainsFunc(rule.Deps, func(dep existing.Dep) bool { return dep.Label == owner.Rule.Label })
		}
	}
	project := p.root
	if p.evidence != byNameAlone {
		project = tree.Parent(p.root)
	}
	c.local = c.searched || c.chosen || r.declared[p.root] || tree.Within(from.Folder.Path, project)
	return c
}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}
