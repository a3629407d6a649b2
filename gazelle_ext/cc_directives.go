package offload

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// ccDirectives holds the function that applies each of gazelle_cc's directives to a folder. As there, a
// bad one is reported and then ignored.
var ccDirectives = map[string]func(*folder, string) error{
	"cc_group": func(d *folder, value string) error {
		return choose(&d.Settings.Plain.Grouping, value, "directory", "subdirectory", "unit")
	},
	"cc_group_unit_cycles": func(d *folder, value string) error {
		d.Settings.Plain.KeepCycles = value == "warn"
		return choose(&value, value, "merge", "warn")
	},
	"cc_group_subdirectory_src":     func(d *folder, value string) error { return addPattern(&d.Settings.Plain.SourceFolders, value) },
	"cc_group_subdirectory_include": func(d *folder, value string) error { return addPattern(&d.Settings.Plain.IncludeFolders, value) },
	"cc_group_subdirectory_test":    func(d *folder, value string) error { return addPattern(&d.Settings.Plain.TestFolders, value) },
	"cc_generate":                   func(d *folder, value string) error { return turnOff(&d.Settings.Plain.Off, value) },
	"cc_generate_proto":             func(d *folder, value string) error { return turnOff(&d.noProtos, value) },
	"cc_use_builtin_bzlmod_index":   func(d *folder, value string) error { return turnOff(&d.index.noRegistry, value) },
	"cc_unresolved_deps": func(d *folder, value string) error {
		return choose(&d.Settings.Plain.Unresolved, value, "ignore", "warn", "error")
	},
	"cc_parsing_errors": func(d *folder, value string) error {
		return choose(&d.Settings.Plain.ParsingErrors, value, "ignore", "warn", "error")
	},
	"cc_include_prefix":       func(d *folder, value string) error { d.Settings.Renaming.Add = value; return nil },
	"cc_strip_include_prefix": func(d *folder, value string) error { d.Settings.Renaming.Strip = value; return nil },
	"cc_indexfile":            (*folder).addIndexFile,
	"cc_platform":             (*folder).addPlatform,
	// The nearest header wins, and the plan knows the whole tree.
	"cc_ambiguous_deps": func(*folder, string) error { return nil },
	"cc_search":         func(*folder, string) error { return nil },
}

// turnOff reads the value of a directive that is true by default.
func turnOff(off *bool, value string) error {
	on, err := strconv.ParseBool(value)
	if err != nil {
		return fmt.Errorf("%q is not true or false", value)
	}
	*off = !on
	return nil
}

func addPattern(patterns *[]string, value string) error {
	switch {
	case value == "":
		*patterns = nil
	case !doublestar.ValidatePattern(value) || strings.Contains(value, "/"):
		return fmt.Errorf("%q is not a glob of one folder's name", value)
	default:
		*patterns = append(slices.Clip(*patterns), value)
	}
	return nil
}

func (d *folder) addIndexFile(value string) error {
	if value == "" {
		d.index.files = nil
		return nil
	}
	if filepath.IsAbs(value) {
		return errors.New("give a path relative to the root of the workspace")
	}
	return d.index.load(filepath.Join(cmp.Or(d.config.WorkDir, d.config.RepoRoot), value))
}

func (d *folder) addPlatform(value string) error {
	platforms, words := &d.Settings.Plain.Platforms, strings.Fields(value)
	if len(words) == 0 {
		*platforms = nil
		return nil
	}
	if len(words) < 3 {
		return fmt.Errorf("%q is not OS ARCH CONSTRAINT [MACRO...]", value)
	}
	p := tree.Platform{Platform: scan.Platform{OS: words[0], Arch: words[1]}, Condition: words[2]}
	for _, macro := range words[3:] {
		if err := define(&p.Defines, macro); err != nil {
			return err
		}
	}
	if err := p.Check(); err != nil {
		return err
	}
	*platforms = append(slices.DeleteFunc(slices.Clone(*platforms), func(old tree.Platform) bool { return old.OS == p.OS && old.Arch == p.Arch }), p)
	return nil
}
