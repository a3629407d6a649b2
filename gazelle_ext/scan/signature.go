package scan

// signature counts a function's parameters, and hashes their types without names or defaults, and
// without the qualifiers that make no overload. trailer is what follows the parameters.
func (p *parser) signature(params, trailer []token) (arity int32, sum uint32) {
	if len(params) == 1 && params[0] == kwVoid {
		params = nil
	}
	for start := 0; start < len(params); arity++ {
		end := p.endOfItem(params, start)
		sum = p.names.hashOf(p.hashType(sum, params[start:end]), comma)
		start = end + 1
	}
	for _, t := range trailer {
		if t != kwConst && t != kwVolatile && t != ampersand && t != logicalAnd {
			break
		}
		sum = p.names.hashOf(sum, t)
	}
	return arity, sum
}

// hashType adds the type of one parameter to a hash.
func (p *parser) hashType(sum uint32, param []token) uint32 {
	// held is a const or a volatile, which counts only if a pointer or a reference follows.
	var held token
	for i := 0; i < len(param) && param[i] != assign; i++ {
		switch t, before := param[i], at(param, i-1); {
		case t == kwConst || t == kwVolatile:
			held += t
		case t == star || t == ampersand || t == logicalAnd || t == greater:
			sum, held = p.names.hashOf(mix(sum, uint32(held)), t), none
		case t == lBracket && before != rParen && before != rBracket: // an array is a pointer
			sum, held = p.names.hashOf(mix(sum, uint32(held)), star), none
			i = closing(param, i)
		case t == kwInt && (before == kwUnsigned || before == kwLong || before == kwShort):
		case p.names.is(t, keyword) && !p.names.is(t, builtinType):
		case p.names.isName(t) && p.names.namesParameter(param, i):
		default:
			sum = p.names.hashOf(sum, t)
		}
	}
	return sum
}

// namesParameter reports whether the name at i follows a type, and so is no part of it.
func (n *names) namesParameter(params []token, i int) bool {
	if after := at(params, i+1); after == scopeOp || after == less {
		return false
	}
	for i--; i >= 0 && n.is(params[i], keyword) && !n.is(params[i], builtinType); {
		i--
	}
	t := at(params, i)
	return n.is(t, identifier) || t == star || t == ampersand || t == logicalAnd || t == greater || t == ellipsis || t == rParen
}

// variant hashes the template arguments in a name such as A<int>::f<2>.
func (p *parser) variant(name []token) (sum uint32) {
	for i := 0; i < len(name); i++ {
		if name[i] == less {
			end := p.closingAngle(name, i)
			sum, i = p.names.hashOf(sum, name[i:end+1]...), end
		}
	}
	return sum
}
