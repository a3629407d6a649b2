package evaluate

import (
	"slices"

	"go.starlark.net/starlark"
)

// flatten turns an argument into a Value. Its size must have been paid for.
func (r *recorder) flatten(argument starlark.Value) Value {
	value := Value{IsList: isList(argument)}
	if list, ok := argument.(*starlark.List); ok && list.Len() > 0 {
		value.Items = make([]Item, 0, list.Len())
	}
	r.addItems(&value, argument, false)
	return value
}

func (r *recorder) addItems(value *Value, argument starlark.Value, conditional bool) {
	switch argument := argument.(type) {
	case starlark.String:
		value.Items = append(value.Items, Item{string(argument), conditional, r.patterns[identify(string(argument))]})
	case label:
		value.Items = append(value.Items, Item{Text: argument.text(), Conditional: conditional})
	case starlark.Bool, starlark.Int:
		value.Items = append(value.Items, Item{Text: argument.String(), Conditional: conditional})
	case *rule:
		value.Unknown = true // A name that the BUILD file never binds.
	case *selection:
		conditional = true
	case *unknown:
		value.Unknown, conditional = true, true
	}
	for _, child := range children(argument) {
		r.addItems(value, child, conditional)
	}
}

func isList(value starlark.Value) bool {
	switch value := value.(type) {
	case *starlark.List:
		return true
	case *sum:
		return slices.ContainsFunc(value.parts, isList)
	case *selection:
		return slices.ContainsFunc(value.branches, isList) && !slices.ContainsFunc(value.branches, func(branch starlark.Value) bool {
			return !isList(branch) && unknownIn(branch) == nil
		})
	}
	return false
}

// elements returns a copy of what a loop over a value gives, or nil when it cannot be looped over.
func elements(value starlark.Value) []starlark.Value {
	if list, ok := value.(*starlark.List); ok {
		copied := make([]starlark.Value, list.Len())
		for i := range copied {
			copied[i] = list.Index(i)
		}
		return copied
	}
	if iterable, ok := value.(starlark.Iterable); ok {
		return slices.Collect(starlark.Elements(iterable))
	}
	return nil
}
