package scan

import (
	"slices"
	"strings"
)

type directiveKind uint8

const (
	dirIf directiveKind = iota
	dirElif
	dirEndif
	dirDefine
	dirUndef
	dirInclude
)

// directive is a preprocessor line. Every conditional is stored as an #if or an #elif.
type directive struct {
	kind directiveKind
	// inBraces is set for an include in the middle of a declaration or a function.
	inBraces bool
	// offset is the number of the file's tokens that come before it.
	offset int
	line   int
	// next is the index of the #elif or #endif that ends this branch.
	next int
	// operand is a condition, the name in an #undef, or the macros that spell an include's path.
	operand []token
	macro   *macro
	// includes holds the one include of a plain line, or each that a computed line has named so far.
	includes []*Include
}

// openConditional is an #if whose #endif is still to come.
type openConditional struct{ line, lastBranch int }

// directive reads the line that starts with the "#" at pos.
func (l *lexer) directive() {
	l.inDirective = true
	defer func() { l.inDirective = false }()
	d := directive{offset: len(l.file.tokens), line: l.line()}
	l.pos++
	verb := l.names.text(l.optionalWord())
	switch verb {
	case "if", "ifdef", "ifndef":
		d.kind, d.operand = dirIf, l.condition(verb)
	case "elif", "elifdef", "elifndef", "else":
		d.kind, d.operand = dirElif, l.condition(verb)
	case "endif":
		d.kind = dirEndif
		l.restOfLine()
	case "define":
		d.kind, d.macro = dirDefine, l.definition()
	case "undef":
		d.kind, d.operand = dirUndef, l.restOfLine()
	case "include", "include_next":
		d.kind, d.inBraces = dirInclude, l.braces > 0
		l.include(&d)
	default:
		if rest := l.restOfLine(); verb == "pragma" && l.names.text(at(rest, 0)) == "once" {
			l.file.once = true
		} else if verb == "pragma" && at(rest, 0) == idOmp {
			l.file.tokens = append(append(append(l.file.tokens, ompLine), rest[1:]...), ompLineEnd)
		}
		return
	}
	if d.kind <= dirEndif {
		l.linkBranch(verb, &d)
	}
	l.file.directives = append(l.file.directives, d)
}

func (l *lexer) optionalWord() token {
	if l.skipBlanks(); !isWordByte(l.peek(0)) {
		return none
	}
	return l.word()
}

func (l *lexer) condition(verb string) []token {
	rest := l.restOfLine()
	switch {
	case verb == "else":
		return []token{kwTrue}
	case strings.HasSuffix(verb, "ndef"):
		return []token{l.names.intern("!"), idDefined, at(rest, 0)}
	case strings.HasSuffix(verb, "def"):
		return []token{idDefined, at(rest, 0)}
	}
	return rest
}

// linkBranch points the previous branch of d's conditional at d, which is about to be appended.
func (l *lexer) linkBranch(verb string, d *directive) {
	index, depth := len(l.file.directives), len(l.conditionals)
	switch {
	case d.kind == dirIf && depth == MaxNesting:
		l.fail(d.line, tooDeep("conditionals"))
	case d.kind == dirIf:
		l.conditionals = append(l.conditionals, openConditional{d.line, index})
	case depth == 0:
		l.fail(d.line, "this #"+verb+" has no #if")
	default:
		open := &l.conditionals[depth-1]
		l.file.directives[open.lastBranch].next = index
		open.lastBranch = index
		if d.kind == dirEndif {
			l.conditionals = l.conditionals[:depth-1]
		}
	}
}

func (l *lexer) include(d *directive) {
	l.skipBlanks()
	line, _, _ := strings.Cut(l.text[l.pos:], "\n")
	inc := parseHeaderName(line)
	if inc == nil {
		d.operand = l.restOfLine()
		return
	}
	l.pos += len(inc.Path) + 2
	l.restOfLine()
	inc.From, inc.Line = l.file, d.line
	d.includes = []*Include{inc}
	l.file.Includes = append(l.file.Includes, inc)
}

// parseHeaderName reads the "path" or <path> that text starts with, or returns nil.
func parseHeaderName(text string) *Include {
	for _, quotes := range []string{`""`, "<>"} {
		if rest, ok := strings.CutPrefix(text, quotes[:1]); ok {
			if path, _, ok := strings.Cut(rest, quotes[1:]); ok && path != "" {
				return &Include{Path: strings.Clone(path), Angled: quotes == "<>"}
			}
		}
	}
	return nil
}

// definition reads what follows #define.
func (l *lexer) definition() *macro {
	m := &macro{name: l.optionalWord()}
	m.takesArgs = l.peek(0) == '('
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
	if n := &l.names.all[m.name]; !n.isMacro {
		n.isMacro = true
		l.epoch++
	}
	return m
}

// findGuard recognizes an include guard, and marks the includes that are under any other conditional.
func (f *File) findGuard() {
	body := f.directives
	if n := len(body); n >= 3 && body[0].kind == dirIf && body[0].next == n-1 && body[1].kind == dirDefine &&
		body[0].offset == 0 && body[n-1].offset == len(f.tokens) {
		test := slices.DeleteFunc(slices.Clone(body[0].operand), func(t token) bool { return t == lParen || t == rParen })
		if len(test) == 3 && test[1] == idDefined && test[2] == body[1].macro.name {
			f.guard, body = test[2], body[1:n-1]
		}
	}
	depth := 0
	for _, d := range body {
		switch {
		case d.kind == dirIf:
			depth++
		case d.kind == dirEndif:
			depth--
		case d.includes != nil:
			d.includes[0].Conditional = depth > 0
		}
	}
}
