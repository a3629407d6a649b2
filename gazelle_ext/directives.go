package offload

import (
	"errors"
	"fmt"
	"log"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bmatcuk/doublestar/v4"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// directive is one "# gazelle:" line.
type directive struct {
	rule.Directive
	// where is its file and line.
	where string
}

// directives holds the function that applies each of ours to a folder.
var directives = map[string]func(*folder, directive) error{
	"offload_language":       (*folder).setLanguage,
	"offload_include_root":   (*folder).addIncludeRoot,
	"offload_attach":         (*folder).attach,
	"offload_skip":           (*folder).skip,
	"offload_backend_define": (*folder).defineForBackend,
	"offload_backends": func(d *folder, line directive) (err error) {
		d.Settings.Backends, err = backend.Parse(strings.Fields(strings.ReplaceAll(line.Value, ",", " ")))
		return err
	},
	"offload_rdc": func(d *folder, line directive) error {
		return choose(&d.Settings.RDC, line.Value, "auto", "on", "off")
	},
	"offload_unresolved": func(d *folder, line directive) error {
		return choose(&d.Settings.Unresolved, line.Value, "ignore", "warn", "error")
	},
	"offload_define": func(d *folder, line directive) error { return define(&d.Settings.Defines, line.Value) },
	"offload_assume": func(d *folder, line directive) error { return define(&d.Settings.Assumed, line.Value) },
}

func directiveNames() []string {
	return slices.Concat(slices.Sorted(maps.Keys(directives)), slices.Sorted(maps.Keys(ccDirectives)))
}

// applyDirectives applies those of d's BUILD file, and returns a message for each bad one.
func (d *folder) applyDirectives() (failures []string) {
	for _, line := range d.directives() {
		switch ours, theirs := directives[line.Key], ccDirectives[line.Key]; {
		case ours != nil:
			if err := ours(d, line); err != nil {
				failures = append(failures, fmt.Sprintf("%s: gazelle:%s: %v.", line.where, line.Key, err))
			}
		case theirs != nil:
			if err := theirs(d, line.Value); err != nil {
				log.Printf("%s: gazelle:%s is ignored: %v.", line.where, line.Key, err)
			}
		case line.Key == "ignore":
			d.Untouched = true
		case line.Key == "generation_mode":
			d.Settings.UpdateOnly = line.Value == "update_only"
		}
	}
	return failures
}

// directives adds to the file's directives the line numbers that Gazelle drops.
func (d *folder) directives() (all []directive) {
	pending := d.file.Directives
	for _, stmt := range d.file.File.Stmt {
		for _, comment := range slices.Concat(stmt.Comment().Before, stmt.Comment().After) {
			if len(pending) > 0 && strings.HasPrefix(strings.TrimLeft(comment.Token[1:], " \t"), "gazelle:"+pending[0].Key) {
				where := fmt.Sprintf("%s:%d", path.Join(d.Path, path.Base(d.file.Path)), comment.Start.Line)
				all, pending = append(all, directive{pending[0], where}), pending[1:]
			}
		}
	}
	return all
}

func choose(setting *string, value string, choices ...string) error {
	if !slices.Contains(choices, value) {
		return fmt.Errorf("%q is not one of %s", value, strings.Join(choices, ", "))
	}
	*setting = value
	return nil
}

var macroName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func define(defines *[]scan.Define, text string) error {
	added := tree.ParseDefine(text)
	if !macroName.MatchString(added.Name) {
		return fmt.Errorf("%q is not NAME or NAME=VALUE", text)
	}
	*defines = append(slices.DeleteFunc(slices.Clone(*defines), func(d scan.Define) bool { return d.Name == added.Name }), added)
	return nil
}

// globAndWord splits a value at its last blank, so that the glob may hold some.
func (d *folder) globAndWord(value, usage string) (glob, word string, err error) {
	i := strings.LastIndexAny(value, " \t")
	if i < 0 {
		return "", "", fmt.Errorf("%q is not %s", value, usage)
	}
	glob, err = d.glob(strings.TrimSpace(value[:i]))
	return glob, value[i+1:], err
}

// glob returns a glob relative to the root. One with no slash matches at any depth, as in .gitignore.
func (d *folder) glob(glob string) (string, error) {
	if glob == "" || !doublestar.ValidatePattern(glob) || path.IsAbs(glob) || slices.Contains(strings.Split(glob, "/"), "..") {
		return "", fmt.Errorf("%q is not a glob of files in this folder or below", glob)
	}
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	return path.Join(globEscaper.Replace(d.Path), glob), nil
}

var globEscaper = strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

func (d *folder) setLanguage(line directive) error {
	glob, as, err := d.globAndWord(line.Value, "GLOB LANGUAGE")
	if err != nil {
		return err
	}
	choices := []string{"image", "data"}
	for lang := range scan.Languages {
		choices = slices.Insert(choices, int(lang), lang.String())
	}
	treatment := tree.Treatment{Glob: glob, As: as}
	switch {
	case strings.HasSuffix(glob, ","):
		return fmt.Errorf("%q has a blank after a comma. Write several languages as cuda,hip", line.Value)
	case strings.Contains(as, ","):
		treatment.Backends, err = backend.Parse(strings.Split(as, ","))
	default:
		err = choose(&as, as, choices...)
	}
	if err == nil {
		d.Settings.Treatments = append(slices.Clip(d.Settings.Treatments), treatment)
	}
	return err
}

func (d *folder) defineForBackend(line directive) error {
	names, macro, found := strings.Cut(strings.Replace(line.Value, "\t", " ", 1), " ")
	if !found {
		return fmt.Errorf("%q is not BACKEND NAME or BACKEND NAME=VALUE", line.Value)
	}
	backends, err := backend.Parse(strings.Split(names, ","))
	for _, b := range backends.List() {
		err = define(&d.Settings.BackendDefines[b], strings.TrimSpace(macro))
	}
	return err
}

func (d *folder) skip(line directive) error {
	if line.Value == "" {
		return errors.New("give one glob or more")
	}
	for _, word := range strings.Fields(line.Value) {
		glob, err := d.glob(word)
		if err != nil {
			return err
		}
		d.Settings.Skipped = append(slices.Clip(d.Settings.Skipped), glob)
	}
	return nil
}

func (d *folder) attach(line directive) error {
	glob, to, err := d.globAndWord(line.Value, "GLOB FILE")
	if err == nil {
		d.Attachments = append(d.Attachments, tree.Attachment{Glob: glob, To: path.Join(d.Path, to), Where: line.where})
	}
	return err
}

func (d *folder) addIncludeRoot(line directive) error {
	root := path.Join(d.Path, line.Value)
	if line.Value == "" || path.IsAbs(line.Value) || root == ".." || strings.HasPrefix(root, "../") {
		return errors.New("give a folder of the workspace, relative to this BUILD file")
	}
	if root == "." {
		return nil // always searched
	}
	if !d.isFolder(root) {
		return fmt.Errorf("%s is not a folder", root)
	}
	d.IncludeRoots = append(d.IncludeRoots, root)
	return nil
}
