package offload

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"sync"

	"github.com/EngFlow/gazelle_cc/language/cc"
	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/plan/tree"
)

// headerIndex tells which target of another repository has a header.
type headerIndex struct {
	// files holds the contents of each cc_indexfile.
	files      []map[string]candidates
	noRegistry bool
}

// candidates lists the targets that have a header. gazelle_cc wrote one label up to 0.5, and a list since.
type candidates []string

func (c *candidates) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		*c = candidates{""}
		return json.Unmarshal(text, &(*c)[0])
	}
	return json.Unmarshal(text, (*[]string)(c))
}

// choose takes the first, as gazelle_cc does, unless they are of several repositories.
func (c candidates) choose(self []string) label.Label {
	chosen := label.NoLabel
	for i, text := range c {
		if target := tree.ParseLabel(text, "", self); i == 0 {
			chosen = target
		} else if target.Repo != chosen.Repo {
			return label.NoLabel
		}
	}
	return chosen
}

func (x *headerIndex) load(file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var labels map[string]candidates
	if err := json.Unmarshal(text, &labels); err != nil {
		return fmt.Errorf("%s is not a JSON object from headers to labels: %w", file, err)
	}
	x.files = append(slices.Clip(x.files), labels)
	return nil
}

// find returns the target that has a header. When the workspace does not depend on its module, it
// returns the module's name alone.
func (x *headerIndex) find(c *config.Config, header string) (found label.Label, missingModule string) {
	for _, labels := range x.files {
		if targets := labels[header]; len(targets) > 0 {
			return targets.choose(repoNames(c)), ""
		}
	}
	if x.noRegistry {
		return label.NoLabel, ""
	}
	found = registered(header)
	switch apparent := c.ModuleToApparentName(found.Repo); {
	case found == label.NoLabel || found.Repo == c.RepoName:
		return label.NoLabel, ""
	case apparent != "":
		return label.New(apparent, found.Pkg, found.Name), ""
	}
	return label.NoLabel, found.Repo
}

// registered returns the target of the Bazel Central Registry that has a header, if any, under its module's own name.
func registered(header string) label.Label {
	entry := registry().MapIndex(reflect.ValueOf(header))
	if !entry.IsValid() {
		return label.NoLabel
	}
	return label.New(entry.FieldByName("Repo").String(), entry.FieldByName("Pkg").String(), entry.FieldByName("Name").String())
}

// registry returns gazelle_cc's map from the headers of the Bazel Central Registry to their labels. It
// does not export the map, so a test watches the field's name. Loading it takes a while.
var registry = sync.OnceValue(func() reflect.Value {
	return reflect.ValueOf(cc.NewLanguage()).Elem().FieldByName("bzlmodBuiltInIndex")
})
