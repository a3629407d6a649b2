package sources

import (
	"path"
	"regexp"
	"slices"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// inferRoot finds the file of an include that nothing else provides, through a folder that nothing
// declares. That is the one folder that has the file, or else the nearest that another include needs.
func (r *Reader) inferRoot(inc *Include) {
	name := path.Clean(inc.Path)
	found := r.undeclaredProviders(name)
	if found == nil || !r.mayInferFor(inc) {
		return
	}
	// Once such a folder is in the includes of a rule, the next run would look there in any case.
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(p provider) bool { return !r.isSoleRootOfSomething(p.root) })
	}
	var candidates []candidate
	for _, p := range found {
		if p.file != inc.From && r.HiddenBy(p.root) == "" && !standsIn(p.root, inc.From) {
			candidates = append(candidates, r.weigh(p, inc.From))
		}
	}
	inc.takeBest(candidates)
}

// standIns matches a path up to a folder whose headers take the place of a library's, for tests or for a build without it.
var standIns = regexp.MustCompile(`(?i)^(.*?[/_-])?(tests?|testing|mocks?|stubs?|fakes?|dummy|shims?)([_-][^/]*)?(/|$)`)

// standsIn reports whether an include folder is such a one, and a file is not of the code that it is for.
func standsIn(root string, from *tree.File) bool {
	folder := standIns.FindString(root)
	return folder != "" && !tree.Within(from.Path, path.Clean(folder))
}

// undeclaredProviders returns the files that one more include folder would give a name. It returns none
// when the name is that of a header which a template is to make.
func (r *Reader) undeclaredProviders(name string) (found []provider) {
	for _, p := range r.providersOf(name) {
		if !p.renamed && !r.wrapsNamesake(p.file, name) {
			found = append(found, p)
		}
	}
	if found != nil && r.templates(name) != nil && !slices.ContainsFunc(found, func(p provider) bool { return p.file.Generated || r.isBesideTemplate(p.file) }) {
		return nil
	}
	return found
}

// mayInferFor reports whether a guess can do no harm to a rule that has the include. One with options or
// dependencies that are not known may be getting a header of that name, and so may any for a name in brackets.
func (r *Reader) mayInferFor(inc *Include) bool {
	return !slices.ContainsFunc(r.Existing.Listings(inc.From.Path), func(l existing.Listing) bool {
		rule := l.Rule
		directed := inc.From.Backends != 0 && rule.FollowsBackends() // its conditions are then Gazelle's own
		return inc.Angled || !rule.Editable || rule.Customized && !directed || rule.UnknownOptions || rule.UnknownDeps || rule.Opaque ||
			slices.ContainsFunc(rule.Deps, func(dep existing.Dep) bool {
				return dep.Conditional && !directed || dep.Label.Repo != "" && dep.Label.Repo != r.Existing.RulesRepo
			})
	})
}

// isSoleRootOfSomething reports whether any include of the tree can be satisfied by a folder and no other.
func (r *Reader) isSoleRootOfSomething(root string) bool {
	if r.soleRoots == nil {
		r.soleRoots = map[string]bool{}
		for _, f := range r.Tree.Files {
			if f.Kind != tree.Source && f.Kind != tree.Header || f.Skipped || r.Lex(f) == nil {
				continue
			}
			for _, line := range r.Lex(f).Includes {
				name := path.Clean(line.Path)
				if r.beside(f, line) != nil || r.Tree.File(name) != nil || libs.IsStandard(name) || r.Catalogue.Foremost(name) != nil {
					continue
				}
				if found := r.undeclaredProviders(name); len(found) == 1 {
					r.soleRoots[found[0].root] = true
				}
			}
		}
	}
	return r.soleRoots[root]
}

// wrapsNamesake reports whether a file includes the name under which it would be found. It then stands in
// front of a header from outside the tree.
func (r *Reader) wrapsNamesake(f *tree.File, name string) bool {
	return f.Kind == tree.Header && r.Lex(f) != nil &&
		slices.ContainsFunc(r.Lex(f).Includes, func(line *scan.Include) bool { return line.Angled && path.Clean(line.Path) == name })
}

// HiddenBy returns a header from outside the tree that a folder would hide if it were searched, or "".
func (r *Reader) HiddenBy(root string) string {
	hidden, known := r.hidden[root]
	if d := r.Tree.Folder(root); !known && d != nil {
		files := d.Files
		for _, child := range d.Children {
			files = slices.Concat(files, child.Files)
		}
		for _, f := range files {
			name := tree.Relative(root, f.Path)
			if hidden == "" && (libs.MayBeHidden(name) || f.Folder == d && (r.Catalogue.Foremost(name) != nil || r.wrapsNamesake(f, name))) {
				hidden = name
			}
		}
		r.hidden[root] = hidden
	}
	return hidden
}
