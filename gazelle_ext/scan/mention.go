package scan

import (
	"slices"
	"strings"
)

// mention is a name in use.
type mention struct {
	name token
	how  manner
}

// manner is a set of the ways in which code uses a name.
type manner uint16

const (
	asMember      manner = 1 << iota // after "." or "->"
	freely                           // anywhere else
	called                           // freely, with arguments
	uncalled                         // freely, without them, as when a function's address is taken
	evaluated                        // outside decltype, sizeof and noexcept, which only look at types
	inLambda                         // in a lambda, which clang may compile for the device with no qualifier
	erased                           // as a macro, or in an argument that a macro dropped
	inHead                           // erased, before the body
	asOperand                        // as the type of a parameter of an operator or a constructor
	throughMember                    // by calling a member of the class template that it names; only a search finds this
)

// lister makes the list of an entity's mentions.
type lister struct {
	names    *names
	entity   *entity
	mentions []mention
	// locals is a stack of the variables in scope, which hide whatever else has their names.
	locals []local
	// parentheses holds, for each open brace, how many parentheses were open around it.
	parentheses []int
}

type local struct {
	name token
	// depth counts the braces around it.
	depth int
	// brief is set for one in parentheses, as of a loop. It is dropped at the end of the next statement.
	brief bool
}

// list starts to add to e's mentions. It ends any list that is not finished.
func (p *parser) list(e *entity) *lister {
	l := &p.lister
	l.names, l.entity, l.mentions = &p.names, e, l.mentions[:0]
	return l
}

func (l *lister) finish() {
	l.dropLocals(func(local) bool { return true })
	if e := l.entity; e.mentions == nil {
		e.mentions = slices.Clone(l.mentions)
	} else {
		e.mentions = append(e.mentions, l.mentions...)
	}
}

func (l *lister) note(t token, how manner) {
	n := &l.names.all[t]
	if int(n.listedAt) >= len(l.mentions) || l.mentions[n.listedAt].name != t {
		n.listedAt = int32(len(l.mentions))
		l.mentions = append(l.mentions, mention{name: t})
	}
	l.mentions[n.listedAt].how |= how
}

func (l *lister) addNames(names []token, how manner) {
	for _, t := range names {
		if t != none {
			l.note(t, how)
		}
	}
}

func (l *lister) addTraces(traces []trace, how manner) {
	for _, t := range traces {
		l.note(t.name, erased|how)
	}
}

func (l *lister) dropLocals(ended func(local) bool) {
	for n := len(l.locals) - 1; n >= 0 && ended(l.locals[n]); n-- {
		l.names.all[l.locals[n].name].hidden--
		l.locals = l.locals[:n]
	}
}

// add lists the names in a run of code. The variables that it declares outside braces, as parameters
// are, stay in scope for the next run.
func (l *lister) add(tokens []token) {
	e := l.entity
	l.parentheses = l.parentheses[:0]
	depth, parentheses, lambdaEnd, unevaluatedEnd, inExtern, inFor := 0, 0, -1, -1, false, false
	for i, t := range tokens {
		n := &l.names.all[t]
		e.operators |= n.operator
		var context manner
		if i > unevaluatedEnd {
			if context = evaluated; (t == kwDecltype || t == kwSizeof || t == kwNoexcept) && at(tokens, i+1) == lParen {
				unevaluatedEnd = closing(tokens, i+1)
			}
		}
		if i <= lambdaEnd {
			context |= inLambda
		} else if t == lBracket || n.class&shouting != 0 {
			lambdaEnd = l.endOfLambda(tokens, i)
		}
		switch t {
		case lParen:
			parentheses++
		case rParen:
			parentheses--
		case lBrace:
			depth++
			l.parentheses, parentheses = append(l.parentheses, parentheses), 0
		case rBrace:
			if depth--; len(l.parentheses) > 0 {
				last := len(l.parentheses) - 1
				l.parentheses, parentheses = l.parentheses[:last], l.parentheses[last]
			}
			l.dropLocals(func(v local) bool { return v.depth > depth || v.brief && v.depth == depth })
		case semicolon:
			if inExtern, inFor = false, false; parentheses == 0 {
				l.dropLocals(func(v local) bool { return v.brief && v.depth == depth })
			}
		case kwExtern, kwDevice, kwConstant:
			inExtern = depth > 0
		case kwFor:
			inFor = true
		case colon:
			if inFor { // a loop over a range
				l.note(idBegin, freely|context)
				l.note(idEnd, freely|context)
			}
		case lBracket:
			if before := at(tokens, i-1); before == kwAuto || before == ampersand || before == logicalAnd { // a structured binding
				l.note(idGet, freely|context)
			}
		case chevrons:
			if at(tokens, i-1) != kwOperator {
				e.trait |= launching
			}
		}
		if n.class&(identifier|keyword) != identifier {
			continue
		}
		how := l.mannerAt(tokens, i)
		switch {
		case n.class&launcher != 0:
			e.trait |= launching
		case n.class&runtimeAPI != 0 && how&called != 0:
			e.trait |= callsRuntime
		case e.kind != variable && !inExtern && l.declaresVariable(tokens, i):
			if e.kind != typeName {
				n.hidden++
				l.locals = append(l.locals, local{t, depth, parentheses > 0 && depth > 0})
			}
			continue
		case n.hidden > 0 && how&uncalled != 0 && at(tokens, i-1) != scopeOp && !inExtern && !l.mayBeType(tokens, i):
			continue
		}
		l.note(t, how|context)
	}
}

func (l *lister) mannerAt(tokens []token, i int) manner {
	before, after := at(tokens, i-1), at(tokens, i+1)
	switch {
	case (before == dot || before == arrow) && after != scopeOp:
		return asMember
	case after == lParen:
		return freely | called
	case after == chevrons:
		return freely
	case after == less:
		near := tokens[i+1 : min(len(tokens), i+maxArguments)]
		if end := slices.Index(near, greater); at(near, end+1) == lParen {
			return freely
		}
	}
	return freely | uncalled
}

// maxArguments is how many tokens are searched for the end of a call's template arguments.
const maxArguments = 32

// mayBeType reports whether what follows the name at i suits a class better than a variable.
func (l *lister) mayBeType(tokens []token, i int) bool {
	after := at(tokens, i+1)
	return after == scopeOp || l.names.isName(after)
}

// declaresVariable reports whether the name at i is plainly that of a new variable, as in "float *x,".
func (l *lister) declaresVariable(tokens []token, i int) bool {
	switch at(tokens, i+1) {
	case assign, semicolon, comma, rParen, lBracket:
	default:
		return false
	}
	before := at(tokens, i-1)
	if before == star || before == ampersand {
		return l.names.is(at(tokens, i-2), builtinType)
	}
	// A word in capitals may be a macro from outside the tree, which a statement follows.
	return l.names.isName(before) && !l.names.is(before, shouting) || l.names.is(before, builtinType)
}

// endOfLambda returns the index of the last token of the lambda that starts at i, or -1 if none does.
// A macro from outside the tree, such as KOKKOS_LAMBDA, may stand for the captures.
func (l *lister) endOfLambda(tokens []token, i int) int {
	near := tokens[i:min(len(tokens), i+maxLiteral)]
	open := 1
	if before := at(tokens, i-1); tokens[i] == lBracket {
		if before == rBracket || before == rParen || l.names.isName(before) {
			return -1
		}
		open = closing(near, 0) + 1
	} else if !strings.Contains(l.names.text(tokens[i]), "LAMBDA") {
		return -1
	}
	for ; open < len(near) && near[open] != semicolon && near[open] != rParen && near[open] != assign; open++ {
		switch near[open] {
		case lParen:
			open = closing(near, open)
		case lBrace:
			return closing(tokens, i+open)
		}
	}
	return -1
}

// addOperands lists the types of an operator's or a constructor's parameters.
func (l *lister) addOperands(params []token) {
	for i, t := range params {
		if l.names.isName(t) && at(params, i+1) != scopeOp && !l.names.namesParameter(params, i) {
			l.note(t, asOperand)
		}
	}
}
