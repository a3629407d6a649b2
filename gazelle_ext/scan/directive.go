package scan

import (
	"slices"
	"strings"

	"rules_offload/internal/csource"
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
	// inBraces is set in the middle of a declaration, a namespace or a function, and inBody in the last.
	inBraces, inBody bool
	// fails is set for a branch with an #error, which no build takes. onlyNumbers is set for one that
	// does nothing but define macros as numbers, as in the long chains that name a GPU.
	fails, onlyNumbers bool
	// offset is where it lies in the file's code.
	offset int32
	line   int32
	// next is the index of the #elif or #endif that ends this branch, or of the include in File.Includes.
	next int32
	// visit is a branch's place among those of a tour, and is valid when that place holds it.
	visit int32
	// macro is the macro defined. Or else its body is a condition, the name in an #undef, or the macros
	// that spell an include's path. It is nil for an include that spells out its own.
	macro *macro
}

// subject returns the name that a #define or an #undef binds, and none for any other directive.
func (d *directive) subject() token {
	switch d.kind {
	case dirDefine:
		return d.macro.name
	case dirUndef:
		return at(d.macro.body, 0)
	}
	return none
}

// openConditional is an #if whose #endif is still to come.
type openConditional struct {
	line, lastBranch int
	nesting          nesting
}

// directive reads the line that starts with the "#" at pos.
func (l *lexer) directive() {
	l.inDirective = true
	defer func() { l.inDirective = false }()
	d := directive{offset: int32(len(l.code)), line: int32(l.line()), inBraces: l.braces > 0, inBody: l.body > 0}
	l.pos += l.text.Hash(l.pos)
	verb := l.names.text(l.optionalWord())
	switch verb {
	case "if", "ifdef", "ifndef":
		d.kind, d.macro = dirIf, l.operand(l.condition(verb))
	case "elif", "elifdef", "elifndef", "else":
		d.kind, d.macro = dirElif, l.operand(l.condition(verb))
	case "endif":
		d.kind = dirEndif
		l.restOfLine()
	case "define":
		d.kind, d.macro = dirDefine, l.definition()
	case "undef":
		d.kind, d.macro = dirUndef, l.operand(l.restOfLine())
	case "include", "include_next":
		d.kind = dirInclude
		l.include(&d)
	default:
		if rest := l.restOfLine(); verb == "pragma" && l.names.text(at(rest, 0)) == "once" {
			l.file.once = true
		} else if verb == "pragma" && at(rest, 0) == idOmp {
			l.code = l.code.with(ompLine).with(rest[1:]...).with(ompLineEnd)
		} else if n := len(l.conditionals); verb == "error" && n > 0 {
			l.file.directives[l.conditionals[n-1].lastBranch].fails = true
		} else if verb == "error" {
			l.file.fails = true
		}
		return
	}
	if d.kind <= dirEndif {
		l.linkBranch(verb, &d)
	}
	// A #define or an #undef that the next line overrides has no effect, unless it is an include guard's.
	if n := len(l.file.directives); n > 2 && d.subject() != none {
		if last := &l.file.directives[n-1]; last.subject() == d.subject() && last.offset == d.offset {
			*last = d
			return
		}
	}
	l.file.directives = append(l.file.directives, d)
}

func (l *lexer) operand(tokens []token) *macro { return l.share(macro{body: tokens}) }

func (l *lexer) optionalWord() token {
	if l.skipBlanks(); !csource.IsWordByte(l.text.At(l.pos)) {
		return none
	}
	return l.token()
}

func (l *lexer) condition(verb string) []token {
	rest := l.restOfLine()
	switch {
	case verb == "else":
		return []token{kwTrue}
	case strings.HasSuffix(verb, "ndef"):
		return []token{logicalNot, idDefined, at(rest, 0)}
	case strings.HasSuffix(verb, "def"):
		return []token{idDefined, at(rest, 0)}
	}
	return rest
}

// linkBranch points the previous branch of d's conditional at d, which is about to be appended.
func (l *lexer) linkBranch(verb string, d *directive) {
	line := int(d.line)
	index, depth := len(l.file.directives), len(l.conditionals)
	switch {
	case d.kind == dirIf && depth == MaxNesting:
		l.fail(line, tooDeep("conditionals"))
	case d.kind == dirIf:
		l.conditionals = append(l.conditionals, openConditional{line, index, l.nesting})
	case depth == 0:
		l.fail(line, "this #"+verb+" has no #if")
	default:
		open := &l.conditionals[depth-1]
		branch := &l.file.directives[open.lastBranch]
		branch.next = int32(index)
		branch.onlyNumbers = branch.offset == d.offset && !slices.ContainsFunc(l.file.directives[open.lastBranch+1:], func(inner directive) bool {
			return inner.kind != dirDefine || len(inner.macro.body) != 1 || !l.names.is(inner.macro.body[0], literal)
		})
		// Branches are alternatives, so each starts in the braces that the first did.
		if d.kind == dirElif {
			l.nesting = open.nesting
			d.inBraces, d.inBody = l.braces > 0, l.body > 0
		}
		open.lastBranch = index
		if d.kind == dirEndif {
			l.conditionals = l.conditionals[:depth-1]
		}
	}
}

func (l *lexer) include(d *directive) {
	l.skipBlanks()
	inc, length := parseInclude(l.text.Code[l.pos:])
	if inc == nil {
		d.macro = l.operand(l.restOfLine())
		return
	}
	l.pos += length
	l.restOfLine()
	inc.From, inc.Line = l.file, int(d.line)
	d.next = int32(len(l.file.Includes))
	l.file.Includes = append(l.file.Includes, inc)
}

// parseInclude reads the "path" or <path> that text starts with, or returns nil.
func parseInclude(text string) (_ *Include, length int) {
	header, length := csource.ParseHeader(text)
	if length == 0 {
		return nil, 0
	}
	return &Include{Path: strings.Clone(header.Path), Angled: header.Angled}, length
}

// suppliesDefault reports whether directive i and the next are "#ifndef X" and "#define X".
func (f *File) suppliesDefault(i int) bool {
	d, next := &f.directives[i], &f.directives[i+1]
	if d.kind != dirIf || next.kind != dirDefine {
		return false
	}
	name := next.macro.name
	return slices.Equal(d.macro.body, []token{logicalNot, idDefined, name}) ||
		slices.Equal(d.macro.body, []token{logicalNot, idDefined, lParen, name, rParen})
}

// findGuard recognizes an include guard, and marks the includes that are under any other conditional.
func (f *File) findGuard() {
	body := f.directives
	if n := len(body); n >= 3 && f.suppliesDefault(0) && int(body[0].next) == n-1 && body[0].offset == 0 && int(body[n-1].offset) == len(f.code) {
		f.guard, body = body[1].macro.name, body[1:n-1]
	}
	depth := 0
	for _, d := range body {
		switch {
		case d.kind == dirIf:
			depth++
		case d.kind == dirEndif:
			depth--
		case d.kind == dirInclude && d.macro == nil:
			f.Includes[d.next].Conditional = depth > 0
		}
	}
}
