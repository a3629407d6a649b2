package oldbuild

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rules_offload/internal/shellwords"
)

const (
	cacheName = "CMakeCache.txt"
	apiFolder = ".cmake/api/v1"
)

var cacheLine = regexp.MustCompile(`(?m)^(\w+):\w+=(.*?)\r?$`)

// readCache returns the variables of a build folder, if it has any.
func readCache(folder string) map[string]string {
	text, _ := readText(filepath.Join(folder, cacheName))
	variables := map[string]string{}
	for _, match := range cacheLine.FindAllStringSubmatch(string(text), -1) {
		variables[match[1]] = match[2]
	}
	return variables
}

// askCMake has the CMake that made a folder describe it. That configures it again, with the same settings.
func askCMake(folder string) error {
	query := filepath.Join(folder, apiFolder, "query", "client-rules_offload")
	err := cmp.Or(os.MkdirAll(query, 0o777), os.WriteFile(filepath.Join(query, "codemodel-v2"), nil, 0o666))
	if err != nil {
		return fmt.Errorf("CMake cannot be asked for its targets: %w", err)
	}
	var messages strings.Builder
	command := exec.Command(cmp.Or(readCache(folder)["CMAKE_COMMAND"], "cmake"), "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", folder)
	command.Dir, command.Stderr = folder, &messages
	if err = command.Run(); err == nil && !hasReply(folder) {
		err = fmt.Errorf("its file API, which came with version 3.14, gave no reply")
	}
	if err != nil {
		return fmt.Errorf("%s failed: %w\n%s", command, err, strings.TrimSpace(messages.String()))
	}
	return nil
}

// codeModel returns the path of the list of targets in the latest reply, or "".
func codeModel(folder string) string {
	reply := filepath.Join(folder, apiFolder, "reply")
	entries, _ := os.ReadDir(reply) // there is none until CMake is asked
	var index struct {
		Objects []struct{ Kind, JSONFile string }
	}
	for _, e := range slices.Backward(entries) {
		if strings.HasPrefix(e.Name(), "index-") && readJSON(filepath.Join(reply, e.Name()), &index) == nil {
			break
		}
	}
	for _, object := range index.Objects {
		if object.Kind == "codemodel" {
			return filepath.Join(reply, object.JSONFile)
		}
	}
	return ""
}

func hasReply(folder string) bool { return codeModel(folder) != "" }

// cmakeTarget is a target object of the file API.
type cmakeTarget struct {
	ID, Name, Type string
	Paths          struct{ Source, Build string }
	Artifacts      []struct{ Path string }
	Dependencies   []struct{ ID string }
	Link           struct {
		CommandFragments []struct{ Fragment string }
	}
	Sources []struct {
		Path        string
		IsGenerated bool
	}
	CompileGroups []struct{}
}

var cmakeKinds = map[string]Kind{
	"EXECUTABLE": Program, "STATIC_LIBRARY": Archive, "SHARED_LIBRARY": Whole, "OBJECT_LIBRARY": Whole, "MODULE_LIBRARY": Plugin,
}

// reply reads the targets of one configuration.
type reply struct {
	*Build
	// top is the build folder, which may be that of the sources too.
	top string
	// compiles holds those of the database, by the name of their target.
	compiles map[string][]*Compile
}

// addReply replaces the targets that the names of objects have suggested with those that CMake describes.
func (b *Build) addReply(folder string) error {
	var model struct {
		Paths          struct{ Source, Build string }
		Configurations []struct {
			Name    string
			Targets []struct{ JSONFile string }
		}
	}
	damaged := fmt.Errorf("CMake's reply is damaged. Delete %s, and try again", filepath.Join(folder, apiFolder, "reply"))
	if err := readJSON(codeModel(folder), &model); err != nil || len(model.Configurations) == 0 {
		return damaged
	}
	chosen := model.Configurations[0]
	for _, configuration := range model.Configurations {
		if configuration.Name == "Release" {
			chosen = configuration
		}
	}
	if len(model.Configurations) > 1 {
		b.Notes = append(b.Notes, fmt.Sprintf("Of the configurations in %s, %s is moved in.", folder, chosen.Name))
	}
	targets := make([]cmakeTarget, len(chosen.Targets))
	for i, t := range chosen.Targets {
		if readJSON(filepath.Join(folder, apiFolder, "reply", t.JSONFile), &targets[i]) != nil {
			return damaged
		}
	}
	r := &reply{b, b.moved.abs("", model.Paths.Build), map[string][]*Compile{}}
	for _, t := range b.Targets {
		for _, c := range t.Compiles {
			if len(model.Configurations) == 1 || strings.Contains(c.Output, ".dir/"+chosen.Name+"/") {
				r.compiles[t.Name] = append(r.compiles[t.Name], c)
			}
		}
	}
	b.Source, b.Targets, b.Linked = b.moved.abs("", model.Paths.Source), nil, true
	r.addTargets(slices.DeleteFunc(targets, func(t cmakeTarget) bool { return cmakeKinds[t.Type] == Unknown }))
	return nil
}

func (r *reply) addTargets(described []cmakeTarget) {
	byID, byArtifact := map[string]*Target{}, artifacts{}
	for _, d := range described {
		t := &Target{Name: d.Name, Kind: cmakeKinds[d.Type], Dir: r.moved.abs(r.Source, d.Paths.Source)}
		// A target that the database lacks is linked as an outside library would be.
		if r.addSources(t, d); t.Compiles != nil || d.CompileGroups == nil {
			r.Targets = append(r.Targets, t)
		}
		byID[d.ID] = t
		for _, artifact := range d.Artifacts {
			byArtifact.add(r.moved.abs(r.top, artifact.Path), t)
		}
	}
	for _, d := range described {
		t := byID[d.ID]
		for _, dep := range d.Dependencies {
			if to := byID[dep.ID]; to != nil && (to.Kind == Archive || to.Kind == Whole) {
				t.Deps = append(t.Deps, to)
			}
		}
		var words []string
		for _, f := range d.Link.CommandFragments {
			some, _ := shellwords.Split(f.Fragment) // CMake has quoted it
			words = append(words, some...)
		}
		// Ninja's paths start at the top of the build folder, and Make's at the target's own.
		r.readLinkLine(t, words, byArtifact, r.top, r.moved.abs(r.top, d.Paths.Build))
	}
}

func (r *reply) addSources(t *Target, d cmakeTarget) {
	t.Compiles = r.compiles[d.Name]
	for _, s := range d.Sources {
		if t.Listed = append(t.Listed, r.moved.abs(r.Source, s.Path)); s.IsGenerated {
			r.Built = append(r.Built, r.moved.abs(r.Source, s.Path))
		}
	}
	for _, file := range t.Listed {
		if i := slices.IndexFunc(t.Listed, func(object string) bool { return strings.HasSuffix(object, "_generated_"+filepath.Base(file)+".o") }); i >= 0 {
			t.Compiles = append(t.Compiles, r.readScript(t, file, t.Listed[i]))
		}
	}
}
