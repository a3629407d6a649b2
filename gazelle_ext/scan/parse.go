package scan

import "slices"

// parser splits expanded code into declarations. It never fails on what it does not understand,
// since macros from headers outside the tree leave code that is not quite C++.
type parser struct {
	*Scanner
	outline *outline
	tokens  []token
	pos     int
	tooDeep bool
}

// scope is the namespace or class that declarations are in.
type scope struct {
	name  token
	path  string
	depth int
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
	if s.path != "" {
		s.path += "::"
	}
	// A bound on the length keeps A::B::C::... from taking quadratic time.
	s.path = s.path[max(0, len(s.path)-maxLiteral):] + p.names.text(name)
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
		case (t == kwPublic || t == kwPrivate || t == kwProtected) && at(p.tokens, p.pos+1) == colon:
			p.pos += 2
		default:
			p.declaration(s)
		}
	}
}

// declaration reads one declaration, or a whole namespace.
func (p *parser) declaration(s scope) {
	start := p.pos
	p.skipHead()
	tokens := p.tokens[start:p.pos]
	if at(p.tokens, p.pos) != lBrace {
		if slices.Contains(tokens, kwNamespace) || slices.Contains(tokens, kwUsing) && !slices.Contains(tokens, assign) {
			p.outline.opened = append(p.outline.opened, slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return !p.names.isName(t) })...)
		}
		p.declare(s, p.readHead(tokens), nil)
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
		p.declare(s, h, p.functionBody(h))
	case h.classKey >= 0 && h.initializer == len(tokens):
		p.class(s, h)
	default: // a variable with braces in its initializer
		for at(p.tokens, p.pos) == lBrace {
			p.skipBrackets()
			p.skipHead()
		}
		p.declare(s, p.readHead(p.tokens[start:p.pos]), nil)
	}
}

// skipHead moves to the next ";", "{" or "}" outside parentheses.
func (p *parser) skipHead() {
	for p.pos < len(p.tokens) {
		switch p.tokens[p.pos] {
		case semicolon, lBrace, rBrace:
			return
		case lParen:
			p.skipBrackets()
		default:
			p.pos++
		}
	}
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
func (p *parser) class(s scope, h head) {
	name := p.className(h)
	if h.tokens[h.classKey] == kwEnum {
		p.skipBrackets()
	} else {
		inner := p.nested(s, name)
		inner.trait = s.trait&^cLinkage | h.trait&templated | member
		inner.class = p.add(&entity{kind: typeName, name: name, trait: defined})
		if s.class == nil {
			inner.class.scope = s.name
		}
		p.mention(inner.class, h.tokens[h.classKey:], s.names)
		p.pos++
		p.block(inner)
		if name == none {
			name = p.unnamed(inner.class)
		}
	}
	start := p.pos
	if p.skipHead(); p.pos > start {
		declarators := slices.Concat(h.tokens[:h.classKey], []token{name}, p.tokens[start:p.pos])
		if at(p.tokens, p.pos) == lBrace {
			p.skipBrackets()
		}
		p.declare(s, p.readHead(declarators), nil)
	}
}

// unnamed gives a name to a class that has none, so that what is declared with it leads to its members.
func (p *parser) unnamed(class *entity) token {
	class.name = p.names.intern("unnamed class")
	return class.name
}

// className returns the last name before a class's bases or template arguments.
func (p *parser) className(h head) (name token) {
	for i := h.classKey + 1; i < len(h.tokens); i++ {
		switch t := h.tokens[i]; {
		case t == colon || t == less:
			return name
		case t == lParen || t == lBracket:
			i = closing(h.tokens, i)
		case p.names.isName(t):
			name = t
		}
	}
	return name
}
