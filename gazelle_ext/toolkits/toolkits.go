// Package toolkits reads which toolkits a workspace chooses in its MODULE.bazel or WORKSPACE file.
package toolkits

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/ruletables"
	"rules_offload/gazelle_ext/scan"
)

// Choices is what a workspace chooses.
type Choices struct {
	// Versions has the rules' default for a toolkit that is not chosen, or is chosen by other means than a version.
	Versions scan.Versions
	// MPI is set when it has the line without which the catalogue's MPI is an error to use.
	MPI bool
}

// Read returns the choices. It evaluates nothing, but follows include() and variables that hold a literal.
func Read(workspace fs.FS) Choices {
	r := reader{files: []string{"MODULE.bazel", "WORKSPACE.bazel", "WORKSPACE"}, versions: map[string][]string{}}
	for i := 0; i < len(r.files); i++ {
		text, _ := fs.ReadFile(workspace, r.files[i]) // a missing file says nothing, and Bazel reports a broken one
		if file, err := build.ParseDefault(r.files[i], text); err == nil {
			r.read(file)
		}
	}
	return Choices{scan.Versions{CUDA: r.versionsOf("cuda"), ROCm: r.versionsOf("rocm")[0]}, r.mpi}
}

type reader struct {
	// files lists those that are read, and those still to be.
	files     []string
	variables map[string]build.Expr
	// versions holds those of each toolkit, in the order of their choosing.
	versions map[string][]string
	mpi      bool
}

func (r *reader) read(file *build.File) {
	r.variables = map[string]build.Expr{}
	for _, statement := range file.Stmt {
		if assignment, ok := statement.(*build.AssignExpr); ok {
			if name, ok := assignment.LHS.(*build.Ident); ok {
				r.variables[name.Name] = r.valueOf(assignment.RHS)
			}
		}
	}
	for _, call := range file.Rules("") {
		switch _, tag, _ := strings.Cut(call.Kind(), "."); {
		case tag == "mpi":
			r.mpi = true
		case tag == "cuda" || tag == "rocm":
			r.choose(tag, call.Attr("version"))
		case call.Kind() == "offload_toolkits":
			r.mpi = r.mpi || call.Attr("mpi") != nil && call.AttrLiteral("mpi") != "None"
			r.chooseByDicts("cuda", call.Attr("cuda"))
			r.chooseByDicts("rocm", call.Attr("rocm"))
		case call.Kind() == "include" && len(call.Call.List) == 1:
			if label, ok := call.Call.List[0].(*build.StringExpr); ok {
				if name := strings.TrimLeft(strings.Replace(label.Value, ":", "/", 1), "/"); !slices.Contains(r.files, name) {
					r.files = append(r.files, name)
				}
			}
		}
	}
}

func (r *reader) valueOf(x build.Expr) build.Expr {
	if name, ok := x.(*build.Ident); ok {
		return r.variables[name.Name]
	}
	return x
}

// chooseByDicts reads an argument of offload_toolkits, which is a dict or a list of them.
func (r *reader) chooseByDicts(toolkit string, argument build.Expr) {
	choices := []build.Expr{argument}
	if list, ok := r.valueOf(argument).(*build.ListExpr); ok {
		choices = list.List
	}
	for _, choice := range choices {
		dict, ok := r.valueOf(choice).(*build.DictExpr)
		if !ok {
			continue
		}
		var version build.Expr
		for _, entry := range dict.List {
			if key, ok := entry.Key.(*build.StringExpr); ok && key.Value == "version" {
				version = entry.Value
			}
		}
		r.choose(toolkit, version)
	}
}

// choose notes one choice of a toolkit. version may be nil. The rules refuse one that is not pinned.
func (r *reader) choose(toolkit string, version build.Expr) {
	pinned := ruletables.Pinned[toolkit]
	chosen := pinned[0]
	if text, ok := r.valueOf(version).(*build.StringExpr); ok && slices.Contains(pinned, text.Value) {
		chosen = text.Value
	}
	if !slices.Contains(r.versions[toolkit], chosen) {
		r.versions[toolkit] = append(r.versions[toolkit], chosen)
	}
}

func (r *reader) versionsOf(toolkit string) []string {
	if r.versions[toolkit] == nil {
		r.choose(toolkit, nil)
	}
	return r.versions[toolkit]
}
