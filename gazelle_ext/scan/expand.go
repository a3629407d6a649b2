package scan

import (
	"fmt"
	"slices"
	"strings"
)

type macro struct {
	name                token
	takesArgs, variadic bool
	params, body        []token
	// busy is set while its expansion is being read, which is what ends a recursive macro.
	busy bool
}

// frame is a run of tokens still to be read.
type frame struct {
	tokens []token
	macro  *macro // whose expansion they are, if any
	span   int    // their index in the code, when macro is nil
}

// expansion is the state that one file's macro calls share.
type expansion struct {
	*pass
	code *code
	span int
	// watched records each lookup of a name that is a macro somewhere, unless it is nil.
	watched  map[lookupKey]*macro
	produced int
	depth    int
	fault    string
}

type lookupKey struct {
	name token
	span int
}

// expandCode returns a file's code with its macros expanded.
func (e *expansion) expandCode() []token {
	stack := make([]frame, 0, len(e.code.spans))
	for i, s := range slices.Backward(e.code.spans) {
		stack = append(stack, frame{tokens: s.file.tokens[s.start:s.end], span: i})
	}
	return e.expand(stack)
}

// expandLine expands the operand of a directive.
func (p *pass) expandLine(f *File, line int, tokens []token) []token {
	e := expansion{pass: p, code: &code{times: []int{p.time}}}
	out := e.expand([]frame{{tokens: tokens}})
	if e.fault != "" {
		p.fail(f, line, e.fault)
	}
	return out
}

// reader takes tokens from a stack of frames.
type reader struct {
	*expansion
	stack []frame
}

// peek returns the next token, or none at the end.
func (r *reader) peek() token {
	for len(r.stack) > 0 {
		top := &r.stack[len(r.stack)-1]
		if len(top.tokens) > 0 && r.fault == "" {
			if top.macro == nil {
				r.span = top.span
			}
			return top.tokens[0]
		}
		if top.macro != nil {
			top.macro.busy = false
			r.depth--
		}
		r.stack = r.stack[:len(r.stack)-1]
	}
	return none
}

func (r *reader) next() token {
	t := r.peek()
	if len(r.stack) > 0 {
		top := &r.stack[len(r.stack)-1]
		top.tokens = top.tokens[1:]
	}
	return t
}

func (e *expansion) expand(stack []frame) (out []token) {
	r := reader{e, stack}
	for t := r.next(); len(r.stack) > 0; t = r.next() {
		if t == idDefined && e.watched == nil {
			out = append(out, t, r.definedOperand())
			continue
		}
		m := e.macroOf(t)
		if m == nil || m.busy || m.takesArgs && r.peek() != lParen {
			out = append(out, t)
			continue
		}
		if e.depth++; e.depth > MaxNesting {
			e.fault = tooDeep("macro calls")
		}
		var args [][]token
		if m.takesArgs {
			args = r.arguments(m)
		}
		body := e.substitute(m, args)
		m.busy = true
		r.stack = append(r.stack, frame{tokens: body, macro: m})
	}
	return out
}

// definedOperand reads the name after "defined", which must not be expanded.
func (r *reader) definedOperand() token {
	t := r.next()
	if t == lParen {
		t = r.next()
		r.next()
	}
	return t
}

func (e *expansion) macroOf(t token) *macro {
	if !e.names.all[t].isMacro {
		return nil
	}
	m := e.macroAt(t, e.code.times[e.span])
	if e.watched != nil {
		e.watched[lookupKey{t, e.span}] = m
	}
	return m
}

// spend counts work towards MaxExpansion, and reports whether any more may be done.
func (e *expansion) spend(tokens int) bool {
	if e.produced += tokens; e.produced > MaxExpansion && e.fault == "" {
		e.fault = fmt.Sprintf("macros expand to more than %d tokens", MaxExpansion)
	}
	return e.fault == ""
}

// arguments reads a call's parentheses, and returns at least one argument for each parameter.
func (r *reader) arguments(m *macro) [][]token {
	args := make([][]token, len(m.params)+1)
	r.spend(len(args))
	r.next()
	for i, depth := 0, 0; r.spend(1); {
		t := r.next()
		switch {
		case len(r.stack) == 0, t == rParen && depth == 0:
			return args
		case t == comma && depth == 0 && i < len(m.params) && !(m.variadic && i == len(m.params)-1):
			i++
			continue
		case t == lParen:
			depth++
		case t == rParen:
			depth--
		}
		args[i] = append(args[i], t)
	}
	return args
}

// substitute returns m's body with the arguments put in, and # and ## applied.
func (e *expansion) substitute(m *macro, args [][]token) (out []token) {
	expanded := make([][]token, len(args))
	optionEnd := -1 // the ")" of the __VA_OPT__ being read
	leftEmpty := false
	for i := 0; i < len(m.body) && e.spend(1+len(m.params)/8); i++ {
		t, pasted := m.body[i], at(m.body, i-1) == paste
		piece := m.body[i : i+1]
		switch param := slices.Index(m.params, t); {
		case t == paste, i == optionEnd:
			continue
		case t == idVaOpt && m.variadic && at(m.body, i+1) == lParen && i > optionEnd:
			if i, optionEnd = i+1, closing(m.body, i+1); len(args[len(m.params)-1]) == 0 {
				e.spend(optionEnd - i)
				i = optionEnd
			}
			continue
		case t == hash && slices.Contains(m.params, at(m.body, i+1)):
			i++
			piece = []token{e.stringize(args[slices.Index(m.params, m.body[i])])}
		case param >= 0 && (pasted || at(m.body, i+1) == paste):
			piece = args[param]
		case param >= 0:
			if expanded[param] == nil {
				expanded[param] = e.expand([]frame{{tokens: args[param], span: e.span}})
			}
			piece = expanded[param]
		}
		empty := len(piece) == 0 && (!pasted || leftEmpty)
		if pasted && !leftEmpty && len(out) > 0 && len(piece) > 0 && out[len(out)-1] != comma {
			joined := e.names.text(out[len(out)-1]) + e.names.text(piece[0])
			e.spend(len(joined))
			out[len(out)-1], piece = e.names.intern(joined), piece[1:]
		}
		leftEmpty = empty
		e.spend(len(piece))
		out = append(out, piece...)
	}
	return out
}

// stringize spells out an argument. Only a computed include and an OpenMP pragma need the text.
func (e *expansion) stringize(arg []token) token {
	pragma := at(arg, 0) == idOmp
	if !pragma && (e.watched != nil || len(arg) > maxLiteral) {
		return anyString
	}
	var text strings.Builder
	for _, t := range arg[:min(len(arg), maxLiteral)] {
		if text.WriteString(e.names.text(t)); pragma {
			text.WriteByte(' ')
		}
	}
	e.spend(text.Len())
	return e.names.intern(`"` + text.String() + `"`)
}
