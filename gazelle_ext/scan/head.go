package scan

import (
	"slices"
	"strings"
)

// head is a declaration up to its body or its semicolon.
type head struct {
	tokens []token
	trait  trait
	// alias is set for typedef and using.
	alias bool
	// classKey is the index of class, struct, union or enum, or -1.
	classKey int
	// name is a function's name, nameAt its index, and params what is between its parentheses.
	name   token
	nameAt int
	params []token
	// declarators holds the index of the name of each variable or alias.
	declarators []int
	// initializer is the index of the first "=" or "{", or the number of tokens.
	initializer        int
	memberInitializers bool
}

func (h *head) isFunction() bool { return h.name != none }

var specifiers = map[token]trait{
	kwGlobal: kernel, kwDevice: onDevice, kwHost: onHost, kwConstant: onDevice, kwManaged: onDevice,
	kwShared: shared, kwExtern: extern, kwStatic: internal, kwConst: constant, kwFriend: friend,
	kwInline: inlined, kwGNUInline: inlined, kwForceInline: inlined, kwConstexpr: inlined,
	kwOpenCLKernel: entry, kwVirtual: implicit, kwOverride: implicit,
}

// gnuAttributes are what the qualifiers stand for, as in __attribute__((global)).
var gnuAttributes = map[string]trait{"global": kernel, "device": onDevice, "host": onHost, "constant": onDevice}

func (p *parser) readHead(tokens []token) head {
	h := head{tokens: tokens, classKey: -1, initializer: len(tokens)}
	last := -1 // the index of the latest name outside brackets
	for i := 0; i < len(tokens); i++ {
		switch t := tokens[i]; t {
		case kwTemplate:
			i = h.template(i)
		case kwTypedef, kwUsing:
			h.alias = true
		case kwClass, kwStruct, kwUnion, kwEnum:
			if h.classKey < 0 {
				h.classKey = i
			}
			if h.isFunction() && p.names.is(h.name, shouting) {
				h.name = none // a macro call with no semicolon came first
			}
		case kwOperator:
			i = p.operator(&h, i)
		case stringC:
			h.trait |= cLinkage
		case star:
			h.trait &^= constant
		case less:
			i = closingAngle(tokens, i)
		case lBracket:
			i = closing(tokens, i)
		case lParen:
			i, last = p.parentheses(&h, i, last)
		case colon:
			h.memberInitializers = h.isFunction()
			h.declares(last)
			return h
		case assign, lBrace, comma:
			h.declares(last)
			if last = -1; t != comma {
				h.initializer = min(h.initializer, i)
				i = endOfItem(tokens, i)
			}
		default:
			if p.names.isName(t) {
				last = i
			} else if p.names.is(t, keyword) {
				h.trait |= specifiers[t]
			}
		}
	}
	h.declares(last)
	return h
}

func (h *head) declares(index int) {
	if index >= 0 {
		h.declarators = append(h.declarators, index)
	}
}

// template reads the keyword at i with its parameters, and returns the index of their end.
func (h *head) template(i int) int {
	if at(h.tokens, i+1) != less {
		if at(h.tokens, i-1) != scopeOp {
			h.trait |= instance | defined
		}
		return i
	}
	if at(h.tokens, i+2) == greater {
		h.trait |= instance
	} else {
		h.trait |= templated
	}
	return closingAngle(h.tokens, i+1)
}

// operator reads the name and the parameters of the operator at i, and returns the index of their end.
func (p *parser) operator(h *head, i int) int {
	name := "operator"
	open := i + 1
	for ; open < len(h.tokens) && (h.tokens[open] != lParen || open == i+1); open++ {
		if len(name) < maxLiteral {
			name += p.names.text(h.tokens[open])
		}
	}
	if open == len(h.tokens) {
		return open
	}
	end := closing(h.tokens, open)
	h.name, h.nameAt, h.params = p.names.intern(name), i, h.tokens[open+1:max(end, open+1)]
	h.trait |= implicit
	return end
}

// parentheses reads the group that opens at i, given the index of the latest name. It returns the
// index of the group's end and of the latest name after it.
func (p *parser) parentheses(h *head, i, last int) (end, latest int) {
	end = closing(h.tokens, i)
	inside, before := h.tokens[i+1:max(end, i+1)], at(h.tokens, i-1)
	switch first := at(inside, 0); {
	case before == kwAttribute:
		for _, t := range inside {
			h.trait |= gnuAttributes[strings.Trim(p.names.text(t), "_")]
		}
	case p.names.is(before, attribute):
	case (first == star || first == ampersand) && !h.isFunction(): // a pointer to a function or an array
		if n := slices.IndexFunc(inside, p.names.isName); n >= 0 {
			last = i + 1 + n
		}
	case last < 0 || last != i-1 && before != greater, h.alias, h.initializer < i:
	case p.names.is(first, literal): // a constructor's arguments
	case h.isFunction() && !p.names.is(h.name, shouting): // a macro after the parameters
	case h.classKey >= 0 && h.classKey == last-1 && p.names.is(before, shouting): // struct ALIGN(N) name
	default:
		h.name, h.nameAt, h.params = h.tokens[last], last, inside
	}
	return end, last
}

// closingAngle returns the index of the ">" that closes the "<" at open, or the last index.
func closingAngle(tokens []token, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i] {
		case lParen:
			i = closing(tokens, i)
		case less:
			depth++
		case greater:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(tokens) - 1
}

// endOfItem returns the index of the first comma outside brackets from i on, or the number of tokens.
func endOfItem(tokens []token, i int) int {
	for ; i < len(tokens) && tokens[i] != comma; i++ {
		switch tokens[i] {
		case lParen, lBrace, lBracket:
			i = closing(tokens, i)
		case less:
			i = closingAngle(tokens, i)
		}
	}
	return i
}

// qualifiers returns the classes and namespaces written before the name at i, outermost first.
func (p *parser) qualifiers(tokens []token, i int) (scopes []token) {
	for at(tokens, i-1) == scopeOp {
		i -= 2
		for depth := 0; i >= 0 && (depth > 0 || tokens[i] == greater); i-- {
			switch tokens[i] {
			case greater:
				depth++
			case less:
				depth--
			}
		}
		if !p.names.isName(at(tokens, i)) {
			break
		}
		scopes = append(scopes, tokens[i])
	}
	slices.Reverse(scopes)
	return scopes
}

// signature counts parameters, and hashes their types without names, qualifiers or defaults.
func (p *parser) signature(params []token) (arity int, sum uint32) {
	if len(params) == 1 && params[0] == kwVoid {
		return 0, 0
	}
	for start := 0; start < len(params); arity++ {
		end := endOfItem(params, start)
		typed := false
		for i := start; i < end && params[i] != assign; i++ {
			t := params[i]
			isName := p.names.isName(t)
			inType := at(params, i-1) == scopeOp || at(params, i-1) == less || at(params, i+1) == greater
			if isName && typed && !inType || p.names.is(t, keyword) && !p.names.is(t, builtinType) {
				continue
			}
			typed = typed || isName || p.names.is(t, builtinType)
			sum = p.names.hashOf(sum, t)
		}
		sum = p.names.hashOf(sum, comma)
		start = end + 1
	}
	return arity, sum
}
