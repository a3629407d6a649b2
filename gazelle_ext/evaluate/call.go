package evaluate

import (
	"slices"

	"go.starlark.net/starlark"
)

// call makes a call that a file spells. The callee is the first argument. When one of a BUILD file's
// own calls fails, the file goes on, so that the targets after it are found.
func (e *evaluation) call(a arguments, isStatement bool) (starlark.Value, error) {
	if e.thread.CallStackDepth() > maxDepth {
		return nil, errTooDeep
	}
	callee := a.positional[0]
	a.positional = a.positional[1:]
	result, err := e.dispatch(callee, a, isStatement)
	if err != nil && e.inBuildFile() {
		e.failed(err)
		return &unknown{name: "a call that failed", holds: a.values()}, nil
	}
	return result, err
}

// inBuildFile reports whether the top level of a BUILD file called the hook that is running.
func (e *evaluation) inBuildFile() bool {
	return e.recorder != nil && e.thread.CallStackDepth() == 2
}

func (e *evaluation) dispatch(callee starlark.Value, a arguments, isStatement bool) (starlark.Value, error) {
	switch callee := callee.(type) {
	case *rule:
		return starlark.None, e.callRule(callee, a)
	case *macro:
		return e.callMacro(callee.name, a, true, func() (starlark.Value, error) { return callee.expand(e, a) })
	case *starlark.Function:
		return e.callFunction(callee, a, isStatement)
	case *unknown:
		return e.callUnknown(callee, a, isStatement)
	case *starlark.Builtin:
		return e.callBuiltin(callee, a)
	}
	if err := e.spend(size(a.values()...)); err != nil {
		return nil, err
	}
	return starlark.Call(&e.thread, callee, a.positional, a.keywords)
}

func (e *evaluation) callFunction(function *starlark.Function, a arguments, isStatement bool) (starlark.Value, error) {
	if function.HasVarargs() {
		if err := e.spend(size(a.positional...)); err != nil {
			return nil, err
		}
	}
	named := a
	if len(a.positional) > 0 && function.NumParams() > 0 {
		if first, _ := function.Param(0); first == "name" {
			named = arguments{a.positional[1:], append(slices.Clip(a.keywords), starlark.Tuple{starlark.String(first), a.positional[0]})}
		}
	}
	return e.callMacro(function.Name(), named, isStatement, func() (starlark.Value, error) {
		return starlark.Call(&e.thread, function, a.positional, a.keywords)
	})
}

// callMacro runs expand. It records the call if the BUILD file made it, unless it only gave a value.
func (e *evaluation) callMacro(kind string, a arguments, isStatement bool, expand func() (starlark.Value, error)) (starlark.Value, error) {
	if !e.inBuildFile() {
		return expand()
	}
	// The arguments are flattened first, since the macro may change them.
	call, err := e.describe(Call{Kind: kind, Origin: OwnMacro}, a)
	if err != nil {
		return nil, err
	}
	r := e.recorder
	r.result.Calls = append(r.result.Calls, call)
	count := len(r.result.Calls)
	result, err := expand()
	if err == nil && !isStatement && len(r.result.Calls) == count {
		r.result.Calls = r.result.Calls[:count-1]
	}
	return result, err
}

func (e *evaluation) callUnknown(callee *unknown, a arguments, isStatement bool) (starlark.Value, error) {
	if g := callee.guess; g != nil {
		e.doubt("%v", g.reason)
		switch g.value.(type) {
		case *rule, *macro, *starlark.Function, *unknown:
			return e.dispatch(g.value, a, isStatement)
		}
	}
	if callee.changes != nil {
		callee.changes.absorb(a.values()...)
		return starlark.None, nil
	}
	if e.recorder != nil && callee.module != "" && (isStatement || a.keyword("name") != nil) {
		if err := e.declare(Call{Kind: callee.name, Origin: External, Module: callee.module}, a, nil); err != nil {
			return nil, err
		}
	}
	return callee.derive(append(a.values(), callee.holds...)...), nil
}

// callBuiltin calls a function or a method of the language, which knows nothing of unknown values.
func (e *evaluation) callBuiltin(builtin *starlark.Builtin, a arguments) (starlark.Value, error) {
	values := a.values()
	if err := e.spend(builtinCost(builtin, values)); err != nil {
		return nil, err
	}
	if result, err := e.builtinOfUnknown(builtin, a, values); result != nil || err != nil {
		return result, err
	}
	result, err := starlark.Call(&e.thread, builtin, a.positional, a.keywords)
	if err == nil && builtin.Name() == "elems" {
		return starlark.NewList(elements(result)), nil // It is a list in Bazel.
	}
	return result, err
}

// builtinOfUnknown returns the result of a call that depends on an unknown value, or nil for another call.
func (e *evaluation) builtinOfUnknown(builtin *starlark.Builtin, a arguments, values []starlark.Value) (starlark.Value, error) {
	receiver := builtin.Receiver()
	if _, isStringMethod := receiver.(starlark.String); isStringMethod {
		return deriveIfAny(unknownWithin(values...)), nil
	}
	switch builtin.Name() {
	case "append", "insert", "setdefault", "fail":
		return nil, nil
	case "str", "repr":
		return deriveIfAny(unknownWithin(values...)), nil
	case "get", "pop", "getattr":
		values = values[:min(1, len(values))] // The default may be anything.
	case "dict", "update":
		values = a.positional
	}
	u := unknownIn(values...)
	if u == nil {
		return nil, nil
	}
	switch builtin.Name() {
	case "extend":
		if list, ok := receiver.(*starlark.List); ok {
			return starlark.None, list.Append(values[0])
		}
	case "update":
		e.doubt("a dict is updated from %s", u.describe())
		return starlark.None, nil
	case "type", "len", "bool", "hasattr":
		return u.derive(), nil
	case "list":
		if s, ok := values[0].(*sum); ok {
			return s, nil
		}
	}
	if receiver != nil {
		return u.derive(append(a.values(), receiver)...), nil
	}
	return u.derive(a.values()...), nil
}

func deriveIfAny(u *unknown) starlark.Value {
	if u == nil {
		return nil
	}
	return u.derive()
}
