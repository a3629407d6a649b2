package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/scan"
)

// include is an #include line with what it refers to.
type include struct {
	*scan.Include
	from *file
	// provider has the file that it finds in the tree, if any.
	provider
	// rival is another file that is just as near.
	rival     *file
	override  label.Label
	libraries []*libs.Library
	// taken is set when some source follows it, and possible when another configuration might.
	taken, possible bool
}

// provider is a file under one of the names by which it can be included.
type provider struct {
	file *file
	// root is the include folder that gives it this name, if rooted is set.
	root   string
	rooted bool
}

// nearest finds, among the values stored under a name, the one whose folder is nearest to another:
// the one that shares the longest path with it, and of those the shallowest.
type nearest[T comparable] map[[2]string]*nearValue[T]

type nearValue[T comparable] struct {
	value, rival T
	depth        int
}

func (n nearest[T]) add(name, dir string, value T) {
	depth := strings.Count(path.Join("/", dir, "x"), "/")
	for ; ; dir = parent(dir) {
		key := [2]string{dir, name}
		if old := n[key]; old == nil || depth < old.depth {
			n[key] = &nearValue[T]{value: value, depth: depth}
		} else if depth == old.depth && value != old.value {
			old.rival = value
		}
		if dir == "" {
			return
		}
	}
}

func (n nearest[T]) find(name, dir string) (value, rival T) {
	if n[[2]string{"", name}] == nil {
		return value, rival
	}
	for n[[2]string{dir, name}] == nil {
		dir = parent(dir)
	}
	found := n[[2]string{dir, name}]
	return found.value, found.rival
}

// findRoots indexes the files by the names that include folders give them, and resolves every include.
func (p *Plan) findRoots() {
	p.declared, p.roots, p.guessedRoots = map[string]bool{}, nearest[provider]{}, nearest[provider]{}
	guessed := map[string]bool{}
	for _, d := range p.folders {
		for _, root := range d.IncludeRoots {
			p.declared[root] = true
		}
		if path.Base(d.Path) == "include" {
			p.declared[d.Path] = true
		}
		// A folder whose files include one another with <> was on the include path of its old build.
		guessed[d.Path] = slices.ContainsFunc(d.own, func(f *file) bool {
			return f.text != nil && slices.ContainsFunc(f.text.Includes, func(inc *scan.Include) bool {
				return inc.Angled && p.beside(f, inc) != nil
			})
		})
	}
	for _, d := range p.folders {
		for above := d; above.Parent != nil; above = above.Parent {
			if p.declared[above.Path] || guessed[above.Path] {
				p.addRoot(above.Path, d.own)
			}
		}
		for _, r := range d.Rules {
			for _, root := range r.Includes {
				p.addRoot(root, r.files)
			}
			p.addRenamed(d, r.Renaming, r.files)
		}
		p.addRenamed(d, d.Settings.Renaming, d.own)
	}
	for i := 0; i < len(p.code); i++ { // it grows with the files that only an include shows to be code
		p.resolveIncludes(p.code[i])
	}
}

func (p *Plan) addRoot(root string, files []*file) {
	index := p.guessedRoots
	if p.declared[root] {
		index = p.roots
	}
	for _, f := range files {
		if root != "" && within(parent(f.path), root) {
			index.add(f.path[len(root)+1:], root, provider{f, root, true})
		}
	}
}

func (p *Plan) addRenamed(d *Folder, r Renaming, files []*file) {
	strip := path.Join("/", d.Path, r.Strip)[1:]
	if path.IsAbs(r.Strip) {
		strip = path.Clean(r.Strip)[1:]
	}
	if r == (Renaming{}) || strip == "" && r.Add == "" {
		return
	}
	for _, f := range files {
		if within(parent(f.path), strip) {
			p.roots.add(path.Join(r.Add, strings.TrimPrefix(f.path[len(strip):], "/")), d.Path, provider{file: f})
		}
	}
}

// beside returns the file that an include names from its own folder. <math.h> is never the local one.
func (p *Plan) beside(from *file, inc *scan.Include) *file {
	found := p.files[path.Join(from.folder.Path, inc.Path)]
	if found != nil && inc.Angled && (found == from || libs.IsSystem(inc.Path) || p.catalogue.Providers(inc.Path) != nil) {
		return nil
	}
	return found
}

func (p *Plan) resolveIncludes(f *file) {
	if f.text != nil {
		for _, inc := range f.text.Includes {
			p.resolve(inc)
		}
	}
}

// resolve finds what an include refers to, once.
func (p *Plan) resolve(line *scan.Include) *include {
	if inc, ok := line.Note.(*include); ok {
		return inc
	}
	from := fileOf(line.From)
	inc := &include{Include: line, from: from}
	line.Note = inc
	from.includes = append(from.includes, inc)
	p.locate(inc)
	for _, name := range Spellings(line) {
		if l, ok := from.folder.Override(name); ok {
			inc.override = l
			break
		}
	}
	if f := inc.file; f != nil && !f.lexed {
		if f.kind == other {
			f.kind = fragment
			p.code = append(p.code, f)
		}
		p.lex(f)
		p.resolveIncludes(f)
	}
	return inc
}

// Spellings returns the names under which a resolve directive may mention an include, in the order
// in which gazelle_cc tries them.
func Spellings(inc *scan.Include) []string {
	if inc.Angled {
		return []string{path.Clean(inc.Path)}
	}
	return []string{path.Join(parent(inc.From.Path), inc.Path), path.Clean(inc.Path)}
}

// programs returns the labels of the OpenCL programs whose generated header an include could name.
func (inc *include) programs() (labels []label.Label) {
	if inc.file == nil && strings.HasSuffix(inc.Path, ".cl.h") {
		for _, name := range Spellings(inc.Include) {
			labels = append(labels, label.New("", parent(name), strings.TrimSuffix(path.Base(name), ".cl.h")))
		}
	}
	return labels
}

func (p *Plan) locate(inc *include) {
	name, dir := path.Clean(inc.Path), inc.from.folder.Path
	if path.IsAbs(name) {
		return
	}
	if f := p.beside(inc.from, inc.Include); f != nil {
		inc.provider = provider{f, dir, inc.Angled || f.generated && dir != ""} // an output is in another tree
		return
	}
	if libs.IsStandard(name) && inc.Angled {
		return
	}
	if f := p.files[name]; f != nil && f != inc.from {
		inc.provider = provider{f, "", inc.Angled} // Bazel searches the root for quoted includes only
		return
	}
	inc.libraries = p.catalogue.Providers(name)
	for _, index := range []nearest[provider]{p.roots, p.guessedRoots} {
		found, rival := index.find(name, dir)
		// A copy of a vendor's or the system's header stands in for it only in the project that holds it.
		outside := inc.libraries != nil || libs.IsSystem(name)
		if found.file == nil || found.file == inc.from || outside && !within(dir, parent(found.root)) {
			continue
		}
		inc.provider, inc.libraries = found, nil
		if rival.file != found.file {
			inc.rival = rival.file
		}
		return
	}
}

// enter gives the scanner the file behind an include.
func (p *Plan) enter(line *scan.Include) *scan.File {
	if f := p.resolve(line).file; f != nil {
		return f.text
	}
	return nil
}

// Explain describes an include that nothing provides, with the cure. inTree reports whether the
// header exists somewhere in the tree.
func (p *Plan) Explain(line *scan.Include) (message string, inTree bool) {
	message = fmt.Sprintf("%s:%d: nothing provides %s. ", line.From.Path, line.Line, line)
	name := path.Clean(line.Path)
	resolveIt := fmt.Sprintf("# gazelle:resolve cc %s //PACKAGE:TARGET", name)
	if f := p.resolve(line).file; f != nil {
		return message + fmt.Sprintf("%s is in no library. List it in the hdrs of one, or add:\n\t%s", f.path, resolveIt), true
	}
	if p.namesakes == nil {
		p.namesakes = nearest[*file]{}
		for _, f := range p.code {
			for root := parent(f.path); root != ""; root = parent(root) {
				p.namesakes.add(f.path[len(root)+1:], root, f)
			}
		}
	}
	if f, _ := p.namesakes.find(name, parent(line.From.Path)); f != nil {
		return message + fmt.Sprintf("To use %s, add this to the BUILD file at the root:\n\t# gazelle:offload_include_root %s",
			f.path, strings.TrimSuffix(f.path, "/"+name)), true
	}
	return message + "Name its target in a BUILD file here or above:\n\t" + resolveIt, false
}
