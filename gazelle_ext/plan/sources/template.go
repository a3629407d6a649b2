package sources

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/tree"
)

// templateSuffixes end the names of the files from which CMake and its like make headers.
var templateSuffixes = []string{".in", ".cmake", ".cmake.in"}

// templateVariable matches @NAME@, ${NAME} and #cmakedefine NAME.
var templateVariable = regexp.MustCompile(`@(\w+)@|\$\{(\w+)\}|#[ \t]*cmakedefine(?:01)?[ \t]+(\w+)`)

// maxVariables is how many of a template's variables a message spells out.
const maxVariables = 24

// templates returns the files from which a header of some name could be made.
func (r *Reader) templates(name string) (found []*tree.File) {
	for _, suffix := range templateSuffixes {
		found = append(found, r.Tree.WithBaseName(path.Base(name)+suffix)...)
	}
	return found
}

func (r *Reader) isBesideTemplate(f *tree.File) bool {
	return slices.ContainsFunc(r.templates(f.Path), func(template *tree.File) bool { return template.Folder == f.Folder })
}

// Template returns the likeliest file from which the header of an include is to be made, or nil.
func (r *Reader) Template(inc *Include) *tree.File {
	if !inc.IsUnresolved() {
		return nil
	}
	all := r.templates(inc.Path)
	if alike := slices.DeleteFunc(slices.Clone(all), func(f *tree.File) bool { return !liesAt(f, inc.Path) }); len(alike) > 0 {
		all = alike
	}
	return tree.Nearest(all, inc.From.Folder.Path)
}

// liesAt reports whether the folders of a header's name are the last of a template's path.
func liesAt(template *tree.File, name string) bool {
	dir := path.Dir(name)
	return dir == "." || strings.HasPrefix(dir, "..") || strings.HasSuffix("/"+template.Folder.Path, "/"+dir)
}

// explainTemplate names no include, so that all users of a template share one message.
func (r *Reader) explainTemplate(template *tree.File, inc *Include) string {
	out := path.Clean(inc.Path)
	if liesAt(template, out) {
		out = path.Base(out)
	}
	text, _ := r.ReadFile(template) // the advice holds with no variables too
	var values []string
	for _, match := range templateVariable.FindAllStringSubmatch(string(text), -1) {
		if value := fmt.Sprintf(`%q: ""`, strings.Join(match[1:], "")); !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	rest := ""
	if len(values) > maxVariables {
		values, rest = values[:maxVariables], fmt.Sprintf("  # and %d more", len(values)-maxVariables)
	}
	return fmt.Sprintf("%s is the template of a header that nothing makes. Run with -offload_from=BUILD_FOLDER to take the values from CMake, "+
		"or fill them in beside it, with the rule of @%s//rules:defs.bzl:\n\tconfigure_file(name = %q, template = %q, out = %q, values = {%s})%s",
		template.Path, r.Existing.RulesRepo, strings.ReplaceAll(path.Base(out), ".", "_"), path.Base(template.Path), out, strings.Join(values, ", "), rest)
}
