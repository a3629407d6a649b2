// Reference prints docs/reference.md, which it makes from the rules' own documentation. Run it at the top of the checkout.
package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"rules_offload/internal/bzl"
)

const introduction = `# Reference

Made from the source by ` + "`make docs`" + `. [gpus.md](gpus.md) explains the terms and lists the flags, and [options.md](options.md) the features.
Every rule also takes Bazel's common attributes, and those that ` + "`cc_library`" + ` has mean what they mean there.
`

func main() {
	page, err := write(&bzl.Loader{Root: "."})
	if err != nil {
		fmt.Fprintln(os.Stderr, "reference:", err)
		os.Exit(1)
	}
	fmt.Print(page)
}

func write(loader *bzl.Loader) (string, error) {
	p := &page{}
	p.WriteString(introduction)
	for _, part := range []struct {
		file  string
		write func(starlark.StringDict) error
	}{
		{"rules/defs.bzl", p.rules},
		{"rules/toolchains.bzl", p.toolkitRules},
		{"rules/extensions.bzl", p.extension},
		{"rules/private/toolkits/catalogue/catalogue.bzl", p.libraries},
	} {
		globals, err := loader.Load(part.file)
		if err != nil {
			return "", err
		}
		if err := part.write(globals); err != nil {
			return "", fmt.Errorf("%s: %w", part.file, err)
		}
	}
	return p.String(), nil
}

type page struct{ strings.Builder }

func (p *page) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

func (p *page) table(header string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	p.printf("\n| %s |\n|%s\n", header, strings.Repeat("---|", len(rows[0])))
	for _, row := range rows {
		p.printf("| %s |\n", strings.Join(row, " | "))
	}
}

func (p *page) toolkitRules(globals starlark.StringDict) error {
	p.printf("\n## Rules for toolchains\n\nIn `@rules_offload//rules:toolchains.bzl`; see [toolchains.md](toolchains.md).\n")
	for _, name := range globals.Keys() {
		rule := globals[name].(*bzl.Stub)
		p.printf("\n### %s\n\n%s\n", name, rule.Text("doc"))
		if err := p.attributes(rule); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (p *page) extension(globals starlark.StringDict) error {
	extension := globals["offload"].(*bzl.Stub)
	p.printf("\n## The module extension\n\n`offload`, in `@rules_offload//rules:extensions.bzl`. %s\n", extension.Text("doc"))
	tags := dict(extension.Keywords["tag_classes"])
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		tag := tags[name].(*bzl.Stub)
		p.printf("\n### offload.%s\n\n%s\n", name, tag.Text("doc"))
		if err := p.attributes(tag); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (p *page) libraries(globals starlark.StringDict) error {
	p.printf("\n## Vendor libraries\n\nIn `@rules_offload//rules/libs`; see [libraries.md](libraries.md).\n")
	libraries := dict(globals["LIBRARIES"])
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(libraries)) {
		library, labels := dict(libraries[name]), "`:"+name+"`"
		if library["static"].Truth() {
			labels += ", `:" + name + "_static`"
		}
		if neutral := text(library["neutral_name"]); neutral != "" {
			labels += ", or `:" + neutral + "` in an offload rule"
		}
		rows = append(rows, []string{labels, text(library["toolkit"]), "`" + text(library["headers"].(*starlark.List).Index(0)) + "`"})
	}
	p.table("Labels | Toolkit | Main header", rows)
	return nil
}

func text(value starlark.Value) string {
	s, _ := starlark.AsString(value)
	return s
}

// dict returns a dictionary whose keys are strings, and nothing for any other value.
func dict(value starlark.Value) map[string]starlark.Value {
	items := map[string]starlark.Value{}
	if d, ok := value.(*starlark.Dict); ok {
		for key, item := range d.Entries() {
			items[text(key)] = item
		}
	}
	return items
}
