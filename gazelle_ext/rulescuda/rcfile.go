package rulescuda

import (
	"regexp"
	"slices"
	"strings"
)

// rcLine is a line of a .bazelrc file, with those that continue it.
type rcLine struct {
	first, last int
	// command is its first word, such as build:cuda, and comment what follows its options.
	command, comment string
	options          []rcOption
}

// rcOption is an option with its value. text is how the line spells it, quotes and all.
type rcOption struct {
	text, name, value string
	hasValue          bool
}

var (
	// rcWord matches a word, or the comment that ends a line.
	rcWord = regexp.MustCompile(`#.*|(?:\\.|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|[^\s"'\\#])+`)
	// rcQuoted matches an escaped character, or text in either kind of quotes.
	rcQuoted = regexp.MustCompile(`\\.|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?`)
	rcEscape = regexp.MustCompile(`\\(.)`)
)

// takesAValue lists the options that matter here whose value may be the next word.
var takesAValue = []string{"--flag_alias", "--features", "--host_features", "--repo_env", "--action_env", "--copt", "--cxxopt"}

func readRC(text []byte) (lines []rcLine) {
	physical := strings.Split(string(plain(text)), "\n")
	for i := 0; i < len(physical); i++ {
		line, joined := rcLine{first: i + 1}, physical[i]
		for ; strings.HasSuffix(joined, `\`) && i+1 < len(physical); i++ {
			joined = strings.TrimSuffix(joined, `\`) + physical[i+1]
		}
		line.last = i + 1
		for _, word := range rcWord.FindAllString(joined, -1) {
			last := len(line.options) - 1
			switch {
			case word[0] == '#':
				line.comment = word
			case line.command == "":
				line.command = word
			case last >= 0 && !line.options[last].hasValue && slices.Contains(takesAValue, line.options[last].name):
				o := &line.options[last]
				o.text, o.value, o.hasValue = o.text+" "+word, unquoteRC(word), true
			default:
				name, value, hasValue := strings.Cut(unquoteRC(word), "=")
				line.options = append(line.options, rcOption{word, name, value, hasValue})
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func unquoteRC(word string) string {
	return rcQuoted.ReplaceAllStringFunc(word, func(part string) string {
		if mark := part[:1]; mark != `\` {
			part = strings.TrimSuffix(part[1:], mark)
		}
		return rcEscape.ReplaceAllString(part, "$1")
	})
}

// spellRC returns an option as a .bazelrc file takes it.
func spellRC(name, value string) string {
	return name + "=" + quote(strings.ReplaceAll(value, `\`, `\\`), " \t\"'#")
}

// config returns the name that --config gives to take the line, or "" when it always applies.
func (l rcLine) config() string {
	_, name, _ := strings.Cut(l.command, ":")
	return name
}

// spell returns the line with other options.
func (l rcLine) spell(options []string) string {
	return strings.TrimSpace(l.command + " " + strings.Join(options, " ") + "  " + l.comment)
}
