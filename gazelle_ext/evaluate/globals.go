package evaluate

import (
	"go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

// commonGlobals are known to BUILD and .bzl files alike.
var commonGlobals = standIns(map[string]builtinFunc{
	"select": newSelection,
	"Label":  newLabel,
	"depset": newDepset,
	"print":  constant(starlark.None),
})

// bzlGlobals are known to .bzl files only.
var bzlGlobals = standIns(map[string]builtinFunc{
	"struct":   newStruct,
	"provider": newProvider,
	"rule":     newRule,
	"macro":    newMacro,
})

// global returns the value of a name that a file uses and does not bind, or nil for one of the language's own.
func global(name string, isBuildFile bool) starlark.Value {
	switch {
	case hooks.Has(name):
		return hooks[name]
	case commonGlobals.Has(name):
		return commonGlobals[name]
	case starlark.Universe.Has(name):
		return nil
	case name == "json":
		return json.Module
	case isBuildFile:
		return nativeMember(name)
	case bzlGlobals.Has(name):
		return bzlGlobals[name]
	case name == "native":
		return nativeModule{}
	case name == "attr":
		return attrModule{}
	}
	// The rest, such as aspect, transition and cc_common, matter only after the loading phase.
	return &unknown{name: name, frozen: true}
}

func newStruct(_ *evaluation, a arguments) (starlark.Value, error) {
	return starlarkstruct.FromKeywords(starlarkstruct.Default, a.keywords), nil
}

// newProvider returns a maker of structs. One with an init comes with its raw constructor.
func newProvider(_ *evaluation, a arguments) (starlark.Value, error) {
	raw := &standIn{name: "provider", run: newStruct}
	init := a.keyword("init")
	if init == nil {
		return raw, nil
	}
	return starlark.Tuple{&standIn{name: "provider", run: func(e *evaluation, a arguments) (starlark.Value, error) {
		fields, err := e.dispatch(init, a, false)
		if dict, ok := fields.(*starlark.Dict); ok && err == nil {
			return newStruct(e, arguments{keywords: dict.Items()})
		}
		return fields, err
	}}, raw}, nil
}

// depset holds its elements in the default order: those of the transitive sets first.
type depset struct {
	opaque
	elements []starlark.Value
}

func newDepset(_ *evaluation, a arguments) (starlark.Value, error) {
	direct, transitive := a.at(0, "direct"), a.keyword("transitive")
	sets := elements(transitive)
	if u := unknownIn(append(sets, direct, transitive)...); u != nil {
		return u.derive(a.values()...), nil
	}
	var all []starlark.Value
	for _, set := range sets {
		all = append(all, children(set)...)
	}
	distinct := new(starlark.Set)
	for _, element := range append(all, elements(direct)...) {
		if err := distinct.Insert(element); err != nil {
			return nil, err
		}
	}
	return &depset{elements: elements(distinct)}, nil
}

func (d *depset) String() string       { return "depset(" + starlark.NewList(d.elements).String() + ")" }
func (d *depset) Type() string         { return "depset" }
func (d *depset) Freeze()              { starlark.Tuple(d.elements).Freeze() }
func (d *depset) Truth() starlark.Bool { return len(d.elements) > 0 }
func (d *depset) AttrNames() []string  { return []string{"to_list"} }

func (d *depset) Attr(name string) (starlark.Value, error) {
	if name != "to_list" {
		return nil, nil
	}
	return &standIn{name: name, run: func(e *evaluation, _ arguments) (starlark.Value, error) {
		return starlark.NewList(elements(starlark.Tuple(d.elements))), e.spend(len(d.elements))
	}}, nil
}
