package evaluate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// A testCase evaluates p/BUILD.
type testCase struct {
	name string
	// build is the BUILD file, and bzl is p/x.bzl. A leading newline is dropped from each.
	build, bzl string
	// files are more files, by path from the root.
	files map[string]string
	// want is what show gives.
	want string
	// err is a part of the error, or "" for none.
	err string
}

func (c testCase) tree() fstest.MapFS {
	tree := fstest.MapFS{
		"p/BUILD": {Data: []byte(strings.TrimPrefix(c.build, "\n"))},
		"p/x.bzl": {Data: []byte(strings.TrimPrefix(c.bzl, "\n"))},
	}
	for name, text := range c.files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

func (c testCase) evaluate() Package {
	tree := c.tree()
	return New(tree, []string{"me"}, []string{"BUILD.bazel", "BUILD"}).Package("p", "BUILD", tree["p/BUILD"].Data)
}

func runCases(t *testing.T, cases []testCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			p := c.evaluate()
			if got, want := show(p), strings.TrimSpace(c.want); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
			if (p.Err == nil) != (c.err == "") || p.Err != nil && !strings.Contains(p.Err.Error(), c.err) {
				t.Errorf("got the error %v, want %q", p.Err, c.err)
			}
		})
	}
}

// show gives a line for each call: its line, ">" if a macro made it, its origin unless that is Native, its
// kind, its name, its other attributes, and its outputs after "->". The package's other fields follow.
func show(p Package) string {
	var lines []string
	for _, call := range p.Calls {
		words := []string{fmt.Sprint(call.Line)}
		if call.InMacro {
			words = append(words, ">")
		}
		words = append(words, []string{"", call.Module + "%", "rule ", "macro "}[call.Origin]+call.Kind+":"+call.Name)
		for _, name := range slices.Sorted(maps.Keys(call.Attrs)) {
			if name != "name" {
				words = append(words, name+"="+showValue(call.Attrs[name]))
			}
		}
		if call.Outputs != nil {
			words = append(append(words, "->"), call.Outputs...)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	if p.DefaultVisibility.Items != nil || p.DefaultTestOnly {
		lines = append(lines, fmt.Sprint("defaults ", showValue(p.DefaultVisibility), " ", p.DefaultTestOnly))
	}
	for i, files := range [][]string{p.Globbed, p.Spared, p.Exported} {
		if files != nil {
			lines = append(lines, []string{"globbed ", "spared ", "exported "}[i]+strings.Join(files, " "))
		}
	}
	return strings.Join(lines, "\n")
}

// showValue puts a list in brackets, "?" after a conditional item, a pattern in parentheses, and "..." after an unknown value.
func showValue(value Value) string {
	var items []string
	for _, item := range value.Items {
		if item.Conditional {
			item.Text += "?"
		}
		if item.Pattern != "" {
			item.Text += "(" + item.Pattern + ")"
		}
		items = append(items, item.Text)
	}
	text := strings.Join(items, ",")
	if value.IsList {
		text = "[" + text + "]"
	}
	if value.Unknown {
		text += "..."
	}
	return text
}

// emptyFiles returns files with the given paths, which spaces separate.
func emptyFiles(paths string) map[string]string {
	files := map[string]string{}
	for _, name := range strings.Fields(paths) {
		files[name] = ""
	}
	return files
}
