package frombuild

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// directiveWidth is the length past which a directive takes no more globs.
const directiveWidth = 110

// skipped returns, by package, the directives that keep later runs from giving rules to the code that no build has.
func (m *mover) skipped() map[string][]string {
	live, named, loaded := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, t := range m.targets {
		for _, s := range t.sources() {
			live[s.file.path] = live[s.file.path] || !s.file.generated
		}
	}
	for _, f := range m.all {
		live[f.path] = live[f.path] || f.owner != nil && !f.generated
	}
	// What the code opens at run time is left for the plan, which makes it data or an image.
	for _, tokens := range m.tokens {
		if tokens != nil {
			for _, name := range tokens.FileNames {
				named[path.Base(name)] = true
				if classify.ImageFormats[path.Ext(name)] != "" {
					loaded[tree.StemOf(name)], loaded[strings.TrimSuffix(tree.StemOf(name), "64")] = true, true
				}
			}
		}
	}
	isDead := func(f *tree.File) bool {
		return !live[f.Path] && !((named[path.Base(f.Path)] || loaded[f.Stem] && f.Kind == tree.Source) && f.Hint != scan.CC) && m.Existing.Listings(f.Path) == nil && !f.Skipped &&
			m.mayWrite(f.Folder.Path) && !m.Existing.Enclosing(f.Folder.Path).HasCode
	}
	m.adviseOnDeadKernels(live, isDead)
	directives := map[string][]string{}
	dead, _ := m.deadGlobs(m.tree.Folders[0], isDead)
	for _, glob := range dead {
		pkg := m.packageAbove(glob.dir + "/x")
		if !m.mayWrite(pkg) {
			pkg = glob.dir
		}
		name := path.Join(escape(tree.Relative(pkg, glob.dir)), glob.pattern)
		if !strings.Contains(name, "/") {
			name = "./" + name
		}
		if lines := directives[pkg]; lines == nil || len(lines[len(lines)-1])+len(name) > directiveWidth {
			directives[pkg] = append(lines, "# gazelle:offload_skip")
		}
		directives[pkg][len(directives[pkg])-1] += " " + name
	}
	return directives
}

// globCharacter matches what a glob of a directive cannot hold as it is.
var globCharacter = regexp.MustCompile(`[\s*?\[\]{},]`)

func escape(name string) string { return globCharacter.ReplaceAllString(name, "?") }

// glob is a pattern in a folder.
type glob struct{ dir, pattern string }

// deadGlobs returns patterns for the dead code from a folder down.
func (m *mover) deadGlobs(d *tree.Folder, isDead func(*tree.File) bool) (globs []glob, hasLive bool) {
	hasLive = m.packages[d.Path] != nil || d.Parent == nil
	dead, live := map[string][]string{}, map[string]bool{}
	for _, f := range d.Files {
		switch suffix := path.Ext(f.Path); {
		case f.Kind == tree.Other || f.Kind == tree.Fragment || f.Generated:
		case isDead(f):
			dead[suffix] = append(dead[suffix], escape(strings.TrimSuffix(path.Base(f.Path), suffix)))
		default:
			hasLive, live[suffix] = true, true
		}
	}
	for _, suffix := range slices.Sorted(maps.Keys(dead)) {
		stems := []string{"*"}
		// A file that is added to a package of ours should get a rule.
		if live[suffix] || len(dead[suffix]) == 1 || m.packages[d.Path] != nil {
			stems = alternatives(dead[suffix])
		}
		for _, stem := range stems {
			globs = append(globs, glob{d.Path, stem + suffix})
		}
	}
	for _, child := range d.Children {
		below, live := m.deadGlobs(child, isDead)
		globs, hasLive = append(globs, below...), hasLive || live
	}
	if !hasLive && globs != nil {
		return []glob{{d.Path, "**"}}, false
	}
	return globs, hasLive
}

// alternatives returns patterns like x_{a,b}, each short enough for a line, that match just some names.
func alternatives(names []string) (patterns []string) {
	const width = 70
	spell := func(some []string) string {
		prefix := some[0][:strings.LastIndexAny(some[0], "_-")+1]
		for slices.ContainsFunc(some, func(name string) bool { return !strings.HasPrefix(name, prefix) }) {
			prefix = prefix[:strings.LastIndexAny(prefix[:len(prefix)-1], "_-")+1]
		}
		return prefix + "{" + strings.ReplaceAll(","+strings.Join(some, ","), ","+prefix, ",")[1:] + "}"
	}
	for len(names) > 0 {
		count, pattern := 1, names[0]
		for ; count < len(names) && len(spell(names[:count+1])) <= width; count++ {
			pattern = spell(names[:count+1])
		}
		patterns, names = append(patterns, pattern), names[count:]
	}
	return patterns
}
