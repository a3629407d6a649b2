package main

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"rules_offload/internal/bzl"
)

var errUndocumented = errors.New("has no documentation")

func (p *page) rules(globals starlark.StringDict) error {
	p.printf("\n## Rules\n\nIn `@rules_offload//rules:defs.bzl`.\n")
	var fixed, providers [][]string
	for _, name := range globals.Keys() {
		var err error
		switch value := globals[name].(type) {
		case *starlark.Function:
			if value.Name() == "lambda" {
				fixed = append(fixed, fixedLanguage(name, value))
			} else {
				err = p.macro(name, value)
			}
		case *bzl.Stub:
			if value.Path == "provider" {
				providers = append(providers, []string{"`" + name + "`", value.Text("doc")})
			} else {
				p.printf("\n### %s\n\n%s\n", name, value.Text("doc"))
				err = p.attributes(value)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	p.printf("\n### Rules with a fixed language\n")
	p.table("Rule | Is", fixed)
	p.printf("\n### Providers\n\nFor passing on through your own rules. Their fields may change.\n")
	p.table("Provider | Holds", providers)
	return nil
}

// fixedLanguage describes a result of in_language.
func fixedLanguage(name string, macro *starlark.Function) []string {
	free := map[string]starlark.Value{}
	for i := range macro.NumFreeVars() {
		binding, value := macro.FreeVar(i)
		free[binding.Name] = value
	}
	return []string{"`" + name + "`", fmt.Sprintf("`%s` with `language = %s`", free["macro"].(*starlark.Function).Name(), free["language"])}
}

var argument = regexp.MustCompile(`(?m)^      ([*\w]+): (.*(?:\n        .*)*)`)

// macro documents the rule that a macro makes under the user's name, or else the macro's own arguments.
func (p *page) macro(name string, macro *starlark.Function) error {
	description, arguments, _ := strings.Cut(macro.Doc(), "\n    Args:")
	if description == "" {
		return errUndocumented
	}
	p.printf("\n### %s\n\n%s\n", name, strings.TrimSpace(strings.ReplaceAll(description, "\n    ", "\n")))

	var keywords []starlark.Tuple
	for i := range macro.NumParams() {
		if parameter, _ := macro.Param(i); macro.ParamDefault(i) == nil && parameter != "kwargs" {
			keywords = append(keywords, starlark.Tuple{starlark.String(parameter), starlark.String("x")})
		}
	}
	calls, err := bzl.Trace(macro, keywords)
	if err != nil {
		return err
	}
	for _, call := range calls {
		// A rule that stands for a helper of the macro's does not have the user's attributes.
		if call.Path == "rule" && call.Text("name") == "x" && !strings.HasPrefix(call.Text("actual"), "x.") {
			return p.attributes(call.Callee)
		}
	}
	var rows [][]string
	for _, m := range argument.FindAllStringSubmatch(arguments, -1) {
		if m[1] != "name" {
			rows = append(rows, []string{strings.Replace("`"+m[1]+"`", "`**kwargs`", "others", 1), strings.Join(strings.Fields(m[2]), " ")})
		}
	}
	p.table("Argument | Meaning", rows)
	return nil
}

func (p *page) attributes(rule *bzl.Stub) error {
	attrs := dict(rule.Keywords["attrs"])
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		if strings.HasPrefix(name, "_") || strings.HasPrefix(attrs[name].(*bzl.Stub).Text("doc"), "Set by macros") {
			continue
		}
		attr := attrs[name].(*bzl.Stub)
		kind, doc := strings.ReplaceAll(strings.TrimPrefix(attr.Path, "attr."), "_", " "), attr.Text("doc")
		if doc == "" {
			return fmt.Errorf("%s %w", name, errUndocumented)
		}
		if attr.Keywords["mandatory"] == starlark.True {
			kind += ", required"
		} else if value := attr.Keywords["default"]; value != nil {
			kind += fmt.Sprintf(", default `%s`", value)
		}
		if values := attr.Keywords["values"]; values != nil {
			doc += " One of `" + values.String() + "`."
		}
		rows = append(rows, []string{"`" + name + "`", kind, doc})
	}
	p.table("Attribute | Type | Meaning", rows)
	return nil
}
