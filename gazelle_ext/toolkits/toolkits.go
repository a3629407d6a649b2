// Package toolkits reads which toolkits a workspace chooses in its MODULE.bazel or WORKSPACE file.
package toolkits

import (
	"io/fs"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"rules_offload/gazelle_ext/ruletables"
	"rules_offload/gazelle_ext/scan"
)

// maxSteps bounds the evaluation of one file.
const maxSteps = 1_000_000

// Choices is what a workspace chooses.
type Choices struct {
	// Versions has the rules' default for a toolkit that is not chosen, or is chosen by other means than a version.
	Versions scan.Versions
	// MPI is set when it has the line without which the catalogue's MPI is an error to use.
	MPI bool
}

// Read returns the choices. It follows include(), but not load().
func Read(workspace fs.FS) Choices {
	r := reader{files: []string{"MODULE.bazel", "WORKSPACE.bazel", "WORKSPACE"}, versions: map[string][]string{}}
	for i := 0; i < len(r.files); i++ {
		text, _ := fs.ReadFile(workspace, r.files[i]) // a missing file says nothing, and Bazel reports a broken one
		if file, err := new(syntax.FileOptions).Parse(r.files[i], text, 0); err == nil {
			r.run(file)
		}
	}
	return Choices{scan.Versions{CUDA: r.versionsOf("cuda"), ROCm: r.versionsOf("rocm")[0]}, r.mpi}
}

type reader struct {
	// files lists those that are read, and those still to be.
	files []string
	// versions holds those of each toolkit, in the order of their choosing.
	versions map[string][]string
	mpi      bool
}

// run evaluates each statement alone. One that calls any other of Bazel's functions fails, and so is passed over.
func (r *reader) run(file *syntax.File) {
	globals := starlark.StringDict{"include": function(r.include), "offload_toolkits": function(r.offloadToolkits), "use_extension": function(r.useExtension)}
	thread := &starlark.Thread{Print: func(*starlark.Thread, string) {}}
	thread.SetMaxExecutionSteps(maxSteps)
	for _, statement := range file.Stmts {
		load, isLoad := statement.(*syntax.LoadStmt)
		if !isLoad {
			starlark.ExecREPLChunk(&syntax.File{Path: file.Path, Stmts: []syntax.Stmt{statement}, Options: file.Options}, thread, globals)
			continue
		}
		for i, name := range load.To {
			if globals[name.Name] = globals[load.From[i].Name]; globals[name.Name] == nil {
				globals[name.Name] = starlark.String("a value from another file")
			}
		}
	}
}

// A call holds a function's arguments.
type call struct {
	positional starlark.Tuple
	named      starlark.StringDict
}

// text returns the string that is given at a place or by a name, or "".
func (c call) text(place int, name string) string {
	value := c.named[name]
	if place < len(c.positional) {
		value = c.positional[place]
	}
	text, _ := starlark.AsString(value)
	return text
}

func function(body func(call) starlark.Value) *starlark.Builtin {
	return starlark.NewBuiltin("", func(_ *starlark.Thread, _ *starlark.Builtin, positional starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
		c := call{positional, starlark.StringDict{}}
		for _, pair := range named {
			c.named[string(pair[0].(starlark.String))] = pair[1]
		}
		return body(c), nil
	})
}

func (r *reader) include(c call) starlark.Value {
	if name := strings.TrimLeft(strings.Replace(c.text(0, "label"), ":", "/", 1), "/"); !slices.Contains(r.files, name) {
		r.files = append(r.files, name)
	}
	return starlark.None
}

func (r *reader) useExtension(c call) starlark.Value {
	if c.text(1, "extension_name") != "offload" {
		return starlark.None
	}
	tag := func(toolkit string) starlark.Value {
		return function(func(c call) starlark.Value {
			r.choose(toolkit, c.named["version"])
			return starlark.None
		})
	}
	mpi := function(func(call) starlark.Value {
		r.mpi = true
		return starlark.None
	})
	return starlarkstruct.FromStringDict(starlarkstruct.Default, starlark.StringDict{"cuda": tag("cuda"), "mpi": mpi, "rocm": tag("rocm")})
}

// offloadToolkits reads the WORKSPACE macro, which takes a dict for each toolkit, or a list of them.
func (r *reader) offloadToolkits(c call) starlark.Value {
	r.mpi = r.mpi || c.named["mpi"] != nil && c.named["mpi"] != starlark.None
	for _, toolkit := range []string{"cuda", "rocm"} {
		choices := []starlark.Value{c.named[toolkit]}
		if list, ok := choices[0].(*starlark.List); ok {
			choices = slices.Collect(list.Elements())
		}
		for _, choice := range choices {
			if dict, ok := choice.(*starlark.Dict); ok {
				version, _, _ := dict.Get(starlark.String("version"))
				r.choose(toolkit, version)
			}
		}
	}
	return starlark.None
}

// choose notes one choice of a toolkit. version may be nil. The rules refuse one that is not pinned.
func (r *reader) choose(toolkit string, version starlark.Value) {
	pinned := ruletables.Pinned[toolkit]
	chosen := pinned[0]
	if text, _ := starlark.AsString(version); slices.Contains(pinned, text) {
		chosen = text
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
