package sources

import (
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// Include is an #include line with what it refers to.
type Include struct {
	*scan.Include
	From *tree.File
	// File is the file that it finds in the tree, if any.
	File *tree.File
	// Root is the include folder that gives File this name, if Rooted is set.
	Root string
	*Elsewhere
	id     int32
	Rooted bool
	// Certain is set when no option of the compiler could make it find another file.
	Certain bool
}

// Elsewhere holds what else an include may refer to. Most have nothing, and share one to save memory.
type Elsewhere struct {
	// Rival is a file that is just as near as the one that it finds.
	Rival *tree.File
	// Unscanned is the path of a file that it finds, but that is excluded or made by a macro.
	Unscanned string
	// Proto is the path of the .proto file from which the header is generated.
	Proto string
	// Override comes from a resolve directive, and Indexed from an index of other repositories.
	Override, Indexed label.Label
	// MissingModule names a module that has the header, but that the workspace does not depend on.
	MissingModule string
	// Libraries lists the vendor libraries that have it. Hidden lists them instead when the tree's file wins.
	Libraries, Hidden []*libs.Library
}

var nowhereElse Elsewhere

// Header returns the path of the file that it finds in the workspace, or "".
func (inc *Include) Header() string {
	if inc.File != nil {
		return inc.File.Path
	}
	return inc.Unscanned
}

// IsUnresolved reports whether nothing is known to provide it, the toolchain included.
func (inc *Include) IsUnresolved() bool {
	return inc.Header() == "" && inc.Proto == "" && inc.Libraries == nil && inc.Override == label.NoLabel && inc.Indexed == label.NoLabel &&
		!libs.IsStandard(inc.Path) && !(inc.Angled && libs.IsSystem(inc.Path)) && !strings.HasSuffix(inc.Path, embeddedSuffix)
}

// IsForGPU reports whether it names a header of a GPU's toolkit.
func (inc *Include) IsForGPU() bool { return inc.Libraries != nil && inc.Libraries[0].Name != libs.MPI }

// Vendor returns the language whose toolkit alone has its header, or CC.
func (inc *Include) Vendor() scan.Language {
	for lang := scan.CUDA; lang <= scan.HIP && len(inc.Libraries) > 0; lang++ {
		if inc.Libraries[0].NeutralName == "" && inc.Libraries[0].Toolkit == Toolkits[lang] {
			return lang
		}
	}
	return scan.CC
}

// Spellings returns the paths from the root that it may mean, in the order in which a compiler tries them.
func (inc *Include) Spellings() []string {
	if inc.Angled {
		return []string{path.Clean(inc.Path)}
	}
	return []string{path.Join(inc.From.Folder.Path, inc.Path), path.Clean(inc.Path)}
}

// embeddedSuffix ends the name of the header that an opencl_program generates.
const embeddedSuffix = ".cl.h"

// Programs returns the labels of the OpenCL programs whose generated header it could name.
func (inc *Include) Programs() (labels []label.Label) {
	if inc.File == nil && strings.HasSuffix(inc.Path, embeddedSuffix) {
		for _, name := range inc.Spellings() {
			labels = append(labels, label.New("", tree.Parent(name), strings.TrimSuffix(path.Base(name), embeddedSuffix)))
		}
	}
	return labels
}

// Place returns the file and the line.
func (inc *Include) Place() string { return fmt.Sprintf("%s:%d", inc.From.Path, inc.Line) }

// resolve finds what an include refers to, once.
func (r *Reader) resolve(line *scan.Include) *Include {
	if inc, ok := line.Note.(*Include); ok {
		return inc
	}
	inc := &Include{Include: line, From: FileOf(line.From), Elsewhere: &Elsewhere{}, id: int32(r.includes)}
	line.Note = inc
	r.includes++
	r.texts[inc.From.ID].includes = append(r.texts[inc.From.ID].includes, inc)
	if !path.IsAbs(inc.Path) {
		r.locate(inc)
	}
	settings := inc.From.Folder.Settings
	for _, name := range inc.Spellings() {
		if settings.Override != nil && inc.Override == label.NoLabel {
			inc.Override, _ = settings.Override(name)
		}
	}
	for _, name := range inc.Spellings() {
		if settings.Index != nil && inc.IsUnresolved() {
			inc.Indexed, inc.MissingModule = settings.Index(name)
		}
	}
	if inc.IsUnresolved() {
		r.inferRoot(inc)
	}
	if inc.IsUnresolved() {
		inc.Libraries = r.lastResort(inc)
	}
	if reflect.ValueOf(inc.Elsewhere).Elem().IsZero() {
		inc.Elsewhere = &nowhereElse
	}
	return inc
}

// lastResort returns the vendor library of a header that nothing else provides, unless the tree has a copy.
func (r *Reader) lastResort(inc *Include) []*libs.Library {
	name := path.Clean(inc.Path)
	found := r.Catalogue.Providers(name)
	if found == nil || slices.ContainsFunc(r.undeclaredProviders(name), func(p provider) bool { return !standsIn(p.root, inc.From) }) {
		return nil
	}
	return found
}

func (r *Reader) locate(inc *Include) {
	name, dir := path.Clean(inc.Path), inc.From.Folder.Path
	if f := r.beside(inc.From, inc.Include); f != nil {
		inc.File, inc.Root, inc.Certain = f, dir, !inc.Angled
		inc.Rooted = inc.Angled || f.Generated && dir != "" // an output is in another tree
		return
	}
	if libs.IsStandard(name) && inc.Angled {
		return
	}
	if f := r.Tree.File(name); f != nil && f != inc.From {
		inc.File, inc.Rooted, inc.Certain = f, inc.Angled, !inc.Angled // Bazel searches the root for quoted includes only
		return
	}
	inc.Libraries = r.Catalogue.Foremost(name)
	if r.search(inc, name); inc.File != nil || libs.IsStandard(name) {
		return
	}
	for _, file := range inc.Spellings() {
		stem, _, isProto := strings.Cut(file, ".pb.")
		switch {
		case !fs.ValidPath(file) || inc.Unscanned != "" || inc.Proto != "":
		case isProto && r.Tree.File(stem+".proto") != nil:
			inc.Proto = stem + ".proto"
		case r.Tree.File(file) == nil && r.isUnscanned(file):
			inc.Unscanned, inc.Certain, inc.Libraries = file, !inc.Angled, nil
		}
	}
}

// isUnscanned reports whether the workspace has a file that the tree lacks.
func (r *Reader) isUnscanned(file string) bool {
	listings := r.Existing.Listings(file)
	return len(listings) > 0 && !listings[0].Gone || r.Existing.Enclosing(tree.Parent(file)).Generates(file)
}

// beside returns the file that an include names from its own folder. <math.h> is never the local one.
func (r *Reader) beside(from *tree.File, inc *scan.Include) *tree.File {
	found := r.Tree.File(path.Join(from.Folder.Path, inc.Path))
	if found != nil && inc.Angled && (found == from || libs.IsSystem(inc.Path) || r.Catalogue.Foremost(inc.Path) != nil) {
		return nil
	}
	return found
}
