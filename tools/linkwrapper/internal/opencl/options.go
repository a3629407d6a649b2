package opencl

import (
	"slices"
	"strings"
)

type macro struct {
	name string
	text string // what follows #define
}

// options are those of a compiler that act in its preprocessor.
type options struct {
	macros       []macro
	forced       []string // -include
	quoteFolders []string
	folders      []string
}

func readOptions(words []string) options {
	var o options
	var system []string
	lists := map[string]*[]string{"-include": &o.forced, "-iquote": &o.quoteFolders, "-I": &o.folders, "-isystem": &system}
	for i := 0; i < len(words); i++ {
		for _, option := range []string{"-D", "-U", "-include", "-iquote", "-I", "-isystem"} {
			value, found := strings.CutPrefix(words[i], option)
			if !found {
				continue
			}
			if value == "" && i+1 < len(words) {
				i++
				value = words[i]
			}
			if list := lists[option]; list != nil {
				*list = append(*list, value)
			} else {
				o.setMacro(value, option == "-D")
			}
			break
		}
	}
	o.folders = append(o.folders, system...)
	return o
}

func (o *options) setMacro(definition string, defined bool) {
	name := macroName(definition)
	o.macros = slices.DeleteFunc(o.macros, func(m macro) bool { return m.name == name })
	if !defined {
		return
	}
	head, body, found := strings.Cut(definition, "=")
	if !found {
		body = "1"
	}
	o.macros = append(o.macros, macro{name, head + " " + body})
}
