package oldbuild

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
	"rules_offload/internal/shellwords"
)

// entry is an element of a compilation database.
type entry struct {
	Directory, File, Command, Output string
	Arguments                        []string
}

func readJSON(name string, into any) error {
	text, err := readText(name)
	if err != nil {
		return err
	}
	return json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), into)
}

func readDatabase(name, root string) (*Build, error) {
	var entries []entry
	if err := readJSON(name, &entries); err != nil {
		if errors.As(err, new(*json.UnmarshalTypeError)) {
			err = errors.New("it has another form")
		}
		return nil, fmt.Errorf("it is not a compilation database, which is a JSON list of commands: %w", err)
	}
	var sources []string
	for i := range entries {
		e := &entries[i]
		if e.File == "" || e.Command == "" && len(e.Arguments) == 0 {
			return nil, fmt.Errorf(`entry %d needs a "file", and a "command" or "arguments"`, i+1)
		}
		if e.Directory = (move{}).abs(filepath.Dir(name), e.Directory); !scratchFile.MatchString(e.File) {
			sources = append(sources, move{}.abs(e.Directory, e.File))
		}
	}
	moved, err := findMove(sources, root)
	if err != nil {
		return nil, err
	}
	b := &Build{moved: moved}
	var foreign []string
	byName := map[[2]string]*Target{}
	for _, e := range entries {
		dir := moved.abs("", e.Directory)
		c, err := e.compile(dir, moved)
		if err != nil {
			return nil, fmt.Errorf("the command of %s: %w", e.File, err)
		}
		if c == nil && otherLanguage.MatchString(e.File) {
			foreign = append(foreign, filepath.Base(e.File))
		}
		if c == nil {
			continue
		}
		if unityFile.MatchString(c.File) {
			return nil, errors.New("it is of a unity build, which hides the sources. Configure with -DCMAKE_UNITY_BUILD=OFF")
		}
		found, where := targetOf(c, dir)
		key := [2]string{where, found.Name}
		if byName[key] == nil {
			byName[key], b.Targets = found, append(b.Targets, found)
		}
		byName[key].add(c)
		b.Folder = cmp.Or(b.Folder, buildFolderOf(dir, root))
	}
	if foreign != nil {
		b.Notes = append(b.Notes, "These rules do not compile "+report.List(distinct(foreign))+". Give them rules of their own language, and add those to deps.")
	}
	if b.Folder != "" {
		if home := readCache(b.Folder)["CMAKE_HOME_DIRECTORY"]; home != "" {
			b.Source = moved.abs("", home)
		}
	}
	return b, nil
}

var otherLanguage = regexp.MustCompile(`(?i)\.(f|f\d\d|for|cuf|ispc|asm|nasm|mm?|cppm|ixx|swift|rs|d)$`)

// scratchFile matches what Bear sees nvcc hand to the host compiler, and what a configure step tries out.
var scratchFile = regexp.MustCompile(`(^|/)(tmpxft_|conftest\.|CMakeScratch/|CMakeTmp/|CompilerId\w+/|meson-private/)|\.(cudafe1\.cpp|ii|o|a|so)$`)

// compile returns nil for an entry that makes no code of the project.
func (e entry) compile(dir string, moved move) (c *Compile, err error) {
	file, words := moved.abs(dir, e.File), e.Arguments
	if scratchFile.MatchString(file) {
		return nil, nil
	}
	if len(words) == 0 {
		// CMake leaves a dollar sign as it escapes it for Make and Ninja.
		if words, err = shellwords.Split(strings.ReplaceAll(e.Command, `\$$`, `\$`)); err != nil {
			return nil, err
		}
	}
	if c, err = readCommand(words, dir, file, moved); c != nil && c.Output == "" && e.Output != "" {
		c.Output = moved.abs(dir, e.Output)
	}
	return c, err
}

// add adds a compile. Bear lists one again for each compiler that a wrapper such as hipcc calls.
func (t *Target) add(c *Compile) {
	i := slices.IndexFunc(t.Compiles, func(old *Compile) bool {
		return old.File == c.File && (old.Output == c.Output || old.Output == "" || c.Output == "")
	})
	if i < 0 {
		t.Compiles = append(t.Compiles, c)
	} else if t.Compiles[i].Language == scan.CC && c.Language != scan.CC {
		t.Compiles[i] = c
	}
}

var (
	cmakeObject = regexp.MustCompile(`^(.*)/CMakeFiles/([^/]+)\.dir/`)
	unityFile   = regexp.MustCompile(`\.dir/Unity/unity_\w+\.\w+$`)
	mesonObject = regexp.MustCompile(`^(.*)/([^/]+)\.p/[^/]+$`)
	libraryFile = regexp.MustCompile(`^(?:lib)?(.+?)\.(a|so)(\.[\d.]+)?$`)
)

// targetOf returns what the name of a compile's output tells of its target, and the folder of that.
func targetOf(c *Compile, dir string) (_ *Target, where string) {
	if match := cmakeObject.FindStringSubmatch(c.Output); match != nil {
		return &Target{Name: match[2]}, match[1]
	}
	made := c.Output
	if match := mesonObject.FindStringSubmatch(c.Output); match != nil {
		made = filepath.Join(match[1], match[2])
	} else if c.Output == "" || !c.links && (filepath.Ext(c.Output) != "" || c.Image != "") { // Bear adds -c to each source of a command that links
		return &Target{Kind: Loose}, dir
	}
	if match := libraryFile.FindStringSubmatch(filepath.Base(made)); match != nil {
		return &Target{Name: match[1], Kind: map[string]Kind{"a": Archive, "so": Whole}[match[2]]}, made
	}
	return &Target{Name: filepath.Base(made), Kind: Program}, made
}

// buildFolderOf returns the build folder that a command ran in or below, or "" for a build among its sources.
func buildFolderOf(dir, root string) string {
	for at := dir; at != root && len(at) > 1; at = filepath.Dir(at) {
		entries, _ := os.ReadDir(at) // one that is gone shows nothing
		var names []string
		for _, e := range entries {
			names = append(names, e.Name())
		}
		if IsBuildFolder(names) {
			return at
		}
	}
	if tree.Within(dir, root) || strings.HasPrefix(root, dir+"/") {
		return ""
	}
	return dir
}
