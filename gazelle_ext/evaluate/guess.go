package evaluate

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// A .bzl file often tests an unknown value, such as a feature of Bazel, to define a global that few
// of its users need. Such a global becomes a guess, which puts in doubt only the packages that use it.

// guess is a value that was computed by assuming something of an unknown one.
type guess struct {
	value starlark.Value
	// reason says what was assumed, and where.
	reason error
}

// guardDefinitions puts hooks around the value of each top-level assignment to a name.
func guardDefinitions(file *syntax.File) {
	for _, statement := range file.Stmts {
		s, ok := statement.(*syntax.AssignStmt)
		if !ok || s.Op != syntax.EQ {
			continue
		}
		if _, ok := s.LHS.(*syntax.Ident); ok {
			end := hookDefine
			if callsRule(s.RHS) {
				end = hookDefineRule
			}
			s.RHS = hook(end, s.OpPos, hook(hookBeginDefinition, s.OpPos), s.RHS)
		}
	}
}

// callsRule reports whether a rewritten expression is a call of rule().
func callsRule(x syntax.Expr) bool {
	call, ok := x.(*syntax.CallExpr)
	if !ok || call.Fn.(*syntax.Ident).Name != hookCall {
		return false
	}
	callee, ok := call.Args[0].(*syntax.Ident)
	return ok && callee.Name == "rule"
}

// beginDefinition tells the hook that ends the definition whether the file was free of doubt before.
func beginDefinition(e *evaluation, _ arguments) (starlark.Value, error) {
	return starlark.Bool(e.err == nil), nil
}

// define moves a doubt that arose in a definition from the file to the value.
func define(e *evaluation, a arguments) (starlark.Value, error) {
	value := a.positional[1]
	if a.positional[0] == starlark.True && e.err != nil {
		value = &unknown{holds: []starlark.Value{value}, guess: &guess{value, e.err}, isDerived: true}
		e.err = nil
	}
	return value, nil
}

// defineRule drops a doubt that arose in the arguments of rule(). Each call declares one target all the same.
func defineRule(e *evaluation, a arguments) (starlark.Value, error) {
	if a.positional[0] == starlark.True {
		e.err = nil
	}
	return a.positional[1], nil
}

// guessWithin returns the first guess in the values, at any depth, or nil. Their size must have been paid for.
func guessWithin(values ...starlark.Value) *guess {
	for _, value := range values {
		if u, ok := value.(*unknown); ok && u.guess != nil {
			return u.guess
		}
		if g := guessWithin(children(value)...); g != nil {
			return g
		}
	}
	return nil
}
