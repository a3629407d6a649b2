// Package explain says why the plan has decided what it has of one file or one rule.
package explain

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/plan/connect"
	"rules_offload/gazelle_ext/plan/edit"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/tree"
)

// Explainer holds the values of the stages, for a whole workspace.
type Explainer struct {
	connect.Input
	result connect.Result
	// kinds holds the kind of each target that gets a new one.
	kinds map[*group.Target]string
}

// New returns an Explainer of a result that has its reasons.
func New(in connect.Input, result connect.Result, packages map[string]*edit.Package) *Explainer {
	x := &Explainer{Input: in, result: result, kinds: map[*group.Target]string{}}
	for _, pkg := range packages {
		for _, r := range pkg.Rules {
			x.kinds[r.Target] = r.Kind
		}
	}
	return x
}

// Explain returns some lines on a file or a label. here is the folder where the user stands: a relative
// name is tried from there, and then from the root. A path that starts with one slash is from the root.
func (x *Explainer) Explain(name, here string) (string, error) {
	if name == "" {
		return "", errors.New("give a file or a label")
	}
	var out page
	labels := x.readings(name, here)
	for _, l := range labels {
		f, t := x.Reader.Tree.File(path.Join(l.Pkg, l.Name)), x.Groups.Find(l)
		switch {
		case l.Repo != "":
			return "", errors.New("that is in another repository, and Gazelle reads only this one")
		case t != nil:
			if t.Label() != l {
				out.line(0, "%s is merged into %s.", l, t.Label())
			}
			x.target(&out, t)
		case f != nil:
			x.file(&out, f)
		case x.Reader.Existing.Rule(l) != nil:
			out.line(0, "%s is removed, because it has no files left.", l)
		default:
			continue
		}
		return out.String(), nil
	}
	return "", x.unknown(labels)
}

// readings returns what a name may mean, the likeliest first. A file stands as a label of its folder.
func (x *Explainer) readings(name, here string) (labels []label.Label) {
	if strings.HasPrefix(name, "//") || strings.HasPrefix(name, "@") {
		return []label.Label{x.Reader.Existing.Parse(name, "")}
	}
	bases := slices.Compact([]string{here, ""})
	if rel, rooted := strings.CutPrefix(name, "/"); rooted {
		name, bases = rel, []string{""}
	}
	for _, base := range bases {
		dir, target, isLabel := strings.Cut(name, ":")
		if dir = path.Join(base, dir); dir == "." {
			dir = ""
		}
		if isLabel {
			labels = append(labels, label.New("", dir, target))
		} else if dir != "" { // as for Bazel, a folder stands for the rule of its name
			labels = append(labels, label.New("", dir, path.Base(dir)), label.New("", tree.Parent(dir), path.Base(dir)))
		} else {
			labels = append(labels, label.New("", "", x.Reader.Tree.Name))
		}
	}
	return labels
}

// unknown returns the error for a name that has no reading, with what the user may have meant.
func (x *Explainer) unknown(labels []label.Label) error {
	for _, l := range labels {
		file := path.Join(l.Pkg, l.Name)
		if info, err := fs.Stat(x.Reader.Existing.Files, file); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is not among the files that Gazelle reads: it is excluded or ignored", file)
		}
	}
	const problem = "no file or rule of this workspace has that name"
	for _, l := range labels {
		var names []string
		for _, f := range x.Reader.Tree.WithBaseName(path.Base(l.Name)) {
			names = append(names, f.Path)
		}
		if names != nil {
			return fmt.Errorf("%s. It has %s", problem, report.List(names))
		}
		for _, t := range x.Groups.Targets {
			if t.Package == l.Pkg {
				names = append(names, ":"+t.Name)
			}
		}
		if names != nil {
			return fmt.Errorf("%s. //%s has %s", problem, l.Pkg, report.List(names))
		}
	}
	return errors.New(problem)
}

// page gathers indented lines.
type page struct{ strings.Builder }

func (p *page) line(depth int, format string, args ...any) {
	fmt.Fprintf(p, "%s%s\n", strings.Repeat("  ", depth), fmt.Sprintf(format, args...))
}

// evidence adds the first few of some lines, each once, and counts the rest.
func (p *page) evidence(depth int, lines []string) {
	const shown = 3
	seen := map[string]bool{}
	for _, text := range lines {
		if !seen[text] && len(seen) < shown {
			p.line(depth, "%s", text)
		}
		seen[text] = true
	}
	if len(seen) > shown {
		p.line(depth, "and %d more", len(seen)-shown)
	}
}
