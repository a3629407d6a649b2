package rulescuda

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"
)

// The versions that a module asks for.
const (
	offloadVersion   = "0.1.0"
	platformsVersion = "1.0.0"
)

// usualToolkits lists the names that rules_cuda has given the toolkit's repository by default.
var usualToolkits = []string{"cuda", "local_cuda"}

// setup is what a MODULE.bazel or WORKSPACE file says of rules_cuda.
type setup struct {
	// modules gives the name by which each bazel_dep is known.
	modules map[string]string
	// toolkits lists the repositories that rules_cuda makes, and foreign those that something else does.
	toolkits, foreign []string
	// stmts lists the statements that go, and calls those of them that choose the toolkit.
	stmts []bzl.Expr
	calls []*bzl.CallExpr
	// dependency is the one that declares rules_cuda, and entry the first that loads from it.
	dependency, entry bzl.Expr
	file              *bzl.File
}

func readSetup(name string, text []byte) (*setup, error) {
	file, err := bzl.ParseDefault(name, plain(text))
	if err != nil {
		return nil, err
	}
	s := &setup{modules: map[string]string{}, file: file}
	// handles holds the extensions and macros that come from rules_cuda, and repos the repositories that hold more.
	handles, repos := map[string]bool{}, map[string]bool{"rules_cuda": true}
	for _, dep := range file.Rules("bazel_dep") {
		s.modules[dep.Name()] = cmp.Or(dep.AttrString("repo_name"), dep.Name())
	}
	repos[s.modules["rules_cuda"]] = true
	comesFromRules := func(label bzl.Expr) bool {
		found := labelPattern.FindStringSubmatch(textOf(label))
		return found != nil && repos[found[1]]
	}
	for _, stmt := range file.Stmt {
		var names []*bzl.Ident
		switch stmt := stmt.(type) {
		case *bzl.LoadStmt:
			if comesFromRules(stmt.Module) {
				names = stmt.To
			}
		case *bzl.AssignExpr:
			if call, ok := stmt.RHS.(*bzl.CallExpr); ok && comesFromRules(parameter(call, 0, "extension_bzl_file")) {
				names = []*bzl.Ident{{Name: nameOf(stmt.LHS)}}
			}
		case *bzl.CallExpr:
			if s.readCall(stmt, handles) {
				s.stmts, repos[textOf(argument(stmt, "name"))] = append(s.stmts, stmt), true
			}
		}
		for _, name := range names {
			handles[name.Name] = true
		}
		if names != nil {
			s.stmts, s.entry = append(s.stmts, stmt), cmp.Or(s.entry, stmt)
		}
	}
	return s, nil
}

// readCall reports whether a call sets up rules_cuda.
func (s *setup) readCall(call *bzl.CallExpr, handles map[string]bool) bool {
	rule := bzl.NewRule(call)
	handle, _, _ := strings.Cut(rule.Kind(), ".")
	switch {
	case handles[handle]:
		s.calls = append(s.calls, call)
	case rule.Kind() == "use_repo" && len(call.List) > 0:
		var names []string
		for _, arg := range call.List[1:] {
			if renamed, ok := arg.(*bzl.AssignExpr); ok {
				names = append(names, nameOf(renamed.LHS))
			} else {
				names = append(names, textOf(arg))
			}
		}
		if !handles[nameOf(call.List[0])] {
			s.foreign = append(s.foreign, names...)
			return false
		}
		s.toolkits = append(s.toolkits, names...)
	case rule.AttrString("name") == "rules_cuda" && rule.Kind() != "module" && rule.Kind() != "workspace":
		s.dependency = call
	case rule.AttrString("module_name") == "rules_cuda":
	default:
		s.foreign = append(s.foreign, cmp.Or(rule.AttrString("repo_name"), rule.AttrString("name")))
		return false
	}
	return true
}

// reposOf returns the names that the files at the root of a workspace give. Those of the toolkit are
// guessed when they give none, as when they have been changed already.
func reposOf(setups []*setup) Repos {
	var r Repos
	var foreign []string
	for _, s := range setups {
		r.RulesCUDA, r.Offload = cmp.Or(r.RulesCUDA, s.modules["rules_cuda"]), cmp.Or(r.Offload, s.modules["rules_offload"])
		r.Platforms, r.Toolkits, foreign = cmp.Or(r.Platforms, s.modules["platforms"]), append(r.Toolkits, s.toolkits...), append(foreign, s.foreign...)
	}
	if r.Toolkits == nil {
		r.Toolkits = slices.DeleteFunc(slices.Clone(usualToolkits), func(name string) bool { return slices.Contains(foreign, name) })
	}
	r.RulesCUDA, r.Offload, r.Platforms = cmp.Or(r.RulesCUDA, "rules_cuda"), cmp.Or(r.Offload, "rules_offload"), cmp.Or(r.Platforms, "platforms")
	return r
}

// edits returns the changes to the file, given what the new BUILD files need, and the lines that it cannot translate.
func (s *setup) edits(repos Repos, needs Result) (edits []Edit, warnings []Note) {
	for _, stmt := range s.file.Stmt {
		start, end := stmt.Span()
		e := Edit{First: start.Line, Last: end.Line, Old: shorten(oneLine(stmt))}
		switch isModule := len(s.modules) > 0 || is[*bzl.AssignExpr](s.entry); {
		case stmt == s.dependency && isModule:
			e.New = s.moduleLines(needs)
			if s.entry == nil {
				e.New = append(e.New, s.extensionLines(repos)...)
			}
		case stmt == s.dependency:
			e.New = []string{`local_repository(name = "rules_offload", path = "../rules_offload")  # or http_archive`}
		case stmt == s.entry && isModule:
			e.New = s.extensionLines(repos)
		case stmt == s.entry:
			e.New = s.workspaceLines()
		case !slices.Contains(s.stmts, stmt):
			bzl.Walk(stmt, func(x bzl.Expr, _ []bzl.Expr) {
				if label := textOf(x); repos.translateLabel(label) != label {
					warnings = append(warnings, Note{lineOf(x), label + " goes with rules_cuda. Take it out."})
				}
			})
			continue
		}
		edits = append(edits, e)
	}
	return edits, warnings
}

func shorten(text string) string {
	const width = 100
	if letters := []rune(text); len(letters) > width {
		return string(letters[:width]) + "..."
	}
	return text
}

func (s *setup) moduleLines(needs Result) (lines []string) {
	if s.modules["rules_offload"] == "" {
		lines = append(lines, fmt.Sprintf(`bazel_dep(name = "rules_offload", version = %q)`, offloadVersion),
			`local_path_override(module_name = "rules_offload", path = "../rules_offload")  # where your clone is`)
	}
	if needs.NeedsPlatforms && s.modules["platforms"] == "" {
		lines = append(lines, fmt.Sprintf(`bazel_dep(name = "platforms", version = %q)`, platformsVersion))
	}
	return lines
}

func (s *setup) extensionLines(repos Repos) []string {
	choice := chooseToolkit(s.calls)
	lines := choice.comments()
	if choice.key != "" {
		lines = append(lines, fmt.Sprintf(`offload = use_extension(%q, "offload")`, repos.rule("extensions.bzl")))
		lines = append(lines, strings.Split(fmt.Sprintf("offload.cuda(%s = %s)", choice.key, choice.value), "\n")...)
	}
	return lines
}

func (s *setup) workspaceLines() []string {
	choice, arguments := chooseToolkit(s.calls), ""
	if choice.key != "" {
		arguments = fmt.Sprintf("cuda = {%q: %s}", choice.key, choice.value)
	}
	return slices.Concat(
		[]string{`load("@rules_offload//rules:repositories.bzl", "offload_dependencies", "offload_toolkits")`, "offload_dependencies()"},
		choice.comments(),
		strings.Split("offload_toolkits("+arguments+")", "\n"),
		[]string{`load("@rules_offload//rules:go_repositories.bzl", "offload_go_dependencies")`, "offload_go_dependencies()"},
	)
}
