package evaluate

import (
	"errors"
	"maps"
	"slices"

	"go.starlark.net/starlark"
)

// macro is the result of macro(): what Bazel calls a symbolic macro.
type macro struct {
	opaque
	name string
	// pkg is the package that defines it.
	pkg            string
	implementation starlark.Value
	attrs          map[string]*attribute
	frozen         bool
}

func newMacro(e *evaluation, a arguments) (starlark.Value, error) {
	m := &macro{pkg: e.dir, implementation: a.at(0, "implementation"), attrs: map[string]*attribute{}}
	if m.implementation == nil {
		return nil, errors.New("macro takes an implementation")
	}
	collectAttributes(a.keyword("attrs"), m.attrs)
	return m, nil
}

func (m *macro) String() string { return "<macro " + m.name + ">" }
func (m *macro) Type() string   { return "macro" }

func (m *macro) Freeze() {
	if m.frozen {
		return
	}
	m.frozen = true
	for _, definition := range m.attrs {
		definition.Freeze()
	}
	m.implementation.Freeze()
}

// expand runs the implementation, with a value for every attribute.
func (m *macro) expand(e *evaluation, a arguments) (starlark.Value, error) {
	if e.recorder == nil {
		return nil, errNoPackage
	}
	values := starlark.StringDict{}
	function, ok := m.implementation.(*starlark.Function)
	if !ok {
		return e.dispatch(m.implementation, a, true)
	}
	// An inherited attribute is None unless it is given.
	named := function.NumParams()
	if function.HasKwargs() {
		named--
	}
	for i := range named {
		name, _ := function.Param(i)
		values[name] = starlark.None
	}
	for name, definition := range m.attrs {
		values[name] = definition.defaultValue()
	}
	values["visibility"] = e.defaultVisibility()
	for _, pair := range a.keywords {
		if name := string(pair[0].(starlark.String)); pair[1] != starlark.None {
			values[name] = m.attrs[name].convert(e, pair[1])
		}
	}
	var keywords []starlark.Tuple
	for _, name := range slices.Sorted(maps.Keys(values)) {
		keywords = append(keywords, starlark.Tuple{starlark.String(name), values[name]})
	}

	outer := e.macroPackage
	e.macroPackage = label{pkg: m.pkg, name: "__pkg__"}.text()
	defer func() { e.macroPackage = outer }()
	return starlark.Call(&e.thread, function, nil, keywords)
}

// convert makes labels of an argument that the implementation can look into. Bazel hides the others in a select().
func (a *attribute) convert(e *evaluation, value starlark.Value) starlark.Value {
	if !a.namesFiles() || !a.isFixed {
		return value
	}
	if list, ok := value.(*starlark.List); ok {
		labels := elements(list)
		for i := range labels {
			if labels[i].Type() == "string" {
				labels[i] = a.convert(e, labels[i])
			}
		}
		return starlark.NewList(labels)
	}
	if converted, err := e.workspace.toLabel(value, label{pkg: e.dir}); err == nil {
		return converted
	}
	return value
}
