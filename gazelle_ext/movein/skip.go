package movein

import (
	"path"
	"regexp"
	"strings"

	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// directiveWidth is the length past which a directive takes no more globs.
const directiveWidth = 110

// skipped returns, by package, the directives that keep later runs from giving rules to the code that no build has.
func (m *mover) skipped() map[string][]string {
	live, named := map[string]bool{}, map[string]bool{}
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
			}
		}
	}
	isDead := func(f *tree.File) bool {
		return !live[f.Path] && !(named[path.Base(f.Path)] && f.Hint != scan.CC) && m.Existing.Listings(f.Path) == nil && !f.Skipped &&
			m.mayWrite(f.Folder.Path) && !m.Existing.Enclosing(f.Folder.Path).HasCode
	}
	globs := map[string][]string{}
	dead, _ := m.deadGlobs(m.tree.Folders[0], isDead)
	for _, glob := range dead {
		pkg := m.packageAbove(glob)
		if !m.mayWrite(pkg) {
			pkg = tree.Parent(glob)
		}
		name := globCharacter.ReplaceAllString(strings.TrimSuffix(tree.Relative(pkg, glob), "**"), "?")
		if strings.HasSuffix(glob, "**") {
			name += "**"
		}
		if !strings.Contains(name, "/") {
			name = "./" + name
		}
		if lines := globs[pkg]; lines == nil || len(lines[len(lines)-1])+len(name) > directiveWidth {
			globs[pkg] = append(lines, "# gazelle:offload_skip")
		}
		globs[pkg][len(globs[pkg])-1] += " " + name
	}
	return globs
}

// globCharacter matches what a glob of a directive cannot hold as it is.
var globCharacter = regexp.MustCompile(`[\s*?\[\]{},]`)

// deadGlobs returns the paths of the dead code from a folder down, with DIR/** for a folder that has no other.
func (m *mover) deadGlobs(d *tree.Folder, isDead func(*tree.File) bool) (globs []string, hasLive bool) {
	hasLive = m.packages[d.Path] != nil || d.Parent == nil
	for _, f := range d.Files {
		if f.Kind == tree.Other || f.Kind == tree.Fragment || f.Generated {
			continue
		}
		if isDead(f) {
			globs = append(globs, f.Path)
		} else {
			hasLive = true
		}
	}
	for _, child := range d.Children {
		below, live := m.deadGlobs(child, isDead)
		globs, hasLive = append(globs, below...), hasLive || live
	}
	if !hasLive && globs != nil {
		return []string{d.Path + "/**"}, false
	}
	return globs, hasLive
}
