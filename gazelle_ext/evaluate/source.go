package evaluate

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// source is a file that is ready to run.
type source struct {
	program *starlark.Program
	// predeclared holds the names that the file uses and does not bind.
	predeclared starlark.StringDict
	// loaded lists the names that it loads, by module.
	loaded map[string][]string
	// assigned lists the names that its top level assigns to, in order.
	assigned []string
}

// The dialect is wider than Bazel's, which has accepted the file already or will refuse it itself.
var dialect = syntax.FileOptions{Set: true, TopLevelControl: true, GlobalReassign: true}

func compile(name string, text []byte, isBuildFile bool) (*source, error) {
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s:1: the file is over %d MiB", name, maxFileSize>>20)
	}
	if line := tooDeepAt(text); line > 0 {
		return nil, fmt.Errorf("%s:%d: %w", name, line, errTooDeep)
	}
	if at := bytes.IndexByte(text, 0); at >= 0 { // The parser would take it for the end.
		return nil, fmt.Errorf("%s:%d: the file holds a NUL byte", name, lineAt(text, at))
	}
	text = bytes.TrimPrefix(text, []byte("\xef\xbb\xbf"))
	r := rewriter{hasRawBytes: !utf8.Valid(text)}
	if r.hasRawBytes {
		text = hideRawBytes(text)
	}
	file, err := dialect.Parse(name, text, 0)
	if err != nil {
		return nil, err
	}
	if r.statements(file.Stmts); r.tooDeep {
		return nil, fmt.Errorf("%s:%d: %w", name, r.line, errTooDeep)
	}
	if !isBuildFile {
		guardDefinitions(file)
	}

	s := &source{predeclared: starlark.StringDict{}, loaded: map[string][]string{}}
	for _, statement := range file.Stmts {
		switch statement := statement.(type) {
		case *syntax.LoadStmt:
			for _, from := range statement.From {
				s.loaded[statement.ModuleName()] = append(s.loaded[statement.ModuleName()], from.Name)
			}
		case *syntax.AssignStmt:
			if target, ok := statement.LHS.(*syntax.Ident); ok {
				s.assigned = append(s.assigned, target.Name)
			}
		}
	}
	s.program, err = starlark.FileProgram(file, func(name string) bool {
		value := global(name, isBuildFile)
		if value != nil {
			s.predeclared[name] = value
		}
		return value != nil
	})
	return s, err
}

// tooDeepAt returns the line from which the parser might recurse too deeply, or 0. It has no limit of
// its own, and a stack overflow cannot be recovered from.
func tooDeepAt(text []byte) int {
	depth, prefixes := 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '#':
			for i < len(text) && text[i] != '\n' && text[i] != '\r' {
				i++
			}
		case '"', '\'':
			i = endOfString(text, i) - 1
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case '-', '+', '~':
			if next := bytes.TrimLeft(text[i+1:], " \t\r\n\\"); len(next) > 0 && strings.IndexByte("-+~#", next[0]) >= 0 {
				prefixes++
			}
		case 'n', 'l', 'e':
			if rest := text[i:]; bytes.HasPrefix(rest, []byte("not")) || bytes.HasPrefix(rest, []byte("lambda")) || bytes.HasPrefix(rest, []byte("else")) {
				prefixes++
			}
		}
		if depth > maxDepth || prefixes > maxPrefixes {
			return lineAt(text, i)
		}
	}
	return 0
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

// endOfString returns the offset after the string literal whose first quote is at start.
func endOfString(text []byte, start int) int {
	quote := text[start : start+1]
	if start+2 < len(text) && text[start+1] == quote[0] && text[start+2] == quote[0] {
		quote = text[start : start+3]
	}
	for i := start + len(quote); i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if text[i] == quote[0] && bytes.HasPrefix(text[i:], quote) {
			return i + len(quote)
		}
	}
	return len(text)
}

// Bazel's strings are bytes, while the parser turns what is not UTF-8 into U+FFFD. Such bytes pass
// through it as characters of a private-use plane, from rawByteBase on.
const rawByteBase = 0x10FE00

func hideRawBytes(text []byte) []byte {
	hidden := make([]byte, 0, len(text))
	for len(text) > 0 {
		r, width := utf8.DecodeRune(text)
		if r == utf8.RuneError && width == 1 {
			r = rawByteBase + rune(text[0])
		}
		hidden, text = utf8.AppendRune(hidden, r), text[width:]
	}
	return hidden
}

func restoreRawBytes(text string) string {
	var restored strings.Builder
	for _, r := range text {
		if r&^0xFF == rawByteBase {
			restored.WriteByte(byte(r))
		} else {
			restored.WriteRune(r)
		}
	}
	return restored.String()
}
