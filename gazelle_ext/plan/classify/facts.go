package classify

import (
	"path"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// ImageFormats maps the suffix of a file that a program loads to the format that it is built in.
var ImageFormats = map[string]string{".fatbin": "fatbin", ".ptx": "ptx", ".cubin": "cubin", ".hsaco": "hsaco", ".co": "hsaco", ".spv": "spirv"}

// facts holds what the role of a file depends on in other files.
type facts struct {
	reader  *sources.Reader
	classes *Classes
	// needed holds the name of each symbol that a source needs.
	needed map[string]bool
	// lacksTestMain holds the folders with a test that has no main.
	lacksTestMain map[*tree.Folder]bool
}

func gather(r *sources.Reader, c *Classes) *facts {
	all := &facts{r, c, map[string]bool{}, map[*tree.Folder]bool{}}
	imageSources := map[string][]*tree.File{}
	for _, f := range c.Code {
		s := c.Of(f).Scan
		if s == nil {
			continue
		}
		for _, need := range s.Needs {
			all.needed[need.Name] = all.needed[need.Name] || !need.Conditional
		}
		all.lacksTestMain[f.Folder] = all.lacksTestMain[f.Folder] || isTest(f, s) && !s.Main
		if s.Language != scan.CC && s.Language != scan.OpenMP || f.Treatment == "image" {
			imageSources[f.Stem] = append(imageSources[f.Stem], f)
		}
	}
	for _, f := range c.Code {
		if f.Kind == tree.Source || f.Kind == tree.Header || c.Usage.Included(f) {
			all.noteNames(f, imageSources)
		}
	}
	return all
}

// isLinked reports whether another source seems to need what one defines.
func (facts *facts) isLinked(s *sources.Scan) bool {
	return slices.ContainsFunc(s.Defines, func(symbol scan.Symbol) bool { return facts.needed[symbol.Name] })
}

var openCLSuffixes = tree.Suffixes(tree.Source, scan.OpenCL)

// noteNames finds the files that some code opens by name, as source text or as an image.
func (facts *facts) noteNames(by *tree.File, imageSources map[string][]*tree.File) {
	r, dir := facts.reader, by.Folder.Path
	for _, inc := range r.Includes(by) {
		for _, program := range inc.Programs() {
			for _, suffix := range openCLSuffixes {
				if f := r.Tree.File(path.Join(program.Pkg, program.Name) + suffix); f != nil {
					facts.classes.Of(f).Embedded = true
				}
			}
		}
	}
	if r.Lex(by) == nil {
		return
	}
	for _, name := range r.Lex(by).FileNames {
		base := path.Base(name)
		if ImageFormats[path.Ext(base)] == "" {
			openable := slices.DeleteFunc(slices.Clone(r.Tree.WithBaseName(base)), func(f *tree.File) bool { return f.Hint == scan.CC && f.Treatment != "data" })
			if f := tree.Nearest(openable, dir); f != nil && f != by {
				facts.classes.Of(f).NamedBy = append(facts.classes.Of(f).NamedBy, by)
			}
			continue
		}
		stem := strings.TrimSuffix(base, path.Ext(base))
		f := tree.Nearest(imageSources[stem], dir)
		if f == nil {
			f = tree.Nearest(imageSources[strings.TrimSuffix(stem, "64")], dir) // NVIDIA's habit
		}
		if f == nil || f == by || (facts.classes.Of(f).Language() == scan.OpenCL) != (path.Ext(base) == ".spv") {
			continue
		}
		class := facts.classes.Of(f)
		class.LoadedBy = append(class.LoadedBy, by)
		if shipped := r.Tree.File(path.Join(f.Folder.Path, base)); class.Out == "" && (shipped == nil || shipped.Generated) {
			class.Out = base
		}
	}
}

// dropIdleNames forgets the names of the files that turned out to be compiled into programs.
func (facts *facts) dropIdleNames(files []*tree.File) {
	for _, f := range files {
		class := facts.classes.Of(f)
		if class.Role != Image {
			class.LoadedBy, class.Out = nil, ""
		}
		if class.Role != Data && class.Role != Text && f.Kind != tree.Header && class.Language() != scan.OpenCL {
			class.NamedBy = nil
		}
	}
}
