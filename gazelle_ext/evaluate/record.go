package evaluate

import (
	"errors"
	"slices"
	"strings"
	"unsafe"

	"go.starlark.net/starlark"
)

// recorder gathers what a BUILD file declares.
type recorder struct {
	dir    string
	result Package
	// targets lists the calls of rules that have a name, for existing_rules().
	targets []target
	// patterns holds the pattern that gave each result of a glob().
	patterns map[stringIdentity]string
}

type target struct {
	name, kind string
	keywords   []starlark.Tuple
}

// stringIdentity tells a string that glob() gave from an equal one that the file spells. Starlark's
// strings can carry no mark, but they keep their bytes' address as they pass through lists and calls.
type stringIdentity struct {
	data   *byte
	length int
}

func identify(text string) stringIdentity { return stringIdentity{unsafe.StringData(text), len(text)} }

var errNoPackage = errors.New("only a BUILD file or a macro can call this")

// callCost is the steps that a recorded call counts for, given the memory that it keeps.
const callCost = 50

func (r *recorder) finish() Package {
	p := r.result
	slices.Sort(p.Globbed)
	slices.Sort(p.Spared)
	p.Globbed = slices.Compact(p.Globbed)
	p.Spared = slices.Compact(p.Spared)
	return p
}

// describe fills in a call's place and arguments.
func (e *evaluation) describe(call Call, a arguments) (Call, error) {
	if err := e.spend(callCost + 3*size(a.values()...)); err != nil {
		return call, err
	}
	call.Line, call.InMacro = e.line(), !e.inBuildFile()
	if name, ok := a.keyword("name").(starlark.String); ok {
		call.Name = string(name)
	}
	call.Attrs = make(map[string]Value, len(a.keywords))
	for _, pair := range a.keywords {
		if pair[1] != starlark.None {
			call.Attrs[string(pair[0].(starlark.String))] = e.recorder.flatten(pair[1])
		}
	}
	if len(a.positional) == 1 {
		call.Attrs[""] = e.recorder.flatten(a.positional[0])
	} else if len(a.positional) > 1 {
		call.Attrs[""] = e.recorder.flatten(a.positional)
	}
	return call, nil
}

// declare records the call of a rule, or of what another repository defines. own is nil unless the
// rule is the workspace's.
func (e *evaluation) declare(call Call, a arguments, own *rule) error {
	r := e.recorder
	if r == nil {
		return errNoPackage
	}
	call, err := e.describe(call, a)
	if err != nil {
		return err
	}
	if u := unknownIn(a.keyword("name")); u != nil {
		e.doubt("the name of a target depends on %s", u.describe())
	}
	if hasUnknown(call) {
		if g := guessWithin(a.values()...); g != nil {
			e.doubt("%v", g.reason)
		}
	}
	if e.macroPackage != "" && a.keyword("visibility") == nil {
		// The package's default does not reach into a macro().
		call.Attrs["visibility"] = Value{Items: []Item{{Text: e.macroPackage}}, IsList: true}
	}
	for _, pair := range a.keywords {
		if name := string(pair[0].(starlark.String)); own.isOutput(name) {
			call.Outputs = append(call.Outputs, e.outputs(pair[1])...)
		}
	}
	if own != nil {
		call.Outputs = append(call.Outputs, own.implicitOutputs(e, a)...)
	}
	r.result.Calls = append(r.result.Calls, call)
	if call.Name != "" {
		r.targets = append(r.targets, target{call.Name, call.Kind, a.keywords})
	}
	return nil
}

func hasUnknown(call Call) bool {
	for _, value := range call.Attrs {
		if value.Unknown {
			return true
		}
	}
	return false
}

// outputs returns the files that the value of an output attribute names, relative to the package.
func (e *evaluation) outputs(value starlark.Value) []string {
	if u := unknownWithin(value); u != nil {
		e.doubt("the name of an output depends on %s", u.describe())
	}
	var files []string
	for _, item := range e.recorder.flatten(value).Items {
		if !item.Conditional {
			files = append(files, item.Text[strings.LastIndexByte(item.Text, ':')+1:])
		}
	}
	return files
}
