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
	// name is a function's name, nameAt its index, and open and end those of its parameters' parentheses.
	name              token
	nameAt, open, end int
	// declarators holds the index of the name of each variable or alias.
	declarators []int
	// initializer is the index of the first "=" or "{", or the number of tokens.
	initializer        int
	memberInitializers bool
	// words counts the types and names up to the first declarator's. A macro makes one too many.
	words int
}

func (h *head) isFunction() bool { return h.name != none }

func (h *head) has(t trait) bool { return h.trait.has(t) }

func (h *head) params() []token { return h.tokens[h.open+1 : max(h.end, h.open+1)] }

var specifiers = map[token]trait{
	kwGlobal: kernel, kwDevice: onDevice, kwHost: onHost, kwConstant: onDevice, kwManaged: onDevice,
	kwShared: shared, kwExtern: extern, kwStatic: internal, kwConst: constant, kwFriend: friend,
	kwInline: inlined, kwGNUInline: inlined, kwForceInline: inlined, kwConstexpr: inlined | anywhere,
	kwOpenCLKernel: entry, kwUsed: retained,
	kwVirtual: implicit | virtual, kwOverride: implicit | virtual, kwFinal: implicit | virtual,
}

// headReader is the state of readHead.
type headReader struct {
	*parser
	head
	// last is the index of the latest name outside brackets, and group that of the ")" around the
	// latest declarator that has one. plainGroup is set for "int (f)(int)", and not for "int (*p)(int)".
	last, group int
	plainGroup  bool
	// counted is the number of words so far, of which the built-in types make one.
	counted    int
	hasBuiltin bool
}

func (p *parser) readHead(tokens []token) head {
	r := headReader{parser: p, head: head{tokens: tokens, classKey: -1, initializer: len(tokens)}, last: -1, group: -1}
	h := &r.head
	for i := 0; i < len(tokens); i++ {
		switch t := tokens[i]; t {
		case kwTemplate:
			i = r.template(i)
		case kwTypedef, kwUsing:
			h.alias = true
		case kwClass, kwStruct, kwUnion, kwEnum:
			if h.classKey < 0 {
				h.classKey = i
			}
			if r.followsMacroCall() {
				h.name = none
			}
		case kwOperator:
			i = r.operator(i)
		case stringC:
			h.trait |= cLinkage
		case star:
			h.trait &^= constant
		case less:
			i = p.closingAngle(tokens, i)
		case lBracket:
			i = closing(tokens, i)
		case lParen:
			i = r.parentheses(i)
		case colon:
			h.memberInitializers = h.isFunction()
			r.endDeclarator()
			return *h
		case lBrace:
			if slices.Contains(tokens[max(0, i-maxLiteral):i], kwRequires) {
				i = closing(tokens, i)
				break
			}
			fallthrough
		case assign, comma:
			if r.endDeclarator(); t != comma {
				h.initializer = min(h.initializer, i)
				i = p.endOfItem(tokens, i)
			}
		default:
			r.word(i)
		}
	}
	r.endDeclarator()
	return *h
}

func (r *headReader) word(i int) {
	switch t := r.head.tokens[i]; {
	case r.names.isName(t):
		if r.last = i; at(r.head.tokens, i-1) != scopeOp {
			r.counted++
		}
	case r.names.is(t, builtinType) && !r.hasBuiltin || t == kwDecltype:
		r.counted++
		r.hasBuiltin = true
	case r.names.is(t, keyword):
		r.trait |= specifiers[t]
	}
}

func (r *headReader) endDeclarator() {
	if r.last >= 0 {
		if len(r.declarators) == 0 && !r.isFunction() {
			r.head.words = r.counted
		}
		r.declarators, r.last = append(r.declarators, r.last), -1
	}
}

// followsMacroCall reports whether what was taken for a function is more likely a macro from outside
// the tree, with no semicolon after it.
func (r *headReader) followsMacroCall() bool {
	return r.isFunction() && (r.names.is(r.name, shouting) || r.head.words == 1 && r.counted > 1) &&
		!slices.Contains(r.head.tokens[r.end:min(len(r.head.tokens), r.end+4)], arrow)
}

// template reads the keyword at i with its parameters, and returns the index of their end.
func (r *headReader) template(i int) int {
	tokens := r.head.tokens
	if at(tokens, i+1) != less {
		if at(tokens, i-1) != scopeOp {
			r.trait |= instance | defined
		}
		return i
	}
	if at(tokens, i+2) == greater {
		r.trait |= instance
		return i + 2
	}
	r.trait |= templated
	end := r.closingAngle(tokens, i+1)
	for j := i + 2; j < end; j++ {
		t := tokens[j]
		if t == kwClass || t == kwTypename || t == kwAuto || t == star || t == ampersand || t == lParen ||
			r.names.isName(t) && !r.names.namesParameter(tokens, j) && !isIntegerType(r.names.text(t)) {
			r.trait |= generic
		}
	}
	return end
}

func isIntegerType(name string) bool {
	return name == "std" || name == "size_t" || strings.HasSuffix(name, "_t") && strings.HasPrefix(strings.TrimPrefix(name, "u"), "int")
}

// operator reads the name and the parameters of the operator at i, and returns the index of their end.
func (r *headReader) operator(i int) int {
	tokens := r.head.tokens
	name := "operator"
	open := i + 1
	for ; open < len(tokens) && (tokens[open] != lParen || open == i+1); open++ {
		switch t := tokens[open]; {
		case t == less && open > i+1 && !r.names.is(tokens[i+1], identifier): // template arguments
			open = r.closingAngle(tokens, open)
		case t == chevrons:
			name += "<<"
			for open+1 < len(tokens) && tokens[open+1] != lParen {
				open++
			}
		case t == rParen && tokens[open-1] != lParen: // the name is in parentheses
		case len(name) < maxLiteral:
			name += r.names.text(t)
		}
	}
	if open >= len(tokens) {
		return open
	}
	if at(tokens, i-1) != scopeOp {
		r.counted++
	}
	r.setFunction(r.names.intern(name), i, open)
	r.trait |= implicit
	return r.end
}

func (r *headReader) setFunction(name token, nameAt, open int) {
	r.name, r.nameAt, r.open, r.end, r.head.words = name, nameAt, open, closing(r.head.tokens, open), r.counted
}

// parentheses reads the group that opens at i, and returns the index after which reading goes on.
func (r *headReader) parentheses(i int) int {
	tokens := r.head.tokens
	end := closing(tokens, i)
	first, before, after := at(tokens, i+1), at(tokens, i-1), at(tokens, end+1)
	afterName := r.last >= 0 && (r.last == i-1 || before == greater || r.group == i-1 && r.plainGroup)
	isPointer := first == star || first == ampersand
	switch {
	case r.names.is(before, attribute):
	case r.isFunction() && !r.followsMacroCall(): // a macro after the parameters, or a function's type
	case r.group < i-1 && (after == lParen || after == lBracket || r.names.is(before, builtinType) || isPointer && (r.counted < 2 || before == comma)):
		// Parentheses around a declarator. Those that nest are passed over, which keeps the time linear.
		r.group, r.plainGroup = end, !slices.Contains(tokens[i:end], star) && first != ampersand
		return i
	case !afterName, r.alias, r.initializer < i:
	case r.names.is(first, literal), isPointer: // a constructor's arguments
	case r.classKey >= 0 && r.classKey == r.last-1 && r.names.is(before, shouting): // struct ALIGN(N) name
	case r.isFunction() && r.names.is(tokens[r.last], shouting) && !r.names.is(r.name, shouting):
	default:
		r.setFunction(tokens[r.last], r.last, i)
	}
	return end
}

// maxAngle is how many tokens may follow a "<" before the first ">", for it to open template arguments.
const maxAngle = 1024

// closingAngle returns the index of the ">" that closes the "<" at open, or open if that is a comparison.
// Among the arguments a comparison looks like one more list, so they also end where a declaration goes on.
func (p *parser) closingAngle(tokens []token, open int) int {
	depth, latest := 0, open
	for i := open; i < len(tokens) && (latest > open || i-open < maxAngle); i++ {
		switch tokens[i] {
		case lParen, lBrace:
			near := tokens[:min(len(tokens), i+maxAngle)]
			i = closing(near, i)
		case less:
			depth++
		case greater:
			next, second := at(tokens, i+1), at(tokens, i+2)
			if depth--; depth == 0 || next == kwOperator || p.names.isName(next) && (second == lParen || second == scopeOp) {
				return i
			}
			latest = i
		case kwDevice, kwGlobal, kwHost, kwInline, kwForceInline, kwStatic, kwConstexpr, kwStruct:
			if latest == i-1 {
				return latest
			}
		}
	}
	return latest
}

// endOfItem returns the index of the first comma outside brackets from i on, or the number of tokens.
func (p *parser) endOfItem(tokens []token, i int) int {
	for ; i < len(tokens) && tokens[i] != comma; i++ {
		switch tokens[i] {
		case lParen, lBrace, lBracket:
			i = closing(tokens, i)
		case less:
			i = p.closingAngle(tokens, i)
		}
	}
	return i
}

// qualifiers returns the classes and namespaces written before the name at i, outermost first, and
// the index at which they start.
func (p *parser) qualifiers(tokens []token, i int) (scopes []token, start int) {
	for start = i; at(tokens, i-1) == scopeOp; start = i {
		i -= 2
		for depth := 0; i >= 0 && start-i < maxAngle && (depth > 0 || tokens[i] == greater); i-- {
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
	return scopes, start
}

// notQualifiers are parts of the names of macros that say something else of a declaration.
var notQualifiers = []string{"API", "EXPORT", "IMPORT", "DLL", "PUBLIC", "VISIB", "DEPRECATED", "NODISCARD", "NORETURN", "NAMESPACE"}

// guessQualifiers returns what the words before a name may mean, if some are macros that no file of
// the tree defines.
func (p *parser) guessQualifiers(words []token) (guess trait) {
	for _, t := range words {
		text := p.names.text(t)
		if !p.names.isName(t) || len(text) < 2 || text[0] != '_' && text != strings.ToUpper(text) {
			continue
		}
		contains := func(part string) bool { return strings.Contains(text, part) }
		if contains("GLOBAL") || contains("KERNEL") {
			guess |= maybeDevice | retained
		} else if contains("DEVICE") || !slices.ContainsFunc(notQualifiers, contains) {
			guess |= maybeDevice
		}
	}
	return guess
}
