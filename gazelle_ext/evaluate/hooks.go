package evaluate

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// The names of the functions that the rewriter puts in. No file can spell them.
const (
	hookCall      = "$call"
	hookStatement = "$statement"
	hookCondition = "$condition"
	hookSequence  = "$sequence"
	hookKeywords  = "$keywords"
	hookUnpack    = "$unpack"
	hookBinary    = "$binary"
	hookCount     = "$count"
	hookFactor    = "$factor"

	hookBeginDefinition = "$begin"
	hookDefine          = "$define"
	hookDefineRule      = "$defineRule"
)

var hooks = standIns(map[string]builtinFunc{
	hookCall:            func(e *evaluation, a arguments) (starlark.Value, error) { return e.call(a, false) },
	hookStatement:       func(e *evaluation, a arguments) (starlark.Value, error) { return e.call(a, true) },
	hookCondition:       condition,
	hookSequence:        sequence,
	hookKeywords:        keywords,
	hookUnpack:          unpack,
	hookBinary:          binary,
	hookBeginDefinition: beginDefinition,
	hookDefine:          define,
	hookDefineRule:      defineRule,
	hookCount: func(e *evaluation, a arguments) (starlark.Value, error) {
		return a.positional[0], e.spend(size(a.positional[0]))
	},
	// The left side of x[i] *= n is out of sight, so n is charged as if that were large.
	hookFactor: func(e *evaluation, a arguments) (starlark.Value, error) {
		return a.positional[0], e.spend(1000 * max(size(a.positional[0]), repeatCount(a.positional[0])))
	},
})

// condition passes on a value whose truth is asked. An unknown one counts as true.
func condition(e *evaluation, a arguments) (starlark.Value, error) {
	value := a.positional[0]
	if s, ok := value.(*sum); ok && s.isNeverEmpty() {
		return value, nil
	}
	if u := unknownIn(value); u != nil {
		e.doubt("a condition depends on %s", u.describe())
	}
	return value, nil
}

// sequence passes on a value to loop over. Of a partly unknown one, it gives the known elements.
func sequence(e *evaluation, a arguments) (starlark.Value, error) {
	value := a.positional[0]
	u := unknownIn(value)
	if u == nil {
		return value, nil
	}
	e.doubt("a loop runs over %s", u.describe())
	var known []starlark.Value
	if s, ok := value.(*sum); ok {
		for _, part := range s.parts {
			if list, ok := part.(*starlark.List); ok {
				known = append(known, elements(list)...)
			}
		}
	}
	return starlark.NewList(known), nil
}

// keywords passes on the operand of **.
func keywords(e *evaluation, a arguments) (starlark.Value, error) {
	if u := unknownIn(a.positional[0]); u != nil {
		e.doubt("the arguments of a call come from %s", u.describe())
		return new(starlark.Dict), nil
	}
	return a.positional[0], e.spend(starlark.Len(a.positional[0]))
}

// unpack passes on the value of an assignment to several names.
func unpack(_ *evaluation, a arguments) (starlark.Value, error) {
	u := unknownIn(a.positional[0])
	if u == nil {
		return a.positional[0], nil
	}
	count, err := starlark.AsInt32(a.positional[1])
	values := make(starlark.Tuple, count)
	for i := range values {
		values[i] = u.derive(a.positional[0])
	}
	return values, err
}

// binary applies an operator, which is given as its token.
func binary(e *evaluation, a arguments) (starlark.Value, error) {
	token, _ := starlark.AsInt32(a.positional[0])
	op, x, y := syntax.Token(token), a.positional[1], a.positional[2]
	if err := e.spend(operatorCost(op, x, y)); err != nil {
		return nil, err
	}
	switch op {
	case syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE:
		if u := undecided(x, y); u != nil {
			return u.derive(), nil
		}
		result, err := starlark.Compare(op, x, y)
		return starlark.Bool(result), err
	case syntax.IN, syntax.NOT_IN:
		return membership(op, x, y)
	case syntax.PERCENT:
		if u := unknownWithin(x, y); u != nil {
			return u.derive(), nil
		}
	}
	return starlark.Binary(op, x, y)
}

// undecided returns the unknown value that a comparison depends on, or nil.
func undecided(x, y starlark.Value) *unknown {
	_, xIsSum := x.(*sum)
	_, yIsSum := y.(*sum)
	if xIsSum && y == starlark.None || yIsSum && x == starlark.None {
		return nil
	}
	_, xIsList := x.(*starlark.List)
	_, yIsList := y.(*starlark.List)
	if xIsList && yIsList {
		return unknownWithin(x, y)
	}
	return unknownIn(x, y)
}

// membership applies "in" or "not in".
func membership(op syntax.Token, x, y starlark.Value) (starlark.Value, error) {
	if u := unknownIn(x, y); u != nil {
		return u.derive(), nil
	}
	result, err := starlark.Binary(op, x, y)
	if list, ok := y.(*starlark.List); ok && result == starlark.Bool(op == syntax.NOT_IN) {
		for element := range list.Elements() {
			if u := unknownIn(element); u != nil {
				return u.derive(), nil
			}
		}
	}
	return result, err
}
