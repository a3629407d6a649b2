package offload

import (
	"bytes"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/plan"
)

// plainRule is a rule from gazelle_cc, with the includes that only gazelle_cc can read.
type plainRule struct {
	rule    *rule.Rule
	imports any
}

// generatePlain runs gazelle_cc on the part of a package that the planner leaves to it.
func (l *offloadLang) generatePlain(request plan.PlainRequest) []*plan.PlainGroup {
	d := l.folders[request.Package.Path]
	d.groups = nil
	// Like gazelle_cc, leave the checked-in outputs of protoc to the cc_proto_library.
	files := slices.DeleteFunc(request.Files, func(name string) bool {
		stem, _, generated := strings.Cut(name, ".pb.")
		return generated && slices.Contains(d.Files, stem+".proto")
	})
	if len(files)+len(request.Subfolders) == 0 {
		return nil
	}
	args := language.GenerateArgs{
		Config: d.config, Dir: filepath.Join(d.config.RepoRoot, d.Path), Rel: d.Path,
		RegularFiles: files, Subdirs: request.Subfolders,
	}
	if request.ByUnit {
		args.Config = d.config.Clone()
		l.cc.Configure(args.Config, d.Path, &rule.File{Directives: []rule.Directive{{Key: "cc_group", Value: "unit"}}})
	}
	if d.file != nil {
		args.File = &rule.File{Path: d.file.Path, Pkg: d.Path}
	}
	// Only units depend on the existing rules. The planner matches each group with its rule.
	if d.file != nil && (request.ByUnit || d.Settings.PlainGrouping == "unit") {
		stems := map[string]int{}
		for _, name := range files {
			stems[stemOf(name)]++
		}
		for _, r := range request.Rules {
			// gazelle_cc knows a file's rule by its stem, and so would put a.h in the program of a.cc.
			confusing := func(name string) bool { return r.Form != plan.Library && stems[stemOf(name)] > 1 }
			args.File.Rules = append(args.File.Rules, detach(l.sources[r], confusing))
		}
	}
	result := l.cc.GenerateRules(args)
	for i, r := range result.Gen {
		group := &plan.PlainGroup{
			Name: r.Name(), Form: kinds[baseKind(d.config, r.Kind())].form,
			Files: slices.Concat(r.AttrStrings("srcs"), r.AttrStrings("hdrs")),
		}
		l.plain[group] = plainRule{r, result.Imports[i]}
		d.groups = append(d.groups, group)
	}
	return d.groups
}

func stemOf(name string) string { return strings.ToLower(strings.TrimSuffix(name, filepath.Ext(name))) }

// detach copies what gazelle_cc reads of an existing rule, less some files, so that it cannot change the original.
func detach(r *rule.Rule, omit func(string) bool) *rule.Rule {
	copied := rule.NewRule(r.Kind(), r.Name())
	for _, key := range []string{"srcs", "hdrs"} {
		if values := r.AttrStrings(key); values != nil {
			copied.SetAttr(key, slices.DeleteFunc(values, omit))
		}
	}
	return copied
}

// generateProtos has gazelle_cc wrap the proto_library rules of another extension.
func (l *offloadLang) generateProtos(args language.GenerateArgs) language.GenerateResult {
	if len(args.OtherGen)+len(args.OtherEmpty) == 0 {
		return language.GenerateResult{}
	}
	args.RegularFiles, args.Subdirs = nil, nil
	result := l.cc.GenerateRules(args)
	result.Empty = slices.DeleteFunc(result.Empty, func(r *rule.Rule) bool { return !isProtoKind(r.Kind()) })
	return result
}

func isProtoKind(kind string) bool { return kind == "cc_proto_library" }

var missingModule = regexp.MustCompile(`bazel_dep\(name = "[^"]*"\)`)

// external asks gazelle_cc who provides a header from outside the tree. It knows the modules of the
// central registry, the files of cc_indexfile, and generated protocol buffers. missing names a module
// that has the header but that the user does not depend on.
//
// gazelle_cc resolves only includes that it has read from a C++ file, so it is given one.
func (l *offloadLang) external(c *config.Config, ix *resolve.RuleIndex, header string) (found label.Label, missing string) {
	imports, known := l.probes[header]
	if !known {
		var err error
		if imports, err = l.probe(header); err != nil {
			l.failures = append(l.failures, err.Error())
		}
		l.probes[header] = imports
	}
	if imports == nil {
		return label.NoLabel, ""
	}
	var said bytes.Buffer // its messages would name the made-up file
	defer log.SetOutput(log.Writer())
	log.SetOutput(&said)
	r := rule.NewRule("cc_binary", "probe")
	l.cc.Resolve(c, ix, nil, r, imports, label.New(c.RepoName, "no such package", "probe"))
	for _, dep := range r.AttrStrings("deps") {
		found, _ = label.Parse(dep)
	}
	return found, missingModule.FindString(said.String())
}

func (l *offloadLang) probe(header string) (imports any, err error) {
	dir, err := os.MkdirTemp("", "gazelle")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "probe.cc"), []byte("#include <"+header+">\n"), 0o600); err != nil {
		return nil, err
	}
	c := config.New()
	l.cc.Configure(c, "", nil)
	result := l.cc.GenerateRules(language.GenerateArgs{Config: c, Dir: dir, Rel: "probe", RegularFiles: []string{"probe.cc"}})
	if len(result.Imports) == 0 {
		return nil, nil
	}
	return result.Imports[0], nil
}
