package main

import (
	"regexp"
)

// The files read here are those of a few well-known modules, in which each call
// starts a line and takes literals. That spares bazelw a Starlark parser.
var (
	comment       = regexp.MustCompile(`(?m)#.*$`)
	moduleCall    = regexp.MustCompile(`(?m)^module\([^)]*\)`)
	depCall       = regexp.MustCompile(`(?m)^bazel_dep\([^)]*\)`)
	nameArgument  = regexp.MustCompile(`\bname\s*=\s*["']([a-z][a-z0-9._-]*)["']`)
	devDependency = regexp.MustCompile(`\bdev_dependency\s*=\s*True`)
)

// moduleName returns the name that a MODULE.bazel file declares, or "".
func moduleName(text string) string {
	return callName(moduleCall.FindString(comment.ReplaceAllString(text, "")))
}

// moduleDeps returns the modules that a MODULE.bazel file brings to its users.
func moduleDeps(text string) []string {
	var names []string
	for _, call := range depCall.FindAllString(comment.ReplaceAllString(text, ""), -1) {
		if name := callName(call); name != "" && !devDependency.MatchString(call) {
			names = append(names, name)
		}
	}
	return names
}

func callName(call string) string {
	if match := nameArgument.FindStringSubmatch(call); match != nil {
		return match[1]
	}
	return ""
}
