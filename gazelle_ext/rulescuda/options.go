package rulescuda

import (
	"regexp"
	"slices"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"
)

// option is one option of nvcc or clang, with its value.
type option struct {
	// name is the short form of the name, if the tables have it.
	name, value string
	// elements lists the one or more expressions that spell it.
	elements []bzl.Expr
	// computed is set when not all of them are plain strings. name and value then hold only how it starts.
	computed bool
}

// shortNames gives the short forms of those of nvcc's options that the tables name, where two dashes are not the only difference.
var shortNames = map[string]string{
	"--define-macro": "-D", "--undefine-macro": "-U", "--include-path": "-I", "--system-include": "-isystem", "--pre-include": "-include",
	"--optimize": "-O", "--debug": "-g", "--device-debug": "-G", "--generate-line-info": "-lineinfo", "--disable-warnings": "-w",
	"--compiler-options": "-Xcompiler", "--ptxas-options": "-Xptxas", "--linker-options": "-Xlinker", "--nvlink-options": "-Xnvlink",
	"--gpu-architecture": "-arch", "--gpu-code": "-code", "--generate-code": "-gencode", "--compiler-bindir": "-ccbin",
	"--relocatable-device-code": "-rdc", "--device-c": "-dc", "--dlink-time-opt": "-dlto", "--options-file": "-optf",
}

// passesOn matches the options whose value is an option of another tool, and so may start with a dash.
var passesOn = regexp.MustCompile(`^-(X[\w-]+|mllvm)$`)

// joinedName matches the names that need nothing between them and their values.
var joinedName = regexp.MustCompile(`^-(D|U|I|O|isystem|iquote|x)`)

// readOptions groups the elements of a list into options. A word with no dash is the value of the option before it.
func readOptions(list []bzl.Expr) (options []option) {
	for _, x := range list {
		text, computed := leadingText(x), !is[*bzl.StringExpr](x)
		if n := len(options); n > 0 && options[n-1].value == "" && len(options[n-1].elements) == 1 && !options[n-1].computed &&
			(passesOn.MatchString(options[n-1].name) || !strings.HasPrefix(text, "-") && (text != "" || !options[n-1].isSwitch())) {
			last := &options[n-1]
			last.value, last.computed, last.elements = text, computed, append(last.elements, x)
			continue
		}
		name, value := splitOption(text)
		options = append(options, option{name, value, []bzl.Expr{x}, computed})
	}
	return options
}

// isSwitch reports whether an option is known to take no value.
func (o option) isSwitch() bool { return optionFeatures[o.name] != "" || o.name == "-g" }

func splitOption(text string) (name, value string) {
	name = text
	if joined := joinedName.FindString(text); joined != "" && !strings.HasPrefix(text, "-Of") {
		name, value = joined, strings.TrimLeft(text[len(joined):], "= ")
	} else if i := strings.IndexAny(text, "= "); i >= 0 {
		name, value = text[:i], text[i+1:]
	}
	if short := shortNames[name]; short != "" {
		return short, value
	}
	if strings.HasPrefix(name, "--") {
		name = name[1:]
	}
	return name, value
}

// leadingText returns the literal text that a string expression starts with.
func leadingText(x bzl.Expr) string {
	switch x := x.(type) {
	case *bzl.BinaryExpr:
		return leadingText(x.X)
	case *bzl.CallExpr:
		if method, ok := x.X.(*bzl.DotExpr); ok && method.Name == "format" {
			return textOf(method.X)
		}
	}
	return textOf(x)
}

// endsInAName reports whether the last option of a list waits for its value.
func endsInAName(list []bzl.Expr) bool {
	options := readOptions(list)
	if len(options) == 0 {
		return false
	}
	last := options[len(options)-1]
	return last.value == "" && !last.computed && (passesOn.MatchString(last.name) || slices.Contains(sharedOptions, last.name) || last.name == "-gencode")
}

// String spells an option for a message.
func (o option) String() string {
	var words []string
	for _, x := range o.elements {
		if is[*bzl.StringExpr](x) {
			words = append(words, textOf(x))
		} else {
			words = append(words, oneLine(x))
		}
	}
	return strings.Join(words, " ")
}

// passed returns the options that o's value holds for another tool. nvcc splits it at commas, unless they are escaped.
func (o option) passed() []string {
	const comma = "\x00"
	words := strings.FieldsFunc(strings.ReplaceAll(strings.Trim(o.value, `"'`), `\,`, comma), func(c rune) bool { return c == ',' || c == ' ' })
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], comma, ",")
	}
	return words
}
