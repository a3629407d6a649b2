// Package configure fills in templates as CMake's configure_file does, and finds the values with which
// a template was filled in. It also takes Meson's #mesondefine.
package configure

import (
	"regexp"
	"slices"
	"strings"
)

type partKind uint8

const (
	literal partKind = iota
	// variable is @NAME@ or ${NAME}.
	variable
	// The others are whole lines: #cmakedefine, #cmakedefine01 and #mesondefine.
	define
	define01
	mesonDefine
)

// part is a piece of a template. A line's text and rest hold what it comes to when its variable is true.
type part struct {
	kind       partKind
	text, name string
	rest       []part
}

// Template is a parsed template.
type Template struct{ parts []part }

var (
	definePattern   = regexp.MustCompile(`#([ \t]*)(cmakedefine01|cmakedefine|mesondefine)[ \t]+(\w+)`)
	variablePattern = regexp.MustCompile(`@([\w/.+-]+)@|\$\{([\w/.+-]+)\}`)
	defineKinds     = map[string]partKind{"cmakedefine": define, "cmakedefine01": define01, "mesondefine": mesonDefine}
)

// normalize gives a text the line ends that CMake writes, and takes off its byte order mark.
func normalize(text string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

// Parse reads a template. Any text is one.
func Parse(text string) *Template {
	t := &Template{}
	var plain strings.Builder
	for line := range strings.Lines(normalize(text)) {
		at := definePattern.FindStringSubmatchIndex(line)
		if at == nil {
			plain.WriteString(line)
			continue
		}
		line = strings.TrimSuffix(line, "\n")
		t.parts = append(append(t.parts, parseText(plain.String())...), part{
			kind: defineKinds[line[at[4]:at[5]]], name: line[at[6]:at[7]], text: line[:at[4]] + "define" + line[at[5]:at[7]], rest: parseText(line[at[7]:]),
		})
		plain.Reset()
		plain.WriteString("\n")
	}
	t.parts = append(t.parts, parseText(plain.String())...)
	return t
}

func parseText(text string) (parts []part) {
	done := 0
	for _, at := range variablePattern.FindAllStringIndex(text, -1) {
		parts = append(parts, part{text: text[done:at[0]]}, part{kind: variable, name: strings.Trim(text[at[0]:at[1]], "@${}")})
		done = at[1]
	}
	return slices.DeleteFunc(append(parts, part{text: text[done:]}), func(p part) bool { return p.kind == literal && p.text == "" })
}

// isTrue reports whether CMake takes a value to be true.
func isTrue(value string) bool {
	return !slices.Contains([]string{"", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"}, strings.ToUpper(value)) && !strings.HasSuffix(value, "-NOTFOUND")
}

// Fill returns the text with some values. A variable that has none is empty, and so false.
func (t *Template) Fill(values map[string]string) string { return fill(t.parts, values) }

func fill(parts []part, values map[string]string) string {
	var out strings.Builder
	for _, p := range parts {
		switch value := values[p.name]; {
		case p.kind == literal:
			out.WriteString(p.text)
		case p.kind == variable:
			out.WriteString(value)
		case p.kind == define01 && isTrue(value):
			out.WriteString(p.text + fill(p.rest, values) + " 1")
		case p.kind == define01:
			out.WriteString(p.text + fill(p.rest, values) + " 0")
		case p.kind == define && isTrue(value):
			out.WriteString(p.text + fill(p.rest, values))
		case p.kind == define || value == "":
			out.WriteString(undefined(p.name))
		default:
			out.WriteString(mesonLine(p.name, value))
		}
	}
	return out.String()
}

func undefined(name string) string { return "/* #undef " + name + " */" }

func mesonLine(name, value string) string {
	switch value {
	case "true":
		return "#define " + name
	case "false":
		return "#undef " + name
	}
	return "#define " + name + " " + value
}

// Fixed returns the number of bytes that every filling has.
func (t *Template) Fixed() (size int) {
	for _, p := range t.parts {
		size += len(p.text)
	}
	return size
}
