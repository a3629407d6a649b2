package scan

import (
	"path"
	"slices"
	"strings"

	"rules_offload/internal/csource"
)

// maxLiteral is the length of the longest string literal that can matter: one that names a file.
const maxLiteral = 256

type lexer struct {
	*Scanner
	file *File
	text csource.Text
	pos  int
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
	l := lexer{Scanner: s, file: &File{Path: path}, text: csource.Read(data)}
	s.code = s.code[:0]
	l.file.directives = make([]directive, 0, min(strings.Count(l.text.Code, "\n#")+1, len(l.text.Code)/8))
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

func (l *lexer) run() {
	lineStart := true
	for l.skipBlanks(); l.pos < len(l.text.Code); l.skipBlanks() {
		switch {
		case l.text.Code[l.pos] == '\n':
			l.pos++
			lineStart = true
		case lineStart && l.text.Hash(l.pos) > 0:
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
	l.lines += strings.Count(l.text.Code[l.counted:l.pos], "\n")
	l.counted = l.pos
	return 1 + l.lines + l.text.SplicesBefore(l.pos)
}

// fail records the first fault and ends the lexing.
func (l *lexer) fail(line int, reason string) {
	if l.err == nil {
		l.err = &Error{Path: l.file.Path, Line: line, Reason: reason}
	}
	l.pos = len(l.text.Code)
}

// skipBlanks passes spaces and comments, and stops at the end of a line.
func (l *lexer) skipBlanks() {
	var closed bool
	if l.pos, closed = l.text.SkipBlanks(l.pos); !closed {
		l.fail(l.line(), "this comment never ends")
	}
}

// restOfLine returns the tokens up to the end of the line. The next call overwrites them.
func (l *lexer) restOfLine() []token {
	l.words = l.words[:0]
	for l.skipBlanks(); l.pos < len(l.text.Code) && l.text.Code[l.pos] != '\n'; l.skipBlanks() {
		l.words = append(l.words, l.token())
	}
	return l.words
}

// operators lists the punctuators of several characters that matter, longest first. ">>" is left out
// because it mostly closes two templates.
var operators = []string{"<<<", "...", "::", "->", "##", "<<", "<=", ">=", "==", "!=", "&&", "||"}

func (l *lexer) token() token {
	rest := l.text.Code[l.pos:]
	kind, end := l.text.Token(l.pos)
	text := rest[:end-l.pos]
	switch kind {
	case csource.Punctuation:
		for _, op := range operators {
			if op[0] == rest[0] && strings.HasPrefix(rest, op) {
				text = op
				break
			}
		}
	case csource.OpenRawString:
		l.fail(l.line(), "this raw string never ends")
		return anyString
	}
	l.pos += len(text)
	switch kind {
	case csource.Quoted:
		return l.quoted(text)
	case csource.OpenQuote, csource.RawString:
		return anyString
	case csource.Number:
		// Code keeps only the short numbers, which macros paste into names: tables hold millions of others.
		if !l.inDirective && len(text) > 4 {
			return zero
		}
	}
	return l.names.intern(text)
}

// quoted returns the token of a string or a character, which keeps its text only where that can matter.
func (l *lexer) quoted(text string) token {
	quote := text[0]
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
