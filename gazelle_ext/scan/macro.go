package scan

import "slices"

// macro is a #define. The operand of any other directive is held as the body of a macro with no name.
type macro struct {
	name                token
	takesArgs, variadic bool
	// busy is set while its expansion is being read, which is what ends a recursive macro.
	busy         bool
	params, body []token
}

// definition reads what follows #define.
func (l *lexer) definition() *macro {
	m := macro{name: l.optionalWord()}
	m.takesArgs = l.text.At(l.pos) == '('
	m.body = l.restOfLine()
	if m.takesArgs {
		end := closing(m.body, 0)
		for i, t := range m.body[:end] {
			if l.names.is(t, identifier) {
				m.params = append(m.params, t)
			} else if t == ellipsis {
				m.variadic = true
				if !l.names.is(m.body[i-1], identifier) {
					m.params = append(m.params, idVaArgs)
				}
			}
		}
		m.body = m.body[end+1:]
	}
	return l.share(m)
}

// maxShared bounds the table of macros, which would otherwise keep those that nothing else does.
const maxShared = 1 << 16

// share returns one copy for all macros that are spelt alike. That saves memory, and lets an outline
// made under one file's definition serve under another's.
func (s *Scanner) share(m macro) *macro {
	key := uint64(m.name)
	for _, run := range [][]token{m.params, {none}, m.body} {
		for _, t := range run {
			key = (key*1099511628211 + 1) ^ uint64(t)
		}
	}
	if old := s.macros[key]; old != nil && old.name == m.name && old.takesArgs == m.takesArgs && old.variadic == m.variadic &&
		slices.Equal(old.params, m.params) && slices.Equal(old.body, m.body) {
		return old
	}
	shared := &macro{name: m.name, takesArgs: m.takesArgs, variadic: m.variadic, params: slices.Clone(m.params), body: slices.Clone(m.body)}
	if len(s.macros) == maxShared {
		clear(s.macros)
	}
	s.macros[key] = shared
	return shared
}
