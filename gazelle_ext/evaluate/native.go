package evaluate

import (
	"regexp"

	"go.starlark.net/starlark"
)

// packageFunctions are the members of native that are not rules. A BUILD file has them as globals.
var packageFunctions = standIns(inPackage(map[string]builtinFunc{
	"glob":            glob,
	"subpackages":     subpackages,
	"package":         setPackageDefaults,
	"exports_files":   exportFiles,
	"existing_rule":   existingRule,
	"existing_rules":  existingRules,
	"licenses":        constant(starlark.None),
	"repository_name": constant(starlark.String("@")),
	"repo_name":       constant(starlark.String("")),
	"module_name":     moduleArgument("name"),
	"module_version":  moduleArgument("version"),
	"package_name":    func(e *evaluation, _ arguments) (starlark.Value, error) { return starlark.String(e.dir), nil },
	"package_relative_label": func(e *evaluation, a arguments) (starlark.Value, error) {
		return e.workspace.toLabel(a.at(0, "input"), label{pkg: e.dir})
	},
	"package_default_visibility": func(e *evaluation, _ arguments) (starlark.Value, error) {
		return e.defaultVisibility(), nil
	},
}))

// inPackage makes functions fail at the top level of a .bzl file.
func inPackage(functions map[string]builtinFunc) map[string]builtinFunc {
	for name, run := range functions {
		functions[name] = func(e *evaluation, a arguments) (starlark.Value, error) {
			if e.recorder == nil {
				return nil, errNoPackage
			}
			return run(e, a)
		}
	}
	return functions
}

func constant(value starlark.Value) builtinFunc {
	return func(*evaluation, arguments) (starlark.Value, error) { return value, nil }
}

// moduleArgument gives an argument of module() in MODULE.bazel. It is None with no such file, and "" when left out.
func moduleArgument(name string) builtinFunc {
	return func(e *evaluation, _ arguments) (starlark.Value, error) {
		text, err := e.workspace.read("MODULE.bazel")
		if err != nil {
			return starlark.None, nil
		}
		value := ""
		if match := regexp.MustCompile(`(?m)^module\((?:[^)]*\W)?` + name + `\s*=\s*["']([^"']*)`).FindSubmatch(text); match != nil {
			value = string(match[1])
		}
		return starlark.String(value), e.spend(folderCost + len(text))
	}
}

// nativeModule is the global "native". Which rules it has depends on Bazel's version, so it has all.
type nativeModule struct{ opaque }

func (nativeModule) String() string      { return "<native>" }
func (nativeModule) Type() string        { return "native" }
func (nativeModule) AttrNames() []string { return packageFunctions.Keys() }

func (nativeModule) Attr(name string) (starlark.Value, error) { return nativeMember(name), nil }

func nativeMember(name string) starlark.Value {
	if function := packageFunctions[name]; function != nil {
		return function
	}
	return &rule{name: name, isNative: true}
}

func setPackageDefaults(e *evaluation, a arguments) (starlark.Value, error) {
	r := e.recorder
	if visibility := a.keyword("default_visibility"); visibility != nil {
		r.result.DefaultVisibility = r.flatten(visibility)
	}
	if testOnly := a.keyword("default_testonly"); testOnly != nil {
		if u := unknownIn(testOnly); u != nil {
			e.doubt("default_testonly depends on %s", u.describe())
		}
		r.result.DefaultTestOnly = bool(testOnly.Truth())
	}
	return starlark.None, nil
}

// defaultVisibility returns the package's default, with the package itself.
func (e *evaluation) defaultVisibility() starlark.Value {
	var labels []starlark.Value
	for _, item := range e.recorder.result.DefaultVisibility.Items {
		labels = append(labels, starlark.String(item.Text))
	}
	if e.recorder.result.DefaultVisibility.Unknown {
		labels = append(labels, &unknown{name: "default_visibility"})
	}
	return starlark.NewList(append(labels, label{pkg: e.dir, name: "__pkg__"}))
}

func exportFiles(e *evaluation, a arguments) (starlark.Value, error) {
	files := a.at(0, "srcs")
	if u := unknownWithin(files); u != nil {
		e.doubt("exports_files depends on %s", u.describe())
	}
	for _, item := range e.recorder.flatten(files).Items {
		e.recorder.result.Exported = append(e.recorder.result.Exported, item.Text)
	}
	return starlark.None, nil
}

func existingRule(e *evaluation, a arguments) (starlark.Value, error) {
	wanted := a.at(0, "name")
	if u := unknownIn(wanted); u != nil {
		return u.derive(), nil
	}
	if err := e.spend(len(e.recorder.targets) / 8); err != nil {
		return nil, err
	}
	for _, t := range e.recorder.targets {
		if wanted == starlark.String(t.name) {
			return t.attributes(), nil
		}
	}
	return starlark.None, nil
}

func existingRules(e *evaluation, _ arguments) (starlark.Value, error) {
	rules := starlark.NewDict(len(e.recorder.targets))
	for _, t := range e.recorder.targets {
		if err := e.spend(callCost + len(t.keywords)); err != nil {
			return nil, err
		}
		rules.SetKey(starlark.String(t.name), t.attributes())
	}
	return rules, nil
}

// attributes returns a target as existing_rule() shows it, with the common attributes that it leaves out.
func (t target) attributes() *starlark.Dict {
	attributes := starlark.NewDict(4 + len(t.keywords))
	attributes.SetKey(starlark.String("kind"), starlark.String(t.kind))
	attributes.SetKey(starlark.String("tags"), starlark.Tuple{})
	attributes.SetKey(starlark.String("visibility"), starlark.Tuple{})
	attributes.SetKey(starlark.String("testonly"), starlark.False)
	for _, pair := range t.keywords {
		if list, ok := pair[1].(*starlark.List); ok {
			attributes.SetKey(pair[0], starlark.Tuple(elements(list)))
		} else if pair[1] != starlark.None {
			attributes.SetKey(pair[0], pair[1])
		}
	}
	return attributes
}
