package evaluate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"go.starlark.net/starlark"
)

// label is the result of Label(). Labels are equal when their fields are.
type label struct {
	opaque
	// repo is "" for the workspace. Otherwise it is as it was spelled, with its "@" or "@@".
	repo, pkg, name string
}

// parseLabel reads a label that is relative to base's repository and package.
func (w *Workspace) parseLabel(text string, base label) (label, error) {
	l, rest := base, text
	if strings.HasPrefix(text, "@") {
		repo, target, hasPackage := strings.Cut(text, "//")
		name := strings.TrimLeft(repo, "@")
		if l.repo, rest = repo, "//"+target; !hasPackage {
			rest = "//:" + name
		}
		if name == "" || slices.Contains(w.repoNames, name) {
			l.repo = ""
		}
	}
	if target, isAbsolute := strings.CutPrefix(rest, "//"); isAbsolute {
		var hasName bool
		if l.pkg, l.name, hasName = strings.Cut(target, ":"); !hasName {
			l.name = target[strings.LastIndexByte(target, '/')+1:]
		}
	} else {
		l.name = strings.TrimPrefix(rest, ":")
	}
	if l.name == "" || strings.Contains(l.name, ":") {
		return l, fmt.Errorf("%q is not a label", text)
	}
	return l, nil
}

// toLabel converts a string. Labels and unknown values stay as they are.
func (w *Workspace) toLabel(value starlark.Value, base label) (starlark.Value, error) {
	switch value := value.(type) {
	case label, *unknown:
		return value, nil
	case starlark.String:
		return w.parseLabel(string(value), base)
	}
	return nil, fmt.Errorf("a label must be a string")
}

// newLabel is Label(), which reads its argument relative to the file that spells the call.
func newLabel(e *evaluation, a arguments) (starlark.Value, error) {
	return e.workspace.toLabel(a.at(0, "input"), label{pkg: e.callerPackage()})
}

// callerPackage returns the package of the file that called the built-in function that is running.
func (e *evaluation) callerPackage() string {
	file := e.caller().Filename()
	if file == e.file {
		return e.dir
	}
	pkg, _ := e.workspace.packageOf.Load(file)
	return pkg.(string)
}

func (l label) text() string { return l.repo + "//" + l.pkg + ":" + l.name }

// String gives the canonical form of the workspace's labels. That of other repositories is not known.
func (l label) String() string {
	if l.repo == "" {
		return "@@" + l.text()
	}
	return l.text()
}

func (l label) Type() string          { return "Label" }
func (l label) Hash() (uint32, error) { return starlark.String(l.name).Hash() }

func (l label) Cmp(other starlark.Value, _ int) (int, error) {
	return strings.Compare(l.text(), other.(label).text()), nil
}

func (l label) AttrNames() []string {
	return []string{"name", "package", "relative", "repo_name", "same_package_label", "workspace_name", "workspace_root"}
}

func (l label) Attr(name string) (starlark.Value, error) {
	repo := strings.TrimLeft(l.repo, "@")
	switch name {
	case "name":
		return starlark.String(l.name), nil
	case "package":
		return starlark.String(l.pkg), nil
	case "repo_name", "workspace_name":
		return starlark.String(repo), nil
	case "workspace_root":
		if repo != "" {
			repo = path.Join("external", repo)
		}
		return starlark.String(repo), nil
	case "relative", "same_package_label":
		return &standIn{name: name, run: func(e *evaluation, a arguments) (starlark.Value, error) {
			return e.workspace.toLabel(a.at(0, "target_name"), l)
		}}, nil
	}
	return nil, nil
}
