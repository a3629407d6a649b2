package evaluate

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// unknown is a value from another repository or from inside Bazel, or one that was computed from such.
type unknown struct {
	opaque
	// name is that of the symbol it comes from, with the attributes that were taken.
	name string
	// module is the label that the symbol was loaded from, or "" for one of Bazel's.
	module string
	// holds lists the values that went into it.
	holds []starlark.Value
	// changes is set on a method such as append, to the value that it is a method of.
	changes *unknown
	// guess is set when it comes from a global that was guessed at.
	guess *guess
	// isDerived tells a computed value from a symbol.
	isDerived, frozen bool
}

func (u *unknown) String() string { return "<" + u.name + ">" }
func (u *unknown) Type() string   { return "unknown" }

func (u *unknown) Freeze() {
	if !u.frozen {
		u.frozen = true
		starlark.Tuple(u.holds).Freeze()
	}
}

func (u *unknown) describe() string {
	if u.guess != nil {
		return "a guess (" + u.guess.reason.Error() + ")"
	}
	if u.module == "" {
		return u.name
	}
	return u.name + " of " + u.module
}

// derive returns a value that was computed from u and from the values that it is to hold.
func (u *unknown) derive(holds ...starlark.Value) *unknown {
	return &unknown{name: u.name, module: u.module, holds: holds, guess: u.guess, isDerived: true}
}

// absorb notes that values were put into u.
func (u *unknown) absorb(values ...starlark.Value) {
	if !u.frozen {
		u.holds = append(u.holds[:len(u.holds):len(u.holds)], values...)
	}
}

func (u *unknown) Attr(name string) (starlark.Value, error) {
	member := u.derive(u.holds...)
	switch {
	case !u.isDerived:
		member.name, member.isDerived = u.name+"."+name, false
	case name == "append" || name == "extend" || name == "insert" || name == "update" || name == "remove":
		member.changes = u
	}
	return member, nil
}

func (u *unknown) AttrNames() []string { return nil }

func (u *unknown) Get(starlark.Value) (starlark.Value, bool, error) { return u.derive(u), true, nil }

func (u *unknown) SetKey(key, value starlark.Value) error {
	u.absorb(key, value)
	return nil
}

// Len and Index are only there to let it be sliced.
func (u *unknown) Len() int                                   { return 0 }
func (u *unknown) Index(int) starlark.Value                   { return u.derive(u) }
func (u *unknown) Slice(_, _, _ int) starlark.Value           { return u.derive(u) }
func (u *unknown) Unary(syntax.Token) (starlark.Value, error) { return u.derive(), nil }

func (u *unknown) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	switch other.(type) {
	case *starlark.List, starlark.Tuple, *starlark.Dict, *selection, *sum:
		if joined := join(op, u, other, side); joined != nil {
			return joined, nil
		}
	}
	if side == starlark.Left {
		return u.derive(u, other), nil
	}
	return u.derive(other, u), nil
}

// unknownIn returns the first of the values that is unknown, or the unknown term of a sum, or nil.
func unknownIn(values ...starlark.Value) *unknown {
	for _, value := range values {
		switch value := value.(type) {
		case *unknown:
			return value
		case *sum:
			if u := unknownIn(value.parts...); u != nil {
				return u
			}
		}
	}
	return nil
}

// unknownWithin is like unknownIn, at any depth. The size of the values must have been paid for.
func unknownWithin(values ...starlark.Value) *unknown {
	for _, value := range values {
		if u, ok := value.(*unknown); ok {
			return u
		}
		if u := unknownWithin(children(value)...); u != nil {
			return u
		}
	}
	return nil
}
