package scan

import (
	"cmp"
	"slices"
)

// parser splits expanded code into declarations. It never fails on what it does not understand,
// since macros from headers outside the tree leave code that is not quite C++.
type parser struct {
	*Scanner
	file    *File
	outline *outline
	tokens  []token
	pos     int
	// pending holds the traces that no declaration has taken yet.
	pending []trace
	tooDeep bool
}

// scope is the namespace or class that declarations are in.
type scope struct {
	// name is the innermost class or namespace, and path all of them. The others leave the classes out.
	name, path, namespace, namespacePath token
	depth                                int
	// variant is a hash of the arguments of a class that is an explicit specialization.
	variant uint32
	// names lists it and the scopes around it, innermost last. Code inside need not spell them.
	names []token
	// trait is what its declarations inherit: internal, cLinkage, templated, member.
	trait trait
	// class collects the types of a class's data members.
	class *entity
}

// maxScopes bounds the enclosing scopes that are remembered.
const maxScopes = 16

func (p *parser) nested(s scope, name token) scope {
	s.name = name
	s.names = append(slices.Clone(s.names[max(0, len(s.names)-maxScopes):]), name)
	if outer := p.names.text(s.path); outer == "" {
		s.path = name
	} else { // a bound on the length keeps A::B::C::... from taking quadratic time
		s.path = p.names.intern(outer[max(0, len(outer)-maxLiteral):] + "::" + p.names.text(name))
	}
	return s
}

func (p *parser) parse() {
	for p.pos < len(p.tokens) {
		p.block(scope{})
	}
}

// block reads declarations up to and including the "}" that ends them.
func (p *parser) block(s scope) {
	if s.depth++; s.depth > MaxNesting {
		p.tooDeep, p.pos = true, len(p.tokens)
	}
	for p.pos < len(p.tokens) {
		switch t := p.tokens[p.pos]; {
		case t == rBrace:
			p.pos++
			return
		case t == semicolon:
			p.pos++
		case p.atAccessLabel():
			p.pos += 2
		default:
			p.declaration(s)
		}
	}
}

func (p *parser) atAccessLabel() bool {
	t := p.tokens[p.pos]
	return (t == kwPublic || t == kwPrivate || t == kwProtected) && at(p.tokens, p.pos+1) == colon
}

// tracesBefore takes the traces that lie before an index of the code.
func (p *parser) tracesBefore(end int) []trace {
	n := 0
	for n < len(p.pending) && int(p.pending[n].position) < end {
		n++
	}
	taken := p.pending[:n]
	p.pending = p.pending[n:]
	return taken
}

// declaration reads one declaration, or a whole namespace.
func (p *parser) declaration(s scope) {
	start := p.pos
	p.skipHead()
	tokens := p.tokens[start:p.pos]
	headTraces := p.tracesBefore(p.pos)
	if at(p.tokens, p.pos) != lBrace {
		if slices.Contains(tokens, kwNamespace) || slices.Contains(tokens, kwUsing) && !slices.Contains(tokens, assign) {
			p.outline.opened = append(p.outline.opened, slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return !p.names.isName(t) })...)
		}
		p.declare(s, p.readHead(tokens), &extent{headTraces: headTraces})
		return
	}
	if i := slices.Index(tokens, kwNamespace); i >= 0 {
		p.pos++
		p.block(p.namespace(s, tokens[i+1:], at(tokens, i-1) == kwInline))
		return
	}
	if n := len(tokens); at(tokens, n-2) == kwExtern && p.names.is(tokens[n-1], literal) {
		if s.trait &^= cLinkage; tokens[n-1] == stringC {
			s.trait |= cLinkage
		}
		p.pos++
		p.block(s)
		return
	}
	switch h := p.readHead(tokens); {
	case h.isFunction():
		body := p.functionBody(h)
		p.declare(s, h, &extent{body, headTraces, p.tracesBefore(p.pos)})
	case h.classKey >= 0 && h.initializer == len(tokens) && !p.namesVariableOfClass(h):
		p.class(s, h, headTraces)
	default: // a variable with braces in its initializer
		for at(p.tokens, p.pos) == lBrace {
			// A word after the braces starts the next declaration, so these were not an initializer.
			if p.skipBrackets(); p.names.is(at(p.tokens, p.pos), identifier) {
				p.declareUnknown(s, h, p.tokens[start:p.pos])
				return
			}
			p.skipHead()
		}
		p.declare(s, p.readHead(p.tokens[start:p.pos]), &extent{nil, headTraces, p.tracesBefore(p.pos)})
	}
}

// namesVariableOfClass tells "struct S s{1};" from "struct MACRO S {};". Its "{" is at pos.
func (p *parser) namesVariableOfClass(h head) bool {
	names := h.tokens[h.classKey+1:]
	return len(names) == 2 && p.names.isName(names[0]) && p.names.isName(names[1]) && !p.names.is(names[0], shouting) &&
		(h.has(onDevice) || p.names.isName(at(h.tokens, h.classKey-1)) || p.names.is(at(p.tokens, p.pos+1), literal))
}

// skipHead moves to the ";", "{" or "}" that ends a head, or to an access label.
func (p *parser) skipHead() {
	// angles counts the "<" that are open. inRequires is set between "requires requires" and its braces.
	for angles, inRequires := 0, false; p.pos < len(p.tokens) && !p.atAccessLabel(); p.pos++ {
		switch p.tokens[p.pos] {
		case semicolon, rBrace:
			return
		case lBrace:
			if !inRequires && (angles <= 0 || !p.bracesInArguments()) {
				return
			}
			p.pos, inRequires = closing(p.tokens, p.pos), false
		case lParen:
			p.pos = closing(p.tokens, p.pos)
		case less:
			angles++
		case greater:
			angles--
		case kwRequires:
			// After "&&" it may also open the clause of a function that is qualified so.
			before := at(p.tokens, p.pos-1)
			inRequires = before == kwRequires || before == logicalOr || before == logicalAnd && at(p.tokens, p.pos-2) == greater
		}
	}
}

// bracesInArguments reports whether the "{" at pos makes a value among template arguments, as in <T{}>.
func (p *parser) bracesInArguments() bool {
	near := p.tokens[p.pos:min(len(p.tokens), p.pos+maxLiteral)]
	after := at(near, closing(near, 0)+1)
	return after == greater || after == comma || after == dot || after == lParen || p.names.all[after].operator != 0 && after != tilde && !p.names.is(after, identifier)
}

func (p *parser) skipBrackets() { p.pos = closing(p.tokens, p.pos) + 1 }

func (p *parser) namespace(s scope, name []token, inline bool) scope {
	if len(name) == 0 {
		s.trait |= internal
	}
	for i, t := range name {
		if p.names.isName(t) && !inline && (i == 0 || name[i-1] == scopeOp) {
			s = p.nested(s, t)
		}
	}
	s.namespace, s.namespacePath = s.name, s.path
	return s
}

// functionBody reads from the "{" at pos to the end of the function. In a constructor that brace may
// belong to a member's initializer.
func (p *parser) functionBody(h head) []token {
	start := p.pos
	for at(p.tokens, p.pos) == lBrace {
		before := at(p.tokens, p.pos-1)
		p.skipBrackets()
		if !h.memberInitializers || before != greater && !p.names.isName(before) {
			break
		}
		p.skipHead()
	}
	return p.tokens[start:p.pos]
}

// class reads a class or an enumeration from its "{", and the variables or aliases declared after it.
func (p *parser) class(s scope, h head, traces []trace) {
	name, nameAt := p.className(h)
	e := p.add(facts{kind: typeName, name: cmp.Or(name, idUnnamed), trait: defined | h.trait&templated})
	if s.class == nil {
		e.scope = s.name
	}
	l := p.list(e)
	l.add(h.tokens)
	l.addNames(s.names, freely)
	l.addTraces(traces, 0)
	l.finish()
	if h.tokens[h.classKey] == kwEnum {
		p.skipBrackets()
	} else {
		inner := s
		outer, _ := p.qualifiers(h.tokens, nameAt)
		for _, q := range outer {
			inner = p.nested(inner, q)
		}
		inner = p.nested(inner, name)
		inner.trait = s.trait&^cLinkage | h.trait&templated | member
		if inner.class = e; h.has(instance) && at(h.tokens, nameAt+1) == less {
			inner.variant = p.variant(h.tokens[nameAt : p.closingAngle(h.tokens, nameAt+1)+1])
		}
		e.trait |= isClass
		p.pos++
		p.block(inner)
		e.mentions = unique(e.mentions)
	}
	start := p.pos
	if p.skipHead(); p.pos > start {
		declarators := slices.Concat(h.tokens[:h.classKey], []token{e.name}, p.tokens[start:p.pos])
		if open := p.pos; at(p.tokens, open) == lBrace {
			p.skipBrackets()
			declarators = append(declarators, p.tokens[open:p.pos]...)
		}
		p.declare(s, p.readHead(declarators), &extent{})
	}
}

// className returns the last name before a class's bases or template arguments, and its index.
func (p *parser) className(h head) (name token, index int) {
	for i := h.classKey + 1; i < len(h.tokens); i++ {
		switch t := h.tokens[i]; {
		case t == less:
			if i = p.closingAngle(h.tokens, i); at(h.tokens, i+1) != scopeOp {
				return name, index
			}
		case t == colon:
			return name, index
		case t == lParen || t == lBracket:
			i = closing(h.tokens, i)
		case p.names.isName(t):
			name, index = t, i
		}
	}
	return name, index
}
