package frombuild

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/oldbuild"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/internal/configure"
)

// generatedFolder stands for the old build folder, in each package that makes files.
const generatedFolder = "generated"

// maker is the rule of a generated file.
type maker struct {
	pkg, name string
	// template is nil for a genrule that the user must fill in.
	template *tree.File
	values   each[map[string]string]
	// texts holds what the genrule writes until then, if that is known.
	texts *each[string]
}

// location returns where a file lies in the workspace, or will.
func (f *file) location() string {
	if f.generated {
		return generatedPath(f.maker.pkg, f.path)
	}
	return f.path
}

func generatedPath(pkg, name string) string {
	if tree.Within(name, generatedFolder) {
		return path.Join(pkg, name)
	}
	return path.Join(pkg, generatedFolder, name)
}

// placeGenerated gives a rule to each generated file that a new rule compiles or may include.
func (m *mover) placeGenerated() {
	var failing, copied []string
	for _, r := range m.rules {
		for _, s := range slices.Concat(r.sources[:]...) {
			files := []*file{s.file}
			for _, inc := range s.possible {
				files = append(files, inc.file)
			}
			for _, f := range files {
				if f == nil || !f.generated || f.maker != nil {
					continue
				}
				if f.maker = m.findTemplate(f); f.maker == nil {
					f.maker = &maker{pkg: r.label.Pkg, texts: m.configuredTexts(f)}
				}
				f.maker.name = m.freeName(f.maker.pkg, path.Base(f.path), existing.Files)
				if label := "//" + f.maker.pkg + ":" + f.maker.name; f.maker.texts != nil {
					copied = append(copied, label)
				} else if f.maker.template == nil {
					failing = append(failing, label)
				}
			}
		}
	}
	if copied != nil {
		m.advise("No template in the tree gives these generated files. Each has a genrule that writes its present text; fill in its cmd if that can change:\n\t%s", strings.Join(copied, "\n\t"))
	}
	if failing != nil {
		m.advise("No template gives these generated files, so each has a genrule that fails until you fill in its cmd:\n\t%s", strings.Join(failing, "\n\t"))
	}
}

// maxCopied is the size of the largest text that a genrule starts with.
const maxCopied = 4 << 10

// configuredTexts returns the texts of a small file that is not known to be made while the project builds, or nil.
func (m *mover) configuredTexts(f *file) *each[string] {
	texts := &each[string]{}
	for b, at := range f.copies {
		text, made := readSmall(at)
		built := slices.ContainsFunc(m.Builds, func(build *oldbuild.Build) bool { return slices.Contains(build.Built, at) })
		if texts[b] = text; at != "" && (!made || built || len(text) > maxCopied || strings.Contains(text, "\x00") || strings.Contains(text, endOfText)) {
			return nil
		}
	}
	return texts
}

// endOfText ends the text in such a genrule.
const endOfText = "END_OF_TEXT"

var templateName = regexp.MustCompile(`(?i)[._-](in|cmakein|tmpl|template|meson)(\.\w+)?$|\.h\w*\.cmake$`)

// minFixed is how many bytes of its own a template of another name must have, to be believed.
const minFixed = 24

// findTemplate returns a maker with the template that gives a file in every back end, or nil. Its name
// is only a hint: the test is that some values fill it in to the very text.
func (m *mover) findTemplate(f *file) *maker {
	base := path.Base(f.path)
	likeness := func(t *tree.File) int {
		switch name := path.Base(t.Path); {
		case strings.HasPrefix(name, base+"."), name == base:
			return 2
		case strings.HasPrefix(name, tree.StemOf(base)), strings.HasPrefix(base, strings.Split(name, ".")[0]) && strings.Contains(name, path.Ext(base)+"."):
			return 1
		}
		return 0
	}
	candidates := slices.DeleteFunc(slices.Clone(m.tree.Files), func(t *tree.File) bool {
		return t.Generated || likeness(t) < 2 && !templateName.MatchString(t.Path) || !m.mayWrite(m.packageAbove(t.Path))
	})
	slices.SortStableFunc(candidates, func(a, b *tree.File) int {
		return cmp.Or(likeness(b)-likeness(a), tree.CompareNearness(tree.Parent(f.path), a.Folder.Path, b.Folder.Path))
	})
	var copies each[string]
	for b, at := range f.copies {
		var made bool
		if copies[b], made = readSmall(at); !made && at != "" {
			return nil
		}
	}
candidates:
	for _, t := range candidates {
		text, _ := readSmall(path.Join(m.root, t.Path))
		template, found := configure.Parse(text), &maker{pkg: m.packageAbove(t.Path), template: t}
		if likeness(t) == 0 && template.Fixed() < minFixed {
			continue
		}
		for b, text := range copies {
			matches := true
			if f.copies[b] != "" {
				found.values[b], matches = template.Match(text)
			}
			if !matches {
				continue candidates
			}
		}
		return found
	}
	return nil
}
