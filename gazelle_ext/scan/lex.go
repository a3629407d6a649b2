package scan

import (
	"path"
	"slices"
	"strings"
)

// maxLiteral is the length of the longest string literal that can matter: one that names a file.
const maxLiteral = 256

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

type lexer struct {
	*Scanner
	file *File
	text string
	pos  int
	// splices holds the offsets in text at which a continued line was joined.
	splices []int
	// counted is the offset up to which line has counted.
	counted, lines int
	inDirective    bool
	nesting
	conditionals []openConditional
	err          error
}

// nesting follows the braces of code whose macros are not expanded.
type nesting struct {
	// braces is how many are open, and body how many were when the function's body opened, or 0 outside one.
	braces, body int
	// afterParameters is set when a "{" would open a function's body.
	afterParameters bool
}

func (n *nesting) advance(t token) {
	switch t {
	case lBrace:
		if n.braces++; n.body == 0 && n.afterParameters {
			n.body = n.braces
		}
	case rBrace:
		if n.braces--; n.braces < n.body {
			n.body = 0
		}
	}
	n.afterParameters = t == rParen || n.afterParameters && (t == kwConst || t == kwNoexcept || t == kwOverride)
}

// Lex reads one file. It fails with an [*Error] on binary data, on a comment, raw string or
// conditional that never ends, and past a limit.
func (s *Scanner) Lex(path string, data []byte) (*File, error) {
	if len(data) > MaxFileSize {
		return nil, TooLarge(path)
	}
	if slices.Contains(data, 0) {
		return nil, &Error{Path: path, Reason: "holds NUL bytes, so it is binary or UTF-16"}
	}
	l := lexer{Scanner: s, file: &File{Path: path}}
	text := strings.TrimPrefix(string(data), "\ufeff")
	if strings.Contains(text, "\r") {
		text = newlines.Replace(text)
	}
	l.text, l.splices = joinLines(text)
	s.code = s.code[:0]
	l.file.directives = make([]directive, 0, min(strings.Count(l.text, "\n#")+1, len(l.text)/8))
	l.run()
	if l.err != nil {
		return nil, l.err
	}
	// The copies have no spare capacity.
	l.file.code, l.file.Includes = slices.Clone(s.code), slices.Clone(l.file.Includes)
	if d := l.file.directives; cap(d) > len(d)+len(d)/8 {
		l.file.directives = slices.Clone(d)
	}
	l.file.findGuard()
	return l.file, nil
}

// joinLines removes each backslash that ends a line, with the blanks that compilers allow after it.
func joinLines(text string) (joined string, splices []int) {
	var out strings.Builder
	copied := 0
	for i := 0; ; {
		n := strings.IndexByte(text[i:], '\\')
		if n < 0 {
			break
		}
		backslash := i + n
		i = len(text) - len(strings.TrimLeft(text[backslash+1:], " \t"))
		if i < len(text) && text[i] == '\n' {
			out.WriteString(text[copied:backslash])
			splices = append(splices, out.Len())
			copied = i + 1
		}
	}
	if copied == 0 {
		return text, nil
	}
	out.WriteString(text[copied:])
	return out.String(), splices
}

func (l *lexer) run() {
	lineStart := true
	for l.skipBlanks(); l.pos < len(l.text); l.skipBlanks() {
		switch c := l.text[l.pos]; {
		case c == '\n':
			l.pos++
			lineStart = true
		case c == '#' && lineStart:
			l.directive()
		default:
			lineStart = false
			t := l.token()
			l.advance(t)
			l.code = l.code.with(t)
		}
	}
	if len(l.conditionals) > 0 {
		l.fail(l.conditionals[len(l.conditionals)-1].line, "this conditional has no #endif")
	}
}

// line returns the number of the line at pos in the file as it was written.
func (l *lexer) line() int {
	l.lines += strings.Count(l.text[l.counted:l.pos], "\n")
	l.counted = l.pos
	joined, _ := slices.BinarySearch(l.splices, l.pos+1)
	return 1 + l.lines + joined
}

// fail records the first fault and ends the lexing.
func (l *lexer) fail(line int, reason string) {
	if l.err == nil {
		l.err = &Error{Path: l.file.Path, Line: line, Reason: reason}
	}
	l.pos = len(l.text)
}

// skipBlanks passes spaces and comments, and stops at the end of a line.
func (l *lexer) skipBlanks() {
	for l.pos < len(l.text) {
		switch rest := l.text[l.pos:]; {
		case rest[0] <= ' ' && rest[0] != '\n':
			l.pos++
		case rest[0] != '/':
			return
		case strings.HasPrefix(rest, "//"):
			line, _, _ := strings.Cut(rest, "\n")
			l.pos += len(line)
		case strings.HasPrefix(rest, "/*"):
			comment, _, ended := strings.Cut(rest[2:], "*/")
			if !ended {
				l.fail(l.line(), "this comment never ends")
				return
			}
			l.pos += len(comment) + 4
		default:
			return
		}
	}
}

// restOfLine returns the tokens up to the end of the line. The next call overwrites them.
func (l *lexer) restOfLine() []token {
	l.words = l.words[:0]
	for l.skipBlanks(); l.pos < len(l.text) && l.text[l.pos] != '\n'; l.skipBlanks() {
		l.words = append(l.words, l.token())
	}
	return l.words
}

// operators lists the punctuators of several characters that matter, longest first. ">>" is left out
// because it mostly closes two templates.
var operators = []string{"<<<", "...", "::", "->", "##", "<<", "<=", ">=", "==", "!=", "&&", "||"}

func (l *lexer) token() token {
	rest := l.text[l.pos:]
	switch c := rest[0]; {
	case isDigit(c):
		return l.number()
	case isWordByte(c):
		return l.word()
	case c == '"' || c == '\'':
		return l.quoted()
	}
	text := rest[:1]
	for _, op := range operators {
		if op[0] == rest[0] && strings.HasPrefix(rest, op) {
			text = op
			break
		}
	}
	l.pos += len(text)
	return l.names.intern(text)
}

// peek returns the byte that lies ahead by n, or 0 past the end.
func (l *lexer) peek(n int) byte {
	if l.pos+n >= len(l.text) {
		return 0
	}
	return l.text[l.pos+n]
}

func (l *lexer) word() token {
	start := l.pos
	for isWordByte(l.peek(0)) {
		l.pos++
	}
	word := l.text[start:l.pos]
	if l.peek(0) == '"' && slices.Contains([]string{"R", "LR", "uR", "UR", "u8R"}, word) {
		return l.rawString()
	}
	return l.names.intern(word)
}

func (l *lexer) number() token {
	start := l.pos
	for isWordByte(l.peek(0)) || l.peek(0) == '.' || l.peek(0) == '\'' && isWordByte(l.peek(1)) {
		l.pos++
	}
	// Code keeps only the short numbers, which macros paste into names: tables hold millions of others.
	if !l.inDirective && l.pos-start > 4 {
		return zero
	}
	return l.names.intern(l.text[start:l.pos])
}

// quoted reads a string or a character. An open quote ends with its line, as the prose in an
// #error or under #if 0 requires.
func (l *lexer) quoted() token {
	start, quote := l.pos, l.peek(0)
	for l.pos++; l.peek(0) != quote; l.pos++ {
		if l.peek(0) == '\\' && l.peek(1) != '\n' && l.peek(1) != 0 {
			l.pos++
		} else if l.peek(0) == '\n' || l.peek(0) == 0 {
			return anyString
		}
	}
	l.pos++
	text := l.text[start:l.pos]
	if quote == '"' && isOpenMPString(text) && strings.Contains(text, "target") {
		return l.names.intern(text[:min(len(text), maxLiteral)])
	}
	if len(text) > maxLiteral {
		return anyString
	}
	if content := text[1 : len(text)-1]; quote == '"' && looksLikeFileName(content) {
		l.file.FileNames = append(l.file.FileNames, strings.Clone(content))
	}
	if l.inDirective || text == `"C"` {
		return l.names.intern(text)
	}
	return anyString
}

func looksLikeFileName(text string) bool {
	suffix := strings.TrimPrefix(path.Ext(text), ".")
	return suffix != "" && !strings.ContainsFunc(suffix, func(r rune) bool { return r < 'a' || r > 'z' })
}

func (l *lexer) rawString() token {
	const maxDelimiter = 16
	rest := l.text[l.pos+1:]
	open := strings.IndexAny(rest[:min(len(rest), maxDelimiter+1)], "( )\\\n")
	if open < 0 || rest[open] != '(' {
		return l.quoted()
	}
	end := ")" + rest[:open] + `"`
	content, _, ended := strings.Cut(rest, end)
	if !ended {
		l.fail(l.line(), "this raw string never ends")
		return anyString
	}
	l.pos += 1 + len(content) + len(end)
	return anyString
}
