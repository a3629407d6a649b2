package evaluate

import (
	"strings"

	"go.starlark.net/starlark"
)

// attrModule is the global "attr".
type attrModule struct{ opaque }

func (attrModule) String() string      { return "<attr>" }
func (attrModule) Type() string        { return "attr" }
func (attrModule) AttrNames() []string { return nil }

func (attrModule) Attr(kind string) (starlark.Value, error) {
	return &standIn{name: kind, run: func(_ *evaluation, a arguments) (starlark.Value, error) {
		return &attribute{kind: kind, given: a.keyword("default"), isFixed: a.keyword("configurable") == starlark.False}, nil
	}}, nil
}

// attribute is the result of a function of attr. A nil one is an attribute whose definition is unknown.
type attribute struct {
	opaque
	// kind is the function's name.
	kind string
	// given is the default that the definition gives, or nil.
	given starlark.Value
	// isFixed is set when it cannot take a select().
	isFixed bool
}

func (a *attribute) String() string { return "<attr." + a.kind + ">" }
func (a *attribute) Type() string   { return "Attribute" }

func (a *attribute) Freeze() {
	if a.given != nil {
		a.given.Freeze()
	}
}

func (a *attribute) namesFiles() bool {
	return a != nil && (strings.HasPrefix(a.kind, "label") || strings.HasPrefix(a.kind, "output"))
}

func (a *attribute) defaultValue() starlark.Value {
	switch {
	case a == nil:
		return starlark.None
	case a.given != nil:
		return a.given
	case strings.HasSuffix(a.kind, "_list"):
		return starlark.NewList(nil)
	case strings.HasSuffix(a.kind, "_dict"):
		return new(starlark.Dict)
	case a.kind == "string":
		return starlark.String("")
	case a.kind == "bool":
		return starlark.False
	case a.kind == "int":
		return starlark.MakeInt(0)
	}
	return starlark.None
}

// collectAttributes adds the definitions in a dict, or in the dicts that went into an unknown value,
// as those that Skylib's dicts.add merges.
func collectAttributes(value starlark.Value, into map[string]*attribute) {
	dict, ok := value.(*starlark.Dict)
	if !ok {
		for _, child := range children(value) {
			collectAttributes(child, into)
		}
		return
	}
	for key, element := range dict.Entries() {
		name, _ := starlark.AsString(key)
		if definition, ok := element.(*attribute); ok {
			into[name] = definition
		}
	}
}
