package evaluate

import (
	"errors"
	"strings"
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

// The limits of one file.
const (
	maxFileSize = 8 << 20
	// maxSteps bounds the interpreter's instructions plus the elements that they visit or make, and so
	// the memory too.
	maxSteps = 10_000_000
	// maxTime catches work that the steps undercount, such as hashing one long key many times.
	maxTime = 20 * time.Second
	// maxDepth bounds the nesting of brackets, calls, loads and values.
	maxDepth = 500
	// maxExpressionDepth is larger, because each term of a sum nests in the next.
	maxExpressionDepth = 5000
	// maxPrefixes bounds a file's total of the words and signs after which the parser recurses without a bracket.
	maxPrefixes = 50_000

	bytesPerStep = 16
)

var (
	errTooMuchWork = errors.New("evaluation takes too much work")
	errTooDeep     = errors.New("the nesting is too deep")
)

// spend counts work before it is done, and fails when it is more than the file has left.
func (e *evaluation) spend(steps int) error {
	if e.thread.Steps += uint64(max(steps, 0)); e.thread.Steps >= maxSteps {
		return errTooMuchWork
	}
	return nil
}

// size returns the steps that a walk of the values takes. It gives up at maxSteps, as for a list that holds itself.
func size(values ...starlark.Value) int {
	total := 0
	for _, value := range values {
		total = addSize(total, value, 0)
	}
	return total
}

func addSize(total int, value starlark.Value, depth int) int {
	if total >= maxSteps || depth > maxDepth {
		return maxSteps
	}
	inner := children(value)
	if len(inner) == 0 {
		return total + shallowSize(value)
	}
	total++
	for _, child := range inner {
		if total = addSize(total, child, depth+1); total >= maxSteps {
			break
		}
	}
	return total
}

// shallowSize returns the steps that a copy of a value takes.
func shallowSize(value starlark.Value) int {
	switch value := value.(type) {
	case starlark.String:
		return 1 + len(value)/bytesPerStep
	case starlark.Int:
		if _, fits := value.Int64(); !fits {
			return value.BigInt().BitLen()
		}
	case *sum:
		return len(value.parts)
	}
	return 1 + min(max(starlark.Len(value), 0), maxSteps)
}

// children returns the values that a value holds. The caller must not change the slice.
func children(value starlark.Value) []starlark.Value {
	switch value := value.(type) {
	case starlark.Tuple:
		return value
	case *starlark.List, *starlark.Set:
		return elements(value)
	case *starlark.Dict:
		inner := make([]starlark.Value, 0, 2*value.Len())
		for key, element := range value.Entries() {
			inner = append(inner, key, element)
		}
		return inner
	case *starlarkstruct.Struct:
		var inner []starlark.Value
		for _, name := range value.AttrNames() {
			field, _ := value.Attr(name)
			inner = append(inner, field)
		}
		return inner
	case *selection:
		return value.branches
	case *sum:
		return value.parts
	case *unknown:
		return value.holds
	case *depset:
		return value.elements
	}
	return nil
}

// repeatCount returns how many copies a multiplication by a value makes.
func repeatCount(value starlark.Value) int {
	n, ok := value.(starlark.Int)
	if !ok {
		return 0
	}
	if count, fits := n.Int64(); fits {
		return int(min(max(count, 0), maxSteps))
	}
	return maxSteps
}

func operatorCost(op syntax.Token, x, y starlark.Value) int {
	switch op {
	case syntax.STAR:
		if x.Type() == "int" && y.Type() == "int" {
			return shallowSize(x) * shallowSize(y)
		}
		return max(size(x)*repeatCount(y), size(y)*repeatCount(x))
	case syntax.PERCENT:
		if format, ok := x.(starlark.String); ok {
			return size(x) + size(y)*(1+strings.Count(string(format), "%("))
		}
	case syntax.IN, syntax.NOT_IN:
		if y.Type() == "dict" || y.Type() == "set" {
			return size(x)
		}
	case syntax.PLUS, syntax.PIPE:
		if x.Type() != "tuple" {
			return shallowSize(x) + shallowSize(y)
		}
	case syntax.EQL, syntax.NEQ:
		if x.Type() != y.Type() {
			return 0
		}
	}
	return size(x, y)
}

func builtinCost(builtin *starlark.Builtin, args []starlark.Value) int {
	switch builtin.Name() {
	case "append", "add", "get", "setdefault", "pop", "len", "type", "bool", "getattr", "hasattr":
		return 0
	case "extend", "update":
		return size(args...)
	}
	cost := size(args...)
	text, ok := builtin.Receiver().(starlark.String)
	if !ok {
		return cost + shallowSize(builtin.Receiver())
	}
	switch name := builtin.Name(); {
	case name == "format":
		cost *= 1 + strings.Count(string(text), "{")
	case name == "join" && len(args) > 0:
		cost += shallowSize(text) * shallowSize(args[0])
	case name == "replace" && len(args) > 0:
		old, _ := starlark.AsString(args[0])
		cost *= 1 + strings.Count(string(text), old)
	case name == "elems" || strings.Contains(name, "split"):
		cost += len(text)
	}
	return cost + shallowSize(text)
}
