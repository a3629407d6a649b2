package evaluate

import (
	"errors"
	"fmt"
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// evaluation is one run of a BUILD file, or of the top level of a .bzl file.
type evaluation struct {
	workspace *Workspace
	// file is the path from the root, and dir is its package.
	file, dir string
	thread    starlark.Thread
	// recorder is nil for a .bzl file.
	recorder *recorder
	// loadDepth counts the loads that led to this file.
	loadDepth int
	// folders holds what glob has listed, by path from the root.
	folders map[string]*folder
	// macroPackage is the label of the package that defines the macro() that is running, or "".
	macroPackage string
	// err is the first reason to doubt the result.
	err error
}

const evaluationKey = "evaluation"

// run evaluates the file, and returns the globals that it got as far as binding.
func (e *evaluation) run(text []byte) (globals starlark.StringDict) {
	defer func() {
		if cause := recover(); cause != nil {
			e.keepFirst(fmt.Errorf("%s:1: cannot be evaluated: %v", e.file, cause))
		}
	}()
	source, err := compile(e.file, text, e.recorder != nil)
	if err != nil {
		e.keepFirst(err)
		return nil
	}
	e.thread.SetLocal(evaluationKey, e)
	e.thread.SetMaxExecutionSteps(maxSteps)
	e.thread.OnMaxSteps = func(thread *starlark.Thread) { thread.Cancel(errTooMuchWork.Error()) }
	e.thread.Load = func(_ *starlark.Thread, module string) (starlark.StringDict, error) {
		return e.load(module, source.loaded[module]), nil
	}
	timer := time.AfterFunc(maxTime, func() { e.thread.Cancel(errTooMuchWork.Error()) })
	defer timer.Stop()

	globals, err = source.program.Init(&e.thread, source.predeclared)
	if err != nil {
		e.failed(err)
	}
	if e.recorder == nil {
		nameDefinitions(source.assigned, globals)
		globals.Freeze()
	}
	return globals
}

func (e *evaluation) keepFirst(err error) {
	if e.err == nil {
		e.err = err
	}
}

// doubt notes that the result may be incomplete because of what is running now. Evaluation goes on.
func (e *evaluation) doubt(format string, args ...any) {
	if e.err == nil {
		e.err = e.locate(e.thread.CallStack(), fmt.Sprintf(format, args...))
	}
}

// failed notes an error of the interpreter.
func (e *evaluation) failed(err error) {
	var located *starlark.EvalError
	if errors.As(err, &located) {
		e.keepFirst(e.locate(located.CallStack, located.Msg))
	} else {
		e.doubt("%v", err)
	}
}

// locate puts the line of this file before a message, and then that of the .bzl file that was running.
func (e *evaluation) locate(stack starlark.CallStack, message string) error {
	const maxMessage = 300
	if len(message) > maxMessage {
		message = message[:maxMessage] + "..."
	}
	for len(stack) > 0 && stack.At(0).Pos.Line == 0 {
		stack.Pop()
	}
	if len(stack) == 0 {
		return fmt.Errorf("%s:1: %s", e.file, message)
	}
	if inner := stack.At(0).Pos; len(stack) > 1 {
		message = fmt.Sprintf("%s:%d: %s", inner.Filename(), inner.Line, message)
	}
	return fmt.Errorf("%s:%d: %s", e.file, stack[0].Pos.Line, message)
}

// line returns the line of this file that is running.
func (e *evaluation) line() int {
	return int(e.thread.CallFrame(e.thread.CallStackDepth() - 1).Pos.Line)
}

// caller returns the place in a BUILD or .bzl file that called the built-in function that is running.
func (e *evaluation) caller() syntax.Position {
	for depth := 0; ; depth++ {
		if position := e.thread.CallFrame(depth).Pos; position.Line > 0 || depth == e.thread.CallStackDepth()-1 {
			return position
		}
	}
}

// arguments are those of one call.
type arguments struct {
	positional starlark.Tuple
	keywords   []starlark.Tuple
}

// keyword returns the argument with a name, or nil when it is absent or None.
func (a arguments) keyword(name string) starlark.Value {
	for _, pair := range a.keywords {
		if pair[0] == starlark.String(name) && pair[1] != starlark.None {
			return pair[1]
		}
	}
	return nil
}

// at returns the argument with a position or a name, or nil when it is absent or None.
func (a arguments) at(position int, name string) starlark.Value {
	if position < len(a.positional) && a.positional[position] != starlark.None {
		return a.positional[position]
	}
	return a.keyword(name)
}

// values returns all the arguments without their names.
func (a arguments) values() []starlark.Value {
	values := append(make([]starlark.Value, 0, len(a.positional)+len(a.keywords)), a.positional...)
	for _, pair := range a.keywords {
		values = append(values, pair[1])
	}
	return values
}

// builtinFunc is the body of a standIn.
type builtinFunc func(*evaluation, arguments) (starlark.Value, error)

// standIn is a function that Bazel provides. Unlike the language's own, it can be given unknown values.
type standIn struct {
	opaque
	name string
	run  builtinFunc
}

func (s *standIn) Name() string   { return s.name }
func (s *standIn) String() string { return "<built-in function " + s.name + ">" }
func (s *standIn) Type() string   { return "builtin_function_or_method" }

func (s *standIn) CallInternal(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	return s.run(thread.Local(evaluationKey).(*evaluation), arguments{args, kwargs})
}

// standIns makes values of functions, by name.
func standIns(functions map[string]builtinFunc) starlark.StringDict {
	values := starlark.StringDict{}
	for name, run := range functions {
		values[name] = &standIn{name: name, run: run}
	}
	return values
}

// opaque gives a type the dull methods of starlark.Value.
type opaque struct{}

func (opaque) Freeze()               {}
func (opaque) Truth() starlark.Bool  { return true }
func (opaque) Hash() (uint32, error) { return 0, nil }
