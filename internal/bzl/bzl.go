// Package bzl evaluates the checkout's .bzl files without Bazel, for unit tests.
//
// Pure functions run as they do in Bazel. Whatever Bazel or another module would supply is a Stub.
package bzl

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

// A Stub stands for a name of Bazel's, a field of one, or the result of calling one: attr.label(doc = "x") is
// the Stub with Path "attr.label".
type Stub struct {
	Path string
	Args starlark.Tuple
}

func (s *Stub) Name() string          { return s.Path }
func (s *Stub) Type() string          { return "stub" }
func (s *Stub) Freeze()               {}
func (s *Stub) Truth() starlark.Bool  { return true }
func (s *Stub) Hash() (uint32, error) { return starlark.String(s.Path).Hash() }
func (s *Stub) AttrNames() []string   { return nil }

func (s *Stub) String() string {
	if len(s.Args) > 0 {
		return s.Path + s.Args.String()
	}
	return s.Path
}

func (s *Stub) Attr(name string) (starlark.Value, error) {
	return &Stub{Path: s.Path + "." + name}, nil
}

func (s *Stub) Binary(syntax.Token, starlark.Value, starlark.Side) (starlark.Value, error) {
	return s, nil
}

func (s *Stub) CallInternal(_ *starlark.Thread, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	return &Stub{Path: s.Path, Args: args}, nil
}

// A Loader evaluates each file of a checkout once.
type Loader struct {
	Root   string
	loaded map[string]starlark.StringDict
}

// Load returns the globals of a file, given its path from the root.
func (l *Loader) Load(file string) (starlark.StringDict, error) {
	if globals, ok := l.loaded[file]; ok {
		return globals, nil
	}
	text, err := os.ReadFile(filepath.Join(l.Root, file))
	if err != nil {
		return nil, err
	}
	predeclared := starlark.StringDict{"struct": starlark.NewBuiltin("struct", starlarkstruct.Make)}
	parsed, program, err := starlark.SourceProgramOptions(&syntax.FileOptions{}, file, text, func(name string) bool {
		if !starlark.Universe.Has(name) && !predeclared.Has(name) {
			predeclared[name] = &Stub{Path: name}
		}
		return predeclared.Has(name)
	})
	if err != nil {
		return nil, err
	}
	globals, err := program.Init(&starlark.Thread{Load: func(_ *starlark.Thread, label string) (starlark.StringDict, error) {
		if strings.HasPrefix(label, "@") {
			return foreign(parsed), nil
		}
		if absolute, ok := strings.CutPrefix(label, "//"); ok {
			return l.Load(strings.Replace(absolute, ":", "/", 1))
		}
		return l.Load(path.Join(path.Dir(file), label[len(":"):]))
	}}, predeclared)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if l.loaded == nil {
		l.loaded = map[string]starlark.StringDict{}
	}
	l.loaded[file] = globals
	return globals, nil
}

// foreign gives a stub for each name that a file loads.
func foreign(file *syntax.File) starlark.StringDict {
	stubs := starlark.StringDict{}
	for _, statement := range file.Stmts {
		if load, ok := statement.(*syntax.LoadStmt); ok {
			for _, name := range load.From {
				stubs[name.Name] = &Stub{Path: name.Name}
			}
		}
	}
	return stubs
}
