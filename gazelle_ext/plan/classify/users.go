package classify

import (
	"path"
	"slices"

	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// SuitsEitherVendor reports whether a source is GPU code of which neither a rule, a directive, its name nor
// its text tells the vendor. Other files then decide that.
func SuitsEitherVendor(r *sources.Reader, s *sources.Scan) bool {
	return isUndecided(r, s) && s.File.Hint == scan.CC && shownVendor(r.Scan(s.File, scan.CC, nil)) == scan.CC
}

func isUndecided(r *sources.Reader, s *sources.Scan) bool {
	return s.Language.HasQualifiers() && s.File.Treatment == "" && s.File.Backends == 0 && r.Existing.Listings(s.File.Path) == nil
}

// ties tells which sources use which.
type ties struct {
	*Classes
	// open holds the sources that suit either vendor. named holds those that only their suffix makes CUDA.
	open, named map[*tree.File]bool
	// definers and implementers hold the sources that are no programs, by their symbols and by their headers.
	definers     map[symbolName][]*tree.File
	implementers map[*tree.File][]*tree.File
}

type symbolName struct {
	scope, name string
	arity       int
}

// followUsers gives device code that names no vendor the language of the code that it is linked with.
func (c *Classes) followUsers(r *sources.Reader) {
	all := slices.DeleteFunc(slices.Clone(c.Code), func(f *tree.File) bool { return c.Of(f).Scan == nil })
	if !slices.ContainsFunc(all, func(f *tree.File) bool { return c.Of(f).isCompiledAs(scan.HIP) }) {
		return
	}
	t := &ties{Classes: c, open: map[*tree.File]bool{}, named: map[*tree.File]bool{}}
	for _, f := range all {
		if s := c.Of(f).Scan; SuitsEitherVendor(r, s) {
			t.open[f] = true
		} else if f.Hint == scan.CUDA && isUndecided(r, s) && s.Vendor() == scan.CC && calledVendor(s) == scan.CC {
			t.named[f] = true
		}
	}
	if len(t.open)+len(t.named) == 0 {
		return
	}
	t.index(r, all)
	// users holds, for each vendor, a source of its own that leads to each of the others.
	users := [scan.Languages]map[*tree.File]*tree.File{scan.CUDA: {}, scan.HIP: {}}
	for _, vendor := range []scan.Language{scan.HIP, scan.CUDA} {
		for _, f := range all {
			if c.Of(f).isCompiledAs(vendor) && !t.open[f] && users[scan.HIP][f] == nil {
				t.spread(f, vendor, users[vendor])
			}
		}
	}
	// Programs come first, since what they use then follows them.
	programs := slices.DeleteFunc(slices.Clone(all), func(f *tree.File) bool { return !isProgram(c.Of(f).Scan) })
	usual := t.countVendors(all)
	for _, f := range slices.Concat(programs, all) {
		if t.open[f] && users[scan.CUDA][f] == nil && users[scan.HIP][f] == nil {
			vendor, why := usual.nearest(f.Folder), "it has device code that names no vendor, and the nearest GPU sources have that language"
			if used := t.decidedBelow(f); used != nil {
				vendor, why = c.Of(used).Language(), "it has device code that names no vendor, and uses "+used.Path
			}
			c.Of(f).Scan, c.Of(f).WhyLanguage = r.Scan(f, vendor, nil), why
			t.spread(f, vendor, users[vendor])
		}
	}
	for _, f := range all {
		switch class, cuda, hip := c.Of(f), users[scan.CUDA][f], users[scan.HIP][f]; {
		case !t.open[f] && (!t.named[f] || hip == nil):
		case cuda != nil && hip != nil:
			class.Scan, class.ForBothVendors = r.Scan(f, scan.CUDA, nil), true
			class.WhyLanguage = "it has device code that names no vendor, and both " + cuda.Path + " (CUDA) and " + hip.Path + " (HIP) use it"
		case hip != nil:
			class.Scan, class.WhyLanguage = r.Scan(f, scan.HIP, nil), "it has device code that names no vendor, and "+hip.Path+" uses it"
		case cuda != nil:
			class.Scan, class.WhyLanguage = r.Scan(f, scan.CUDA, nil), "it has device code that names no vendor, and "+cuda.Path+" uses it"
		}
	}
}

func isProgram(s *sources.Scan) bool { return s.Main || s.TestCases || s.PythonModule != "" }

// headerSuffixes are those of a header that may declare what the source of its name defines.
var headerSuffixes = tree.Suffixes(tree.Header, scan.CC, scan.CUDA, scan.HIP)

func (t *ties) index(r *sources.Reader, all []*tree.File) {
	t.definers, t.implementers = map[symbolName][]*tree.File{}, map[*tree.File][]*tree.File{}
	implements := func(f, header *tree.File) {
		if header != nil && !slices.Contains(t.implementers[header], f) {
			t.implementers[header] = append(t.implementers[header], f)
		}
	}
	for _, f := range all {
		s := t.Of(f).Scan
		if isProgram(s) {
			continue
		}
		for _, symbol := range s.Defines {
			name := symbolName{symbol.Scope, symbol.Name, symbol.Arity}
			t.definers[name] = append(t.definers[name], f)
			implements(f, sources.FileOf(symbol.Header))
		}
		for _, suffix := range headerSuffixes {
			implements(f, r.Tree.File(path.Join(f.Folder.Path, f.Stem+suffix)))
		}
	}
}

// uses visits the sources that may supply each symbol and each header of f. onDevice is set for a kernel,
// a device function or a device variable, which only code of the same vendor can supply.
func (t *ties) uses(f *tree.File, visit func(suppliers []*tree.File, onDevice bool)) {
	s := t.Of(f).Scan
	for _, need := range s.Needs {
		all := t.definers[symbolName{need.Scope, need.Name, need.Arity}]
		if declared := t.implementers[sources.FileOf(need.Header)]; slices.ContainsFunc(all, func(d *tree.File) bool { return slices.Contains(declared, d) }) {
			all = slices.DeleteFunc(slices.Clone(all), func(d *tree.File) bool { return !slices.Contains(declared, d) })
		} else if nearest := tree.Nearest(all, f.Folder.Path); nearest != nil {
			all = slices.DeleteFunc(slices.Clone(all), func(d *tree.File) bool {
				return tree.CompareNearness(f.Folder.Path, d.Folder.Path, nearest.Folder.Path) > 0
			})
		}
		if !need.Implicit && !need.Overloaded {
			visit(all, need.Device && !need.Conditional)
		}
	}
	for _, inc := range s.Taken {
		if inc.File != nil {
			visit(t.implementers[inc.File], false)
		}
	}
}

// spread notes a user of some vendor for each source that it leads to through others that name no vendor.
func (t *ties) spread(user *tree.File, vendor scan.Language, users map[*tree.File]*tree.File) {
	for queue := []*tree.File{user}; len(queue) > 0; queue = queue[1:] {
		t.uses(queue[0], func(suppliers []*tree.File, onDevice bool) {
			served := slices.ContainsFunc(suppliers, func(f *tree.File) bool { return t.Of(f).isCompiledAs(vendor) && !t.open[f] && !t.named[f] })
			for _, f := range suppliers {
				// Only CUDA can launch a kernel with no header, so host code of either vendor may call such a file as it is.
				follows := t.Of(f).Language() == scan.CC || !served && (t.open[f] || t.named[f] && (onDevice || vendor == scan.CUDA || !launches(t.Of(f).Scan)))
				if follows && f != user && users[f] == nil {
					users[f], queue = user, append(queue, f)
				}
			}
		})
	}
}

// decidedBelow returns a source that f uses and whose vendor is known, where no other vendor's could serve.
func (t *ties) decidedBelow(f *tree.File) (found *tree.File) {
	t.uses(f, func(suppliers []*tree.File, _ bool) {
		if found == nil && len(suppliers) > 0 && !slices.ContainsFunc(suppliers, func(other *tree.File) bool {
			lang := t.Of(other).Language()
			return t.open[other] || !lang.HasQualifiers() || lang != t.Of(suppliers[0]).Language()
		}) {
			found = suppliers[0]
		}
	})
	return found
}

// vendorCounts holds, for each folder, how many sources there and below are known to have each language.
type vendorCounts map[*tree.Folder][scan.Languages]int

func (t *ties) countVendors(all []*tree.File) vendorCounts {
	counts := vendorCounts{}
	for _, f := range all {
		for d := f.Folder; d != nil && !t.open[f]; d = d.Parent {
			count := counts[d]
			count[t.Of(f).Language()]++
			counts[d] = count
		}
	}
	return counts
}

func (counts vendorCounts) nearest(d *tree.Folder) scan.Language {
	for d.Parent != nil && counts[d][scan.CUDA]+counts[d][scan.HIP] == 0 {
		d = d.Parent
	}
	if counts[d][scan.HIP] > counts[d][scan.CUDA] {
		return scan.HIP
	}
	return scan.CUDA
}
