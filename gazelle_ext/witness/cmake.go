package witness

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/tree"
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
	err := os.MkdirAll(query, 0o777)
	for _, object := range []string{"codemodel-v2", "toolchains-v1"} {
		err = cmp.Or(err, os.WriteFile(filepath.Join(query, object), nil, 0o666))
	}
	if err != nil {
		return fmt.Errorf("CMake cannot be asked for its targets: %w", err)
	}
	var messages strings.Builder
	command := exec.Command(cmp.Or(readCache(folder)["CMAKE_COMMAND"], "cmake"), folder)
	command.Dir, command.Stderr = folder, &messages
	if err = command.Run(); err == nil && !hasReply(folder) {
		err = fmt.Errorf("its file API, which came with version 3.14, gave no reply")
	}
	if err != nil {
		return fmt.Errorf("%s failed: %w\n%s", command, err, strings.TrimSpace(messages.String()))
	}
	return nil
}

// replyFiles returns the path of each object of the latest reply, by its kind.
func replyFiles(folder string) map[string]string {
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
	files := map[string]string{}
	for _, object := range index.Objects {
		files[object.Kind] = filepath.Join(reply, object.JSONFile)
	}
	return files
}

func hasReply(folder string) bool { return replyFiles(folder)["codemodel"] != "" }

// cmakeTarget is a target object of the file API.
type cmakeTarget struct {
	ID, Name, Type string
	Paths          struct{ Source, Build string }
	Artifacts      []struct{ Path string }
	Dependencies   []struct{ ID string }
	Link           struct {
		CommandFragments []struct{ Fragment, Role string }
	}
	Sources []struct {
		Path              string
		CompileGroupIndex *int
	}
	CompileGroups []compileGroup
}

type compileGroup struct {
	Language                string
	CompileCommandFragments []struct{ Fragment string }
	Defines                 []struct{ Define string }
	Includes                []struct {
		Path     string
		IsSystem bool
	}
}

var cmakeKinds = map[string]Kind{
	"EXECUTABLE": Program, "STATIC_LIBRARY": Archive, "SHARED_LIBRARY": Whole, "OBJECT_LIBRARY": Whole, "MODULE_LIBRARY": Plugin,
}

// reply reads the targets of one configuration.
type reply struct {
	*Build
	moved move
	// compilers holds the compiler of each language.
	compilers map[string]string
}

func readReply(folder, root string) (*Build, error) {
	files := replyFiles(folder)
	var model struct {
		Paths          struct{ Source, Build string }
		Configurations []struct {
			Name    string
			Targets []struct{ JSONFile string }
		}
	}
	if err := readJSON(files["codemodel"], &model); err != nil || len(model.Configurations) == 0 {
		return nil, fmt.Errorf("CMake's reply is damaged. Delete %s, and try again", filepath.Join(folder, apiFolder, "reply"))
	}
	chosen := model.Configurations[0]
	for _, configuration := range model.Configurations {
		if configuration.Name == "Release" {
			chosen = configuration
		}
	}
	targets := make([]cmakeTarget, len(chosen.Targets))
	var sources []string
	for i, t := range chosen.Targets {
		if err := readJSON(filepath.Join(filepath.Dir(files["codemodel"]), t.JSONFile), &targets[i]); err != nil {
			return nil, fmt.Errorf("CMake's reply is damaged: %w", err)
		}
		for _, s := range targets[i].Sources {
			if name := (move{}).abs(model.Paths.Source, s.Path); s.CompileGroupIndex != nil && !strings.HasPrefix(name, model.Paths.Build+"/_deps/") {
				sources = append(sources, name)
			}
		}
	}
	moved, err := findMove(sources, root)
	if err != nil {
		return nil, err
	}
	r := &reply{&Build{Folder: moved.abs("", model.Paths.Build), Source: moved.abs("", model.Paths.Source), Linked: true}, moved, compilersOf(folder, files)}
	if err := r.addTargets(slices.DeleteFunc(targets, func(t cmakeTarget) bool { return cmakeKinds[t.Type] == Unknown })); err != nil {
		return nil, err
	}
	if r.Folder == r.Source {
		r.Folder = ""
	}
	return r.Build, nil
}

func compilersOf(folder string, files map[string]string) map[string]string {
	cache, compilers := readCache(folder), map[string]string{}
	for language, usual := range map[string]string{"C": "cc", "CXX": "c++", "ASM": "cc", "CUDA": "nvcc", "HIP": "clang++"} {
		compilers[language] = cmp.Or(cache["CMAKE_"+language+"_COMPILER"], usual)
	}
	var described struct {
		Toolchains []struct {
			Language string
			Compiler struct{ Path string }
		}
	}
	_ = readJSON(files["toolchains"], &described) // only CMake 3.20 and later have it
	for _, t := range described.Toolchains {
		if compilers[t.Language] != "" && t.Compiler.Path != "" {
			compilers[t.Language] = t.Compiler.Path
		}
	}
	return compilers
}

func (r *reply) addTargets(described []cmakeTarget) error {
	byID, byArtifact := map[string]*Target{}, map[string]*Target{}
	for _, d := range described {
		t := &Target{Name: d.Name, Kind: cmakeKinds[d.Type], Dir: r.moved.abs(r.Source, d.Paths.Source)}
		if err := r.addSources(t, d); err != nil {
			return fmt.Errorf("target %s: %w", d.Name, err)
		}
		r.Targets, byID[d.ID] = append(r.Targets, t), t
		for _, artifact := range d.Artifacts {
			byArtifact[r.moved.abs(r.Folder, artifact.Path)] = t
		}
	}
	for _, d := range described {
		t := byID[d.ID]
		for _, dep := range d.Dependencies {
			if to := byID[dep.ID]; to != nil && (to.Kind == Archive || to.Kind == Whole) {
				t.Deps = append(t.Deps, to)
			}
		}
		r.addLinkLine(t, d, byArtifact)
	}
	return nil
}

// addLinkLine reads what a program or a shared library links.
func (r *reply) addLinkLine(t *Target, d cmakeTarget, byArtifact map[string]*Target) {
	var linked []*Target
	whole := false
	for _, f := range d.Link.CommandFragments {
		words, _ := shellwords.Split(f.Fragment) // CMake has quoted it
		for _, word := range words {
			name, isName := strings.CutPrefix(word, "-l")
			// Ninja's paths start at the top of the build folder, and Make's at the target's own.
			own := cmp.Or(byArtifact[r.moved.abs(r.Folder, word)], byArtifact[r.moved.abs(r.moved.abs(r.Folder, d.Paths.Build), word)])
			switch {
			case strings.HasSuffix(word, "whole-archive"):
				whole = !strings.HasSuffix(word, "no-whole-archive")
			case own != nil:
				// CMake repeats the archives of a cycle.
				if own.Kind == Archive && (whole || slices.Contains(linked, own)) {
					own.Kind = Whole
				}
				linked = append(linked, own)
			case isName && (f.Role == "libraries" || !slices.Contains([]string{"ineinfo", "to"}, name)):
				t.Libraries = append(t.Libraries, name)
			case !strings.HasPrefix(word, "-") && libraryFile.MatchString(filepath.Base(word)):
				t.Libraries = append(t.Libraries, r.moved.abs(r.Folder, word))
			}
		}
	}
	for _, to := range linked {
		if !slices.Contains(t.Deps, to) && to != t && to.Kind != Program {
			t.Deps = append(t.Deps, to)
		}
	}
}

func (r *reply) addSources(t *Target, d cmakeTarget) error {
	dir := r.moved.abs(r.Folder, d.Paths.Build)
	for _, s := range d.Sources {
		file := r.moved.abs(r.Source, s.Path)
		if s.CompileGroupIndex == nil || *s.CompileGroupIndex < 0 || *s.CompileGroupIndex >= len(d.CompileGroups) {
			t.Listed = append(t.Listed, file)
			continue
		}
		group := d.CompileGroups[*s.CompileGroupIndex]
		if r.compilers[group.Language] == "" {
			r.Notes = append(r.Notes, fmt.Sprintf("%s is left without its %s sources, which these rules do not compile.", t.Name, group.Language))
			continue
		}
		if err := r.addCompile(t, group, dir, file); err != nil {
			return err
		}
	}
	return r.addWrappedSources(t, d, dir)
}

func (r *reply) addCompile(t *Target, group compileGroup, dir, file string) error {
	words := []string{r.compilers[group.Language]}
	for _, define := range group.Defines {
		words = append(words, "-D"+define.Define)
	}
	for _, include := range group.Includes {
		words = append(words, map[bool]string{false: "-I", true: "-isystem"}[include.IsSystem], include.Path)
	}
	for _, f := range group.CompileCommandFragments {
		some, err := shellwords.Split(f.Fragment)
		if err != nil {
			return err
		}
		words = append(words, some...)
	}
	if language := map[string]string{"CUDA": "cuda", "HIP": "hip"}[group.Language]; language != "" {
		words = append(words, "-x", language)
	}
	c, err := readCommand(append(words, "-c"), dir, file, r.moved)
	if c != nil {
		t.Compiles = append(t.Compiles, c)
	}
	return err
}

// addWrappedSources adds the sources that cuda_add_library, hip_add_library and their like compile by a
// script. The reply has only their objects, so they get the options of the target's other sources.
func (r *reply) addWrappedSources(t *Target, d cmakeTarget, dir string) error {
	for _, file := range t.Listed {
		i := slices.IndexFunc(t.Listed, func(object string) bool { return strings.HasSuffix(object, "_generated_"+filepath.Base(file)+".o") })
		if i < 0 || tree.KindOf(file) != tree.Source {
			continue
		}
		var group compileGroup
		if len(d.CompileGroups) > 0 {
			group = d.CompileGroups[0]
		}
		script, _ := readText(strings.Replace(t.Listed[i], "/./", "/", 1) + ".cmake") // FindCUDA's has another name
		group.Language, group.CompileCommandFragments = map[bool]string{true: "HIP", false: "CUDA"}[strings.Contains(string(script), "HIP_HIPCC")], nil
		if err := r.addCompile(t, group, dir, file); err != nil {
			return err
		}
		t.Compiles[len(t.Compiles)-1].Output = t.Listed[i]
		r.Notes = append(r.Notes, fmt.Sprintf("CMake does not tell the options of %s's GPU sources, which FindCUDA or FindHIP compiles. Check its rules.", t.Name))
	}
	return nil
}
