package opencl

import (
	"bytes"
	"regexp"
	"strings"
)

// A line is what the preprocessor takes as one: splices and comments may spread it over several lines of the file.
type line struct {
	text      []byte // as written, with its newline
	next      int    // the number of the line after it
	code      bool   // whether it holds more than comments and spaces
	directive string // the word after #, if there is one
	operand   string // the rest of a directive, without comments
}

var (
	splice         = regexp.MustCompile(`^\\[ \t]*\n`)
	directiveShape = regexp.MustCompile(`^(?:#|%:)\s*(\w+)\s*(.*)$`)
	rawStringStart = regexp.MustCompile(`^R"([^\s()\\]{0,16})\(`)
	guardShape     = regexp.MustCompile(`^(?:ifndef (\w+)|if !\s*defined\s*\(?\s*(\w+)\s*\)?)$`)
)

// splitLines reads a file as people save it: with any kind of line end, and perhaps a byte order mark.
func splitLines(text []byte) []line {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	var lines []line
	for number := 1; len(text) > 0; {
		size, code := firstLine(text)
		l := line{text: text[:size:size], code: code != ""}
		if text = text[size:]; len(text) == 0 {
			// The blank line keeps a last backslash from joining this file to the next.
			l.text = append(l.text, "\n\n"...)
		}
		number += bytes.Count(l.text, []byte("\n"))
		l.next = number
		if m := directiveShape.FindStringSubmatch(code); m != nil {
			l.directive, l.operand = m[1], m[2]
		}
		lines = append(lines, l)
	}
	return lines
}

// firstLine returns the length of the first line, and its text less comments and splices.
func firstLine(text []byte) (size int, code string) {
	var kept []byte
	var quote, previous byte
	var inLineComment, inBlockComment bool
	for ; size < len(text); size++ {
		c := text[size]
		if c == '\\' {
			if found := splice.Find(text[size:]); found != nil {
				size += len(found) - 1
				continue
			}
		}
		switch {
		case inBlockComment:
			if previous == '*' && c == '/' {
				inBlockComment, c = false, 0
			}
		case c == '\n':
			return size + 1, strings.TrimSpace(string(kept))
		case inLineComment:
		case quote != 0:
			if kept = append(kept, c); previous == '\\' {
				c = 0
			} else if c == quote {
				quote = 0
			}
		case previous == '/' && (c == '/' || c == '*'):
			kept[len(kept)-1], inLineComment, inBlockComment, c = ' ', c == '/', c == '*', 0
		default:
			if kept = append(kept, c); c == '"' || c == '\'' {
				quote = c
			} else if c == 'R' {
				size += max(rawStringLength(text[size:])-1, 0)
			}
		}
		previous = c
	}
	return size, strings.TrimSpace(string(kept))
}

// rawStringLength returns the length of the C++ raw string that text starts with, or 0.
func rawStringLength(text []byte) int {
	m := rawStringStart.FindSubmatch(text)
	if m == nil {
		return 0
	}
	end := ")" + string(m[1]) + `"`
	if i := bytes.Index(text, []byte(end)); i >= 0 {
		return i + len(end)
	}
	return 0
}

func (l line) opens() bool {
	return l.directive == "if" || l.directive == "ifdef" || l.directive == "ifndef"
}

func (l line) branches() bool { return l.directive == "else" || strings.HasPrefix(l.directive, "elif") }

func (l line) pragmaOnce() bool { return l.directive == "pragma" && l.operand == "once" }

// guardOf returns the macro of an include guard that encloses the whole file, or "".
func guardOf(lines []line) string {
	var code []line
	for _, l := range lines {
		if l.code && !l.pragmaOnce() {
			code = append(code, l)
		}
	}
	if len(code) < 3 {
		return ""
	}
	m := guardShape.FindStringSubmatch(code[0].directive + " " + code[0].operand)
	if m == nil || code[1].directive != "define" || macroName(code[1].operand) != m[1]+m[2] {
		return ""
	}
	depth := 0
	for i, l := range code {
		switch {
		case l.opens():
			depth++
		case l.directive == "endif":
			depth--
		}
		if (depth == 0) != (i == len(code)-1) || depth == 1 && l.branches() {
			return ""
		}
	}
	return m[1] + m[2]
}

// macroName returns the identifier that a definition starts with.
func macroName(definition string) string {
	if end := strings.IndexAny(definition, " \t(="); end >= 0 {
		return definition[:end]
	}
	return definition
}
