package evaluate

import (
	"errors"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// selection is the result of select(). Its conditions are dropped.
type selection struct {
	opaque
	branches []starlark.Value
}

func newSelection(_ *evaluation, a arguments) (starlark.Value, error) {
	argument := a.at(0, "x")
	if unknownIn(argument) != nil {
		return &selection{branches: []starlark.Value{argument}}, nil
	}
	dict, ok := argument.(*starlark.Dict)
	if !ok {
		return nil, errors.New("select takes a dict")
	}
	s := &selection{}
	for _, branch := range dict.Entries() {
		s.branches = append(s.branches, branch)
	}
	return s, nil
}

func (s *selection) String() string { return "select(...)" }
func (s *selection) Type() string   { return "select" }
func (s *selection) Freeze()        { starlark.Tuple(s.branches).Freeze() }

func (s *selection) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	return join(op, s, other, side), nil
}

// sum is the result of + or | when a term is a select() or unknown. No part is itself a sum.
type sum struct {
	opaque
	parts  []starlark.Value
	frozen bool
}

// join returns the sum of two values, the first of which is on the given side, or nil for another operator.
func join(op syntax.Token, x, y starlark.Value, side starlark.Side) starlark.Value {
	if op != syntax.PLUS && op != syntax.PIPE {
		return nil
	}
	if side == starlark.Right {
		x, y = y, x
	}
	return &sum{parts: slices.Concat(terms(x), terms(y))}
}

func terms(value starlark.Value) []starlark.Value {
	switch value := value.(type) {
	case *sum:
		return value.parts
	case *starlark.List:
		return []starlark.Value{starlark.NewList(elements(value))} // The original may change later.
	}
	return []starlark.Value{value}
}

func (s *sum) String() string { return "select(...)" }
func (s *sum) Type() string   { return "select" }

func (s *sum) Freeze() {
	if !s.frozen {
		s.frozen = true
		starlark.Tuple(s.parts).Freeze()
	}
}

func (s *sum) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	return join(op, s, other, side), nil
}

// Attr gives the methods of a list or a dict, which a sum with an unknown term may be.
func (s *sum) Attr(name string) (starlark.Value, error) {
	u := unknownIn(s)
	switch {
	case u == nil:
		return nil, nil
	case name != "append" && name != "extend" && name != "insert" && name != "update":
		return u.derive(s), nil
	}
	return &standIn{name: name, run: func(_ *evaluation, a arguments) (starlark.Value, error) {
		if s.frozen {
			return nil, errors.New("cannot change a frozen value")
		}
		if name == "append" || name == "insert" {
			s.parts = append(s.parts, starlark.NewList(slices.Clone(a.positional[max(0, len(a.positional)-1):])))
			return starlark.None, nil
		}
		for _, value := range a.values() {
			s.parts = append(s.parts, terms(value)...)
		}
		return starlark.None, nil
	}}, nil
}

func (s *sum) AttrNames() []string { return nil }

// isNeverEmpty reports whether the sum is true whatever its unknown terms are.
func (s *sum) isNeverEmpty() bool {
	return slices.ContainsFunc(s.parts, func(part starlark.Value) bool { return unknownIn(part) == nil && bool(part.Truth()) })
}
