package scan

import "slices"

func (p *parser) add(e *entity) *entity {
	e.file = p.outline.file
	p.outline.entities = append(p.outline.entities, e)
	return e
}

// declare records what a head declares. body is a function's, or nil.
func (p *parser) declare(s scope, h head, body []token) {
	switch {
	case h.isFunction():
		p.declareFunction(s, h, body)
	case h.has(instance) && h.classKey >= 0:
		e := p.place(s, h, typeName, p.className(h), h.classKey)
		if h.has(extern) {
			e.trait &^= defined
		}
	case s.class != nil && !h.alias && !h.has(internal): // data members
		p.mention(s.class, h.tokens)
	default:
		var mentions []mention // shared, so that a long list of variables takes linear time
		for _, i := range h.declarators {
			if e := p.declareVariable(s, h, i); e != nil {
				if mentions == nil {
					p.mention(e, h.tokens, s.names)
					mentions = e.mentions
				}
				e.mentions = mentions
			}
		}
	}
}

func (h *head) has(t trait) bool { return h.trait&t != 0 }

// place adds the entity whose name is at index i of h, in its scope.
func (p *parser) place(s scope, h head, kind entityKind, name token, i int) *entity {
	e := &entity{kind: kind, name: name, trait: h.trait, arity: -1}
	if s.class != nil {
		e.trait &^= internal // a static member
	}
	if h.has(friend) {
		s.name, s.path, s.trait = none, "", s.trait&^member
	}
	e.trait |= s.trait
	for _, q := range p.qualifiers(h.tokens, i) {
		s = p.nested(s, q)
		e.trait |= qualified
	}
	if !e.has(cLinkage) {
		e.scope, e.path = s.name, s.path
	}
	if !e.has(onDevice | kernel) {
		e.trait |= onHost
	}
	return p.add(e)
}

// declareVariable adds the variable or alias at index i of h. It returns nil if there is none.
func (p *parser) declareVariable(s scope, h head, i int) *entity {
	if h.has(shared) || i == 0 || i-1 == h.classKey || h.tokens[i-1] == kwNamespace {
		return nil
	}
	if h.alias {
		return p.add(&entity{kind: typeName, name: h.tokens[i], trait: defined})
	}
	e := p.place(s, h, variable, h.tokens[i], i)
	if h.initializer < len(h.tokens) || !e.has(extern|member) {
		e.trait |= defined
	}
	if e.has(member) && e.has(defined) {
		e.trait |= inlined
	}
	return e
}

func (p *parser) declareFunction(s scope, h head, body []token) {
	name, nameAt := h.name, h.nameAt
	if at(h.tokens, nameAt-1) == tilde {
		name, nameAt = p.names.intern("~"+p.names.text(name)), nameAt-1
	}
	e := p.place(s, h, function, name, nameAt)
	e.arity, e.signature = p.signature(h.params)
	switch {
	case h.has(extern) && h.has(instance):
		e.trait &^= defined
	case body != nil || h.initializer < len(h.tokens): // "= default", "= delete" and "= 0" leave nothing to link
		if e.trait |= defined; s.class != nil {
			e.trait |= inlined
		}
	}
	// TEST(a, b) { ... } and its like define something, but not under that name.
	if p.names.is(name, shouting) && nameAt == 0 && s.class == nil {
		e.trait |= internal
	}
	if h.name == e.scope {
		e.trait |= implicit
	}
	p.findTriggers(e, h)
	e.body = p.names.hashOf(0, body...)
	if body != nil && e.has(onHost) && !e.has(onDevice) {
		body = p.extractLambdas(e, body, append(p.qualifiers(h.tokens, nameAt), s.names...))
	}
	after, implied := h.tokens[h.nameAt+1:], append(p.qualifiers(h.tokens, nameAt), s.names...)
	if h.tokens[h.nameAt] == kwOperator {
		after = h.tokens[h.nameAt:]
	}
	if e.has(instance) && body == nil {
		implied = append(implied, name) // the template
	}
	p.mention(e, h.tokens[:nameAt], after, body, implied)
	p.declareExterns(s, body)
}

// declareExterns records the extern declarations in a function's body.
func (p *parser) declareExterns(s scope, body []token) {
	if s.class != nil {
		s = scope{}
	}
	for i := 0; i < len(body); i++ {
		if start := i; body[i] == kwExtern {
			for i < len(body) && body[i] != semicolon {
				i++
			}
			p.declare(s, p.readHead(body[start:i]), nil)
		}
	}
}

// findTriggers lists the types whose use may call e without naming it.
func (p *parser) findTriggers(e *entity, h head) {
	if !e.has(implicit) {
		return
	}
	if e.scope != none {
		e.triggers = append(e.triggers, e.scope)
	}
	for i, t := range h.params {
		next := at(h.params, i+1)
		if !e.has(member) && p.names.isName(t) && (next != comma && next != none || i == 0 || h.params[i-1] == comma) {
			e.triggers = append(e.triggers, t)
		}
	}
}

// extractLambdas makes an entity of each device lambda in a host function, which then mentions it.
// It returns the body without those that cannot run on the host.
func (p *parser) extractLambdas(parent *entity, body, scopes []token) (rest []token) {
	if !slices.Contains(body, kwDevice) {
		return body
	}
	for i := 0; i < len(body); i++ {
		afterCapture := at(body, i-1) == rBracket || at(body, i-1) == kwHost && at(body, i-2) == rBracket
		if body[i] != kwDevice || !afterCapture {
			rest = append(rest, body[i])
			continue
		}
		open := slices.Index(body[i:], lBrace)
		if open < 0 {
			break
		}
		end := closing(body, i+open)
		name := p.names.intern("lambda in " + p.names.text(parent.name))
		p.mention(p.add(&entity{kind: lambda, name: name, trait: onDevice | defined | inlined}), body[i:end+1], scopes)
		if rest = append(rest, name); body[i-1] == kwHost || body[i+1] == kwHost {
			rest = append(rest, body[i+1:end+1]...)
		}
		i = end
	}
	return rest
}

// mention adds the names in some runs of tokens to those that e uses.
func (p *parser) mention(e *entity, runs ...[]token) {
	p.clock++
	for _, tokens := range runs {
		inExtern := false
		for i, t := range tokens {
			before := at(tokens, i-1)
			inExtern = t == kwExtern || inExtern && t != semicolon
			if t == chevrons && before != kwOperator || p.names.is(t, launcher) {
				e.trait |= launching
			}
			if !p.names.isName(t) {
				continue
			}
			n := &p.names.all[t]
			if n.listed != p.clock {
				n.listed, n.listedAt = p.clock, int32(len(e.mentions))
				e.mentions = append(e.mentions, mention{name: t})
			}
			if m := &e.mentions[n.listedAt]; before != dot && before != arrow {
				m.free = true
				m.called = m.called || at(tokens, i+1) == lParen
				m.qualified = m.qualified || before == scopeOp
				m.local = m.local || e.kind == function && !inExtern && p.declaresVariable(tokens, i)
			}
		}
	}
	for i, m := range e.mentions {
		if m.local && !m.called && !m.qualified {
			e.mentions[i].free = false
		}
	}
}

// declaresVariable reports whether the name at i is plainly that of a new variable, as in "float *x,".
func (p *parser) declaresVariable(tokens []token, i int) bool {
	before := at(tokens, i-1)
	typed := p.names.isName(before) || p.names.is(before, builtinType) ||
		(before == star || before == ampersand) && p.names.is(at(tokens, i-2), builtinType)
	return typed && slices.Contains([]token{assign, semicolon, comma, rParen, lBracket}, at(tokens, i+1))
}
