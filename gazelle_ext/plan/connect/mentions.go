package connect

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
	"rules_offload/internal/csource"
)

// wording is what the files of a target say, read with no regard to comments, macros or conditions. It
// shows the uses that only another build would make.
type wording struct {
	// words counts each identifier, and the base name of each quoted path after a slash.
	words map[string]int
	// computesIncludes is set when a macro gives the path of an include.
	computesIncludes bool
}

var (
	wordPattern     = regexp.MustCompile(`\w+`)
	fileNamePattern = regexp.MustCompile(`["<]([^"<>\n]*/)?([^"<>/\n]+)[">]`)
)

func (p *pruner) wordingOf(n *node) *wording {
	w := p.wordings[n]
	if w != nil {
		return w
	}
	w = &wording{words: map[string]int{}}
	p.wordings[n] = w
	for _, m := range n.Members {
		if m.Generated || n.Form == existing.Files {
			continue
		}
		text, _ := p.Reader.ReadFile(m.File) // a file that cannot be read makes its target partial
		w.computesIncludes = w.computesIncludes || computesIncludes(text)
		for _, word := range wordPattern.FindAll(text, -1) {
			w.words[string(word)]++
		}
		for _, match := range fileNamePattern.FindAllSubmatch(text, -1) {
			w.words["/"+string(match[2])]++
		}
	}
	return w
}

func computesIncludes(data []byte) bool {
	text := csource.Read(data)
	return slices.ContainsFunc(text.PossibleIncludes(), func(include csource.PossibleInclude) bool { return include.Computed })
}

// mentions reports whether n's files may name a header or a symbol of d.
func (p *pruner) mentions(n, d *node) bool {
	words := p.wordingOf(n).words
	for _, m := range d.Members {
		if name := path.Base(m.Path); !m.Compiled && words["/"+name] > p.includesOfNamesakes(n, m.File) {
			return true
		}
	}
	for _, s := range d.needs.Scans {
		for _, symbol := range s.Defines {
			named := !slices.ContainsFunc(wordPattern.FindAllString(symbol.Scope+" "+symbol.Name, -1), func(word string) bool { return words[word] == 0 })
			if named && !n.ownsName(symbol.Name) {
				return true
			}
		}
	}
	return false
}

// includesOfNamesakes counts the includes of n's files that are certain to find another file of f's name.
func (p *pruner) includesOfNamesakes(n *node, f *tree.File) (count int) {
	for _, m := range n.Members {
		for _, inc := range p.Reader.Includes(m.File) {
			if inc.Certain && inc.File != f && strings.HasSuffix("/"+inc.Path, "/"+path.Base(f.Path)) {
				count++
			}
		}
	}
	return count
}

// ownsName reports whether n defines a name itself, and asks no other file for it.
func (n *node) ownsName(name string) bool {
	return slices.ContainsFunc(n.needs.Scans, func(s *sources.Scan) bool {
		return slices.ContainsFunc(s.Defines, func(symbol scan.Symbol) bool { return symbol.Name == name })
	}) && !slices.ContainsFunc(n.needs.Scans, func(s *sources.Scan) bool {
		return slices.ContainsFunc(s.Needs, func(need scan.Need) bool { return need.Name == name })
	})
}
