// Package rulescuda translates a project that is written for rules_cuda. [Rewrite] gives the new text
// of one BUILD file, and [Migrate] does that for a workspace and says what is left to do by hand.
// docs/rules_cuda.md is the manual, and has the same tables.
package rulescuda

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	bzl "github.com/bazelbuild/buildtools/build"
)

// Repos holds the names by which a workspace knows other repositories.
type Repos struct {
	RulesCUDA, Offload, Platforms string
	// Toolkits lists those that rules_cuda makes for the CUDA toolkit.
	Toolkits []string
}

func (r Repos) rule(name string) string    { return "@" + r.Offload + "//rules:" + name }
func (r Repos) library(name string) string { return "@" + r.Offload + "//rules/libs:" + name }

// Note is a remark on one line of the old text.
type Note struct {
	Line int
	Text string
}

// Result is a translated file.
type Result struct {
	// Text is nil when nothing needs to change.
	Text []byte
	// Changes says what was translated, and Warnings what was not, or now has another effect.
	Changes, Warnings []Note
	// Links says what each C++ program needs if it reaches RDC, which one file cannot show.
	Links []Note
	// NeedsPlatforms is set when Text has come to name the module platforms.
	NeedsPlatforms bool
}

// rewriter edits the syntax tree of one file.
type rewriter struct {
	Repos
	Result
	file *bzl.File
	// symbols holds what the file loads from rules_cuda, by the name that it has there.
	symbols map[string]*symbol
	// bindings counts the places that give each name a value, or change it.
	bindings  map[string]int
	variables map[string]*variable
	// gpuConstraints holds the expressions that have taken the place of requires_cuda().
	gpuConstraints map[bzl.Expr]bool
}

// Rewrite translates a BUILD file. It takes a .bzl file too, but cannot see what the callers of its macros pass.
func Rewrite(name string, text []byte, repos Repos) (Result, error) {
	file, err := bzl.ParseBuild(name, plain(text))
	if err != nil {
		return Result{}, err
	}
	r := &rewriter{Repos: repos, file: file, gpuConstraints: map[bzl.Expr]bool{}}
	r.findVariables()
	r.findSymbols()
	r.rewriteConditions()
	r.rewriteStrings()
	r.expandMacros()
	r.rewriteRules()
	r.declareParts()
	r.rewriteLoads()
	r.reportFeatures()
	r.noteLinks()
	if r.Changes != nil {
		r.Text = bzl.Format(file)
	}
	r.Changes, r.Warnings = inOrder(r.Changes), inOrder(r.Warnings)
	return r.Result, nil
}

// plain returns a text with no byte order mark and with Unix line ends.
func plain(text []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
}

func inOrder(notes []Note) []Note {
	slices.SortFunc(notes, func(a, b Note) int { return cmp.Or(a.Line-b.Line, cmp.Compare(a.Text, b.Text)) })
	return slices.Compact(notes)
}

func (r *rewriter) changed(at bzl.Expr, format string, args ...any) {
	r.Changes = append(r.Changes, Note{lineOf(at), fmt.Sprintf(format, args...)})
}

func (r *rewriter) warn(at bzl.Expr, format string, args ...any) {
	r.Warnings = append(r.Warnings, Note{lineOf(at), fmt.Sprintf(format, args...)})
}
