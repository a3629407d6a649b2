package opencl

import (
	"regexp"
	"strings"

	"rules_offload/internal/csource"
)

// A line is what the preprocessor takes as one, with what it takes to copy it.
type line struct {
	csource.Line
	text string // as written, with its newline
	next int    // the number of the line after it
}

var guardShape = regexp.MustCompile(`^(?:ifndef (\w+)|if !\s*defined\s*\(?\s*(\w+)\s*\)?)$`)

func splitLines(data []byte) (lines []line) {
	text, number := csource.Read(data), 1
	for l := range text.Lines() {
		written := text.Written(l.Start, l.End)
		if l.End == len(text.Code) {
			// The blank line keeps a last backslash from joining this file to the next.
			written += "\n\n"
		}
		number += strings.Count(written, "\n")
		lines = append(lines, line{l, written, number})
	}
	return lines
}

func (l line) opens() bool {
	return l.Directive == "if" || l.Directive == "ifdef" || l.Directive == "ifndef"
}

func (l line) branches() bool { return l.Directive == "else" || strings.HasPrefix(l.Directive, "elif") }

func (l line) pragmaOnce() bool { return l.Directive == "pragma" && l.Operand == "once" }

// guardOf returns the macro of an include guard that encloses the whole file, or "".
func guardOf(lines []line) string {
	var code []line
	for _, l := range lines {
		if l.HasTokens && !l.pragmaOnce() {
			code = append(code, l)
		}
	}
	if len(code) < 3 {
		return ""
	}
	m := guardShape.FindStringSubmatch(code[0].Directive + " " + code[0].Operand)
	if m == nil || code[1].Directive != "define" || macroName(code[1].Operand) != m[1]+m[2] {
		return ""
	}
	depth := 0
	for i, l := range code {
		switch {
		case l.opens():
			depth++
		case l.Directive == "endif":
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
