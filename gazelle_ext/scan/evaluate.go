package scan

import (
	"slices"
	"strconv"
	"strings"
)

// value is the result of an expression in an #if.
type value struct {
	n int64
	// certain is false when the result rests on a macro that another build could set otherwise.
	certain bool
}

func truth(b, certain bool) value {
	if b {
		return value{1, certain}
	}
	return value{0, certain}
}

// evaluator parses and computes a condition. What it cannot parse is false and uncertain.
type evaluator struct {
	*pass
	tokens []token
	depth  int
}

func (p *pass) evaluate(f *File, d *directive) value {
	switch test := d.macro.body; {
	case len(test) == 2 && test[0] == idDefined:
		return p.isDefined(test[1])
	case len(test) == 3 && test[0] == logicalNot && test[1] == idDefined:
		v := p.isDefined(test[2])
		return truth(v.n == 0, v.certain)
	}
	if v, ok := p.recall(d.macro); ok {
		return v
	}
	tokens, least := p.expandLine(f, d)
	e := evaluator{pass: p, tokens: tokens}
	v := e.ternary()
	v.certain = v.certain && len(e.tokens) == 0 && (least == certain || least == certainlyDefined && p.onlyTestsForZero(d))
	p.remember(d.macro, v)
	return v
}

// onlyTestsForZero reports whether a condition is like "__CUDA_ARCH__ > 0", which holds for any GPU.
func (p *pass) onlyTestsForZero(d *directive) bool {
	return !slices.ContainsFunc(d.macro.body, func(t token) bool {
		b := p.consult(t)
		p.notePremise(t, b, false)
		return p.names.is(t, literal) && t != zero || b.macro != nil && b.certainty != certainlyDefined
	})
}

func (p *pass) isDefined(t token) value {
	b := p.consult(t)
	return truth(b.macro != nil, b.certainty != uncertain)
}

// consult looks a name up for a conditional.
func (p *pass) consult(t token) binding {
	b := p.lookup(t, p.time)
	if b != nil && b.asked != nil {
		*b.asked = true
	}
	if p.tour != nil && p.tour.hides(t, b) {
		p.tour.noteRDC()
		return binding{certainty: certain}
	}
	if b == nil {
		return binding{}
	}
	return *b
}

func (e *evaluator) next() token {
	t := at(e.tokens, 0)
	e.tokens = e.tokens[min(1, len(e.tokens)):]
	return t
}

// descend counts a level of recursion, which the caller must undo. Past the limit it drops the rest.
func (e *evaluator) descend() {
	if e.depth++; e.depth > MaxNesting {
		e.tokens = nil
	}
}

func (e *evaluator) ternary() value {
	e.descend()
	defer func() { e.depth-- }()
	v := e.binary(0)
	if at(e.tokens, 0) != question {
		return v
	}
	e.next()
	chosen := e.ternary()
	e.next()
	if otherwise := e.ternary(); v.n == 0 {
		chosen = otherwise
	}
	return value{chosen.n, chosen.certain && v.certain}
}

// precedence ranks the binary operators from the loosest to the tightest.
var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

// binary reads operands and the operators between them that rank above a level.
func (e *evaluator) binary(level int) value {
	left := e.unary()
	for len(e.tokens) > 0 {
		op, length := e.names.text(e.tokens[0]), 1
		if e.tokens[0] == greater && at(e.tokens, 1) == greater {
			op, length = ">>", 2
		}
		rank := precedence[op]
		if rank <= level {
			break
		}
		e.tokens = e.tokens[length:]
		left = apply(op, left, e.binary(rank))
	}
	return left
}

func apply(op string, a, b value) value {
	certain := a.certain && b.certain
	switch op {
	case "||":
		return truth(a.n != 0 || b.n != 0, certain || a.certain && a.n != 0 || b.certain && b.n != 0)
	case "&&":
		return truth(a.n != 0 && b.n != 0, certain || a.certain && a.n == 0 || b.certain && b.n == 0)
	case "==":
		return truth(a.n == b.n, certain)
	case "!=":
		return truth(a.n != b.n, certain)
	case "<":
		return truth(a.n < b.n, certain)
	case ">":
		return truth(a.n > b.n, certain)
	case "<=":
		return truth(a.n <= b.n, certain)
	case ">=":
		return truth(a.n >= b.n, certain)
	case "|":
		return value{a.n | b.n, certain}
	case "^":
		return value{a.n ^ b.n, certain}
	case "&":
		return value{a.n & b.n, certain}
	case "<<":
		return value{a.n << uint64(b.n), certain}
	case ">>":
		return value{a.n >> uint64(b.n), certain}
	case "+":
		return value{a.n + b.n, certain}
	case "-":
		return value{a.n - b.n, certain}
	case "*":
		return value{a.n * b.n, certain}
	}
	switch {
	case b.n == 0:
		return value{}
	case op == "/":
		return value{a.n / b.n, certain}
	}
	return value{a.n % b.n, certain}
}

func (e *evaluator) unary() value {
	e.descend()
	defer func() { e.depth-- }()
	t := e.next()
	switch text := e.names.text(t); text {
	case "!":
		v := e.unary()
		return truth(v.n == 0, v.certain)
	case "-", "+":
		return apply(text, value{0, true}, e.unary())
	case "~":
		return apply("^", value{-1, true}, e.unary())
	case "(":
		v := e.ternary()
		e.next()
		return v
	case "true", "false":
		return truth(t == kwTrue, true)
	case "defined":
		t = e.next()
		e.notePremise(t, e.consult(t), false)
		return e.isDefined(t)
	default:
		if e.names.is(t, literal) {
			n, err := strconv.ParseUint(strings.TrimRight(strings.ReplaceAll(text, "'", ""), "uUlL"), 0, 64)
			return value{int64(n), err == nil}
		}
	}
	if at(e.tokens, 0) == lParen { // __has_include and its like
		e.tokens = e.tokens[closing(e.tokens, 0)+1:]
		return value{}
	}
	b := e.consult(t)
	e.notePremise(t, b, false)
	return value{0, b.certainty == certain}
}
