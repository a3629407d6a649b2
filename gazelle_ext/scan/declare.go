package scan

import (
	"slices"
)

// extent is what belongs to a declaration besides its head.
type extent struct {
	// body is a function's, or nil.
	body                   []token
	headTraces, bodyTraces []trace
}

func (p *parser) add(f facts) *entity {
	e := &entity{facts: f, file: p.file}
	p.outline.entities = append(p.outline.entities, e)
	return e
}

// declare records what a head declares.
func (p *parser) declare(s scope, h head, x *extent) {
	switch {
	case h.isFunction():
		p.declareFunction(s, h, x)
		p.declareMoreFunctions(s, h)
	case h.has(instance) && h.classKey >= 0:
		name, nameAt := p.className(h)
		e := p.place(s, h, typeName, name, h.classKey)
		if e.variant = p.variant(h.tokens[nameAt:]); h.has(extern) {
			e.trait &^= defined
		}
		p.listMentions(e, s.names, x, h.tokens)
	case s.class != nil && !h.alias && !h.has(internal): // data members
		p.listMentions(s.class, nil, x, p.extractDeviceCode(s.class, h.tokens, s.names, x))
	default:
		var first *entity // the others share its mentions, so that a long list of variables takes linear time
		for _, i := range h.declarators {
			switch e := p.declareVariable(s, h, i); {
			case e == nil:
			case first == nil:
				first = e
				p.listMentions(e, s.names, x, p.extractDeviceCode(e, h.tokens, s.names, x))
				p.declareInBody(s, e, h.tokens[h.initializer:]) // of a lambda
			default:
				e.mentions, e.operators = first.mentions, first.operators
				e.trait |= first.trait & afterMacros
			}
		}
	}
}

// listMentions adds to e's mentions those of some runs of code, and the scopes that it is in.
func (p *parser) listMentions(e *entity, scopes []token, x *extent, runs ...[]token) {
	l := p.list(e)
	for _, run := range runs {
		l.add(run)
	}
	l.addNames(scopes, freely)
	l.addTraces(x.headTraces, inHead)
	l.addTraces(x.bodyTraces, 0)
	if l.finish(); len(x.headTraces) > 0 && e.kind <= variable {
		e.trait |= afterMacros
	}
}

// declareUnknown records code that was not understood. If it is for the device, it counts as used.
func (p *parser) declareUnknown(s scope, h head, tokens []token) {
	if h.has(onDevice | kernel) {
		e := p.add(facts{kind: lambda, name: idUnnamed, trait: onDevice | defined | inlined | retained})
		p.listMentions(e, s.names, &extent{}, tokens)
	}
}

// place adds the entity whose name is at index i of h, in its scope.
func (p *parser) place(s scope, h head, kind entityKind, name token, i int) *entity {
	e := p.add(facts{kind: kind, name: name, trait: h.trait, arity: -1, variant: s.variant})
	if s.class != nil {
		e.trait &^= internal // a static member
	}
	if h.has(friend) {
		s.name, s.path, s.trait, e.variant = s.namespace, s.namespacePath, s.trait&^member, 0
	}
	e.trait |= s.trait
	scopes, start := p.qualifiers(h.tokens, i)
	for _, q := range scopes {
		s = p.nested(s, q)
		e.trait |= qualified
	}
	e.scope, e.path = s.name, s.path
	if kind == function && h.tokens[h.nameAt] != kwOperator {
		i = h.open
	}
	e.variant += p.variant(h.tokens[start:max(start, i)])
	if !e.has(onDevice | kernel) {
		if !e.has(onHost) {
			e.trait |= onHost | unmarked
		}
		// A constructor, a destructor and a conversion have no type before their names.
		untyped := kind == function && (h.name == e.scope || h.tokens[h.nameAt] == kwOperator && p.names.is(h.tokens[h.nameAt+1], identifier))
		if h.words > 2 || h.words == 2 && untyped {
			e.trait |= p.guessQualifiers(h.tokens[:min(start, maxLiteral)])
		}
	}
	return e
}

// declareVariable adds the variable or alias at index i of h. It returns nil if there is none.
func (p *parser) declareVariable(s scope, h head, i int) *entity {
	if h.has(shared) || i == 0 || i-1 == h.classKey || h.tokens[i-1] == kwNamespace {
		return nil
	}
	if h.alias {
		e := p.add(facts{kind: typeName, name: h.tokens[i], trait: defined})
		if len(h.tokens) < maxLiteral && endsInOnlyParentheses(h.tokens) {
			e.trait |= functionType
		}
		return e
	}
	e := p.place(s, h, variable, h.tokens[i], i)
	if h.initializer < len(h.tokens) || !e.has(extern|member) {
		e.trait |= defined
	}
	if i == len(h.tokens)-1 && p.names.isName(h.tokens[i-1]) {
		e.trait |= bare
	}
	if e.has(member) && e.has(defined) {
		e.trait |= inlined
	}
	return e
}

// endsInOnlyParentheses tells the type of a function, "int F(int)", from that of a pointer to one.
func endsInOnlyParentheses(alias []token) bool {
	open := slices.Index(alias, lParen)
	return open > 0 && alias[open-1] != kwDecltype && closing(alias, open) == len(alias)-1
}

func (p *parser) declareFunction(s scope, h head, x *extent) {
	name, nameAt, body := h.name, h.nameAt, x.body
	if body == nil && at(h.tokens, h.end+1) == arrow && !slices.Contains(h.tokens[:nameAt], kwAuto) { // a deduction guide
		return
	}
	if at(h.tokens, nameAt-1) == tilde {
		name, nameAt = p.names.intern("~"+p.names.text(name)), nameAt-1
	}
	name = p.initFunction(name, h.params())
	e := p.place(s, h, function, name, nameAt)
	e.arity, e.signature = p.signature(h.params(), h.tokens[h.end+1:])
	switch {
	case h.has(extern) && h.has(instance):
		e.trait &^= defined
	case body != nil || h.initializer < len(h.tokens): // "= default", "= delete" and "= 0" leave nothing to link
		if e.trait |= defined; s.class != nil {
			e.trait |= inlined
		}
		if body == nil && at(h.tokens, h.initializer+1) == zero {
			e.trait |= pure
		}
	}
	// TEST(a, b) { ... } and its like define something, but not under that name.
	if p.names.is(name, shouting) && nameAt == 0 && s.class == nil {
		e.trait |= internal
	}
	if h.name == e.scope {
		e.trait |= implicit
	}
	if slices.Contains(h.params(), kwAuto) {
		e.trait |= templated | generic
	}
	e.body = p.names.hashOf(0, body...)
	scopes, _ := p.qualifiers(h.tokens, nameAt)
	scopes = append(scopes, s.names...)
	after := h.tokens[h.nameAt+1:]
	if h.tokens[h.nameAt] == kwOperator {
		after = h.tokens[h.nameAt:]
	}
	code := p.extractDeviceCode(e, body, scopes, x)
	if e.has(instance) && body == nil {
		scopes = append(scopes, name) // the template
	}
	p.listMentions(e, scopes, x, h.tokens[:nameAt], after, code)
	if e.has(implicit) && (!e.has(member) || h.name == e.scope) {
		l := p.list(e)
		l.addOperands(h.params())
		l.finish()
	}
	p.declareInBody(s, e, body)
}

// maxDeclarators bounds the functions of one declaration, so that the time stays linear.
const maxDeclarators = 64

// declareMoreFunctions records the functions after the first in "int f(int), g(int);".
func (p *parser) declareMoreFunctions(s scope, h head) {
	if at(h.tokens, h.end+1) != comma {
		return
	}
	for start, n := h.end+2, 0; start < len(h.tokens) && n < maxDeclarators; n++ {
		end := p.endOfItem(h.tokens, start)
		if next := p.readHead(slices.Concat(h.tokens[:h.nameAt], h.tokens[start:end])); next.isFunction() {
			p.declareFunction(s, next, &extent{})
		}
		start = end + 1
	}
}

// declareInBody records the statements of a function that declare something defined elsewhere.
func (p *parser) declareInBody(s scope, parent *entity, body []token) {
	s = scope{name: s.namespace, path: s.namespacePath, names: s.names, trait: s.trait & cLinkage}
	start := 0
	for i, t := range body {
		if t != semicolon && t != lBrace && t != rBrace {
			continue
		}
		statement := body[start:i]
		if start = i + 1; t != semicolon || !p.declaresOutsider(statement) {
			continue
		}
		h := p.readHead(statement)
		if h.isFunction() && !h.has(onHost|onDevice|kernel) && parent.has(onDevice|kernel) {
			h.trait |= onDevice // as nvcc takes it
		}
		if h.initializer == len(statement) && (h.has(extern) || h.isFunction()) {
			p.declare(s, h, &extent{})
		}
	}
}

// declaresOutsider recognizes "extern ...", "__device__ ..." and "int f(int)".
func (p *parser) declaresOutsider(statement []token) bool {
	switch first := at(statement, 0); {
	case first == kwExtern || first == kwDevice || first == kwHost || first == kwGlobal || first == kwConstant || first == kwManaged:
		return true
	case !p.names.is(first, builtinType):
		return false
	}
	open := slices.Index(statement, lParen)
	inside := at(statement, open+1)
	return open > 1 && p.names.isName(statement[open-1]) && !slices.Contains(statement[:open], assign) &&
		(inside == rParen || inside == kwConst || p.names.is(inside, builtinType) && at(statement, open+2) != lParen)
}

// extractDeviceCode makes an entity of each device lambda in host code, and of each device function of
// a local class. It returns the code with their names in place of those that cannot run on the host.
func (p *parser) extractDeviceCode(parent *entity, code, scopes []token, x *extent) (rest []token) {
	if !slices.Contains(code, kwDevice) {
		return code
	}
	if parent.has(onDevice|kernel) && !parent.has(onHost) {
		for i, t := range code {
			if t == rBracket && (at(code, i+1) == kwDevice || at(code, i+1) == kwHost) {
				parent.trait |= closure
			}
		}
		return code
	}
	name := p.names.intern("lambda in " + p.names.text(parent.name))
	for i := 0; i < len(code); i++ {
		open := i
		for code[i] == kwDevice && open < len(code) && open-i < maxAngle && code[open] != lBrace && code[open] != semicolon {
			open++
		}
		if code[i] != kwDevice || at(code, open) != lBrace {
			rest = append(rest, code[i])
			continue
		}
		end := closing(code, open)
		e := p.add(facts{kind: lambda, name: name, trait: onDevice | defined | inlined})
		before := at(code, i-1)
		if before == rBracket || before == rParen || before == kwMutable || before == kwHost && at(code, i-2) == rBracket {
			e.trait |= closure
		}
		p.listMentions(e, scopes, &extent{bodyTraces: x.bodyTraces[:min(len(x.bodyTraces), maxAngle)]}, code[i+1:end+1])
		if rest = append(rest, semicolon, name); before == kwHost || code[i+1] == kwHost || parent.has(onDevice) {
			rest = append(append(rest, semicolon), code[i+1:end+1]...)
		}
		i = end
	}
	return rest
}
