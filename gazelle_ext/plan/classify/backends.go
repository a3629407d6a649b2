package classify

import (
	"cmp"
	"fmt"
	"slices"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// findBackends decides which of the back ends that directives name each source can be built for. It
// returns the scans of those sources for all of them.
func (c *Classes) findBackends(r *sources.Reader) (scans []*sources.Scan) {
	var subjects []subject
	for _, f := range c.Code {
		if f.Backends == 0 || c.Of(f).Scan == nil || c.Of(f).Language() == scan.OpenCL {
			continue
		}
		if s := newSubject(r, f); s.rule == nil || s.rule.FollowsBackends() {
			s.overruled = true // or else the rule that one run writes would sway the next
			c.Of(f).Scan, c.Of(f).WhyLanguage = s.language()
			subjects = append(subjects, s)
		}
	}
	taken := c.backendsOfRivals(subjects)
	for _, s := range subjects {
		f, class := s.file, c.Of(s.file)
		directed := f.Treatment != ""
		portable := directed || class.Language() != scan.CC || slices.ContainsFunc(f.Backends.List(), s.isGPUCodeFor)
		for _, b := range f.Backends.List() {
			if directed || s.suits(b, portable) && !(portable && taken[f].Has(b)) {
				class.Backends |= b.Only()
			}
		}
		if class.Backends == 0 {
			continue
		}
		first := len(scans)
		for _, b := range class.Backends.List() {
			scans = append(scans, s.as(b, portable))
		}
		if class.Scan, class.Portable = scans[first], portable; portable {
			class.WhyLanguage = fmt.Sprintf("a directive names the back ends %v, and it suits %v", f.Backends.List(), class.Backends.List())
		}
	}
	return scans
}

// isGPUCodeFor reports whether the file is GPU code with the macros of a back end, or lets the compiler choose its vendor.
func (s subject) isGPUCodeFor(b backend.Backend) bool {
	s.backend = b.Only()
	decided, _ := s.language()
	return decided.Language != scan.CC ||
		!s.file.IsC() && b.Language().HasQualifiers() && decided.Asks[b.Language()] && s.in(b.Language()).Vendor() != decided.Vendor()
}

// as scans the file as a back end compiles it.
func (s subject) as(b backend.Backend, portable bool) *sources.Scan {
	if s.backend = b.Only(); portable {
		return s.in(b.Language())
	}
	return s.in(scan.CC)
}

// suits reports whether a back end can compile the file, which it cannot if that needs another vendor or another compiler.
func (s subject) suits(b backend.Backend, portable bool) bool {
	as := s.as(b, portable)
	switch foreign := func(vendor scan.Language) bool { return vendor != scan.CC && vendor != as.Language }; {
	case as.Stops != nil:
		return false
	case !portable:
		return true
	case foreign(calledVendor(as)) || slices.ContainsFunc(as.Taken, func(inc *sources.Include) bool { return foreign(inc.Vendor()) }):
		return false
	case as.Language.HasQualifiers():
		return !as.Offloads && (!s.file.IsC() || s.holdsDeviceCode(as))
	}
	return !launches(as) && !usesDeviceCode(as)
}

// backendsOfRivals returns the back ends that each source must leave to its versions in other languages:
// the sources that have its name, or that define a symbol of the same header or folder.
func (c *Classes) backendsOfRivals(subjects []subject) map[*tree.File]backend.Set {
	type claim struct {
		folder *tree.Folder
		header *scan.File
		symbolName
	}
	claimants := map[claim][]*tree.File{}
	for _, s := range subjects {
		f, as := s.file, c.Of(s.file).Scan
		var claims []claim
		if f.Hint != scan.CC { // a plain namesake is often the host half
			claims = append(claims, claim{folder: f.Folder, symbolName: symbolName{name: f.Stem, arity: -2}})
		}
		for _, symbol := range as.Defines {
			key := claim{header: symbol.Header, symbolName: symbolName{symbol.Scope, symbol.Name, symbol.Arity}}
			if key.header == nil {
				key.folder = f.Folder
			}
			if !symbol.Instance && !isProgram(as) && !(symbol.Device && symbol.Header == nil) {
				claims = append(claims, key)
			}
		}
		for _, key := range claims {
			claimants[key] = append(claimants[key], f)
		}
	}
	own := func(f *tree.File) backend.Set { return backend.Of(cmp.Or(c.Of(f).Language(), c.Of(f).Scan.Vendor())) }
	taken := map[*tree.File]backend.Set{}
	for _, rivals := range claimants {
		var all backend.Set
		for _, f := range rivals {
			all |= own(f)
		}
		for _, f := range rivals {
			if taken[f] |= all &^ own(f); all != own(f) && c.Of(f).Language().HasQualifiers() {
				taken[f] |= backend.OpenMP.Only() | backend.CPU.Only()
			}
		}
	}
	return taken
}
