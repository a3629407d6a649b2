package scan

import (
	"fmt"
	"slices"
	"strings"
)

// frame is a run of tokens still to be read.
type frame struct {
	tokens []token
	macro  *macro // whose expansion they are, if any
}

// expansion is the state that the macro calls of one file, or of one directive, share.
type expansion struct {
	*pass
	// code is nil in a directive. span is the index of the span being read, and when is its time.
	code *code
	span int
	when int32
	// written is the length of the result so far.
	written int
	// least is the lowest certainty among a directive's macros.
	least    certainty
	produced int
	depth    int
	fault    string
}

// watch is the macro that a name stood for in one span, or nil.
type watch struct {
	macro *macro
	name  token
	span  int32
}

// trace is a name that expansion took out of the code, before the token at position.
type trace struct {
	position int32
	name     token
}

// expandCode returns a file's code with its macros expanded, and fills the Scanner's watches and
// traces. The next call overwrites them all.
func (e *expansion) expandCode() []token {
	e.span, e.watches, e.traces = -1, e.watches[:0], e.traces[:0]
	e.expanded = e.expand(reader{expansion: e, readsCode: true}, e.expanded[:0])
	return e.expanded
}

// expandLine expands the operand of a directive, and returns the lowest certainty among its macros.
// The next call overwrites the tokens.
func (p *pass) expandLine(f *File, d *directive) ([]token, certainty) {
	p.premises = p.premises[:0]
	e := &p.line
	*e = expansion{pass: p, when: p.time, least: certain}
	p.frames = append(slices.Grow(p.frames[:0], 8), frame{tokens: d.macro.body})
	p.expanded = e.expand(reader{expansion: e, stack: p.frames}, p.expanded[:0])
	if e.fault != "" {
		p.fail(f, d.line, e.fault)
	}
	return p.expanded, e.least
}

// reader takes tokens from a stack of frames.
type reader struct {
	*expansion
	stack []frame
	// readsCode is set when the file's spans lie under the stack.
	readsCode bool
}

func (e *expansion) readerOf(tokens []token) reader {
	return reader{expansion: e, stack: append(make([]frame, 0, 2), frame{tokens: tokens})}
}

// nextSpan puts the file's next span on the stack, and reports whether there is one.
func (r *reader) nextSpan() bool {
	if !r.readsCode || r.fault != "" || r.span+1 == len(r.code.spans) {
		return false
	}
	r.span++
	r.when = r.code.times[r.span]
	r.unpacked = r.code.spans[r.span].code().appendTo(r.unpacked[:0])
	r.stack = append(r.stack, frame{tokens: r.unpacked})
	return true
}

// peek returns the next token, or none at the end.
func (r *reader) peek() token {
	for len(r.stack) > 0 || r.nextSpan() {
		top := &r.stack[len(r.stack)-1]
		if len(top.tokens) > 0 && r.fault == "" {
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

func (e *expansion) expand(r reader, out []token) []token {
	for t := r.next(); len(r.stack) > 0; t = r.next() {
		if t == idDefined && e.code == nil {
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
		if r.readsCode {
			e.written = len(out)
		}
		e.leaveTrace(t)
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
	n := &e.names.all[t]
	switch {
	case e.code == nil:
		if n.class&identifier == 0 {
			return nil
		}
		b := e.consult(t)
		e.notePremise(t, b, true)
		if b.macro != nil {
			e.least = min(e.least, b.certainty)
			e.asksForGPU = e.asksForGPU || e.isDeviceMacro(b)
		}
		return b.macro
	case n.history == 0:
		n.unwatched = true
		return nil
	}
	m := e.macroAt(t, e.when)
	if w := (watch{m, t, int32(e.span)}); int(n.listedAt) >= len(e.watches) || e.watches[n.listedAt] != w {
		n.listedAt = int32(len(e.watches))
		e.watches = append(roomy(e.watches), w)
	}
	return m
}

// leaveTrace records names that are gone from the code. Another build may define a macro to use them.
func (e *expansion) leaveTrace(tokens ...token) {
	for _, t := range tokens {
		if e.code != nil && e.names.isName(t) {
			e.traces = append(roomy(e.traces), trace{int32(e.written), t})
		}
	}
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
	if !m.takesArgs && !slices.Contains(m.body, paste) {
		e.spend(2 * len(m.body))
		return m.body
	}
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
				expanded[param] = e.expand(e.readerOf(args[param]), nil)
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
	for i, arg := range args {
		if expanded[i] == nil {
			e.leaveTrace(arg...)
		}
	}
	return out
}

// stringize spells out an argument. Only a computed include and an OpenMP pragma need the text.
func (e *expansion) stringize(arg []token) token {
	pragma := at(arg, 0) == idOmp
	if !pragma && (e.code != nil || len(arg) > maxLiteral) {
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
