package rulescuda

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// renamedFlags gives the counterpart of each flag of @rules_cuda//cuda that an alias can go on naming.
var renamedFlags = map[string]string{"archs": "archs", "compiler": "cuda_compiler", "copts": "nvcc_copts", "host_copts": "host_copts"}

// flags translates the options of .bazelrc files. What one line becomes depends on the others.
type flags struct {
	Repos
	// aliases gives the flag of rules_cuda that each --flag_alias stands for.
	aliases map[string]string
	// values holds the last value of each flag of rules_cuda, by the config that sets it and then by its name.
	values map[string]map[string]string
	// disables is set when some line turns rules_cuda off.
	disables bool
	// remaining counts the options that each config will have.
	remaining map[string]int
}

func readFlags(repos Repos, lines []rcLine) *flags {
	f := &flags{Repos: repos, aliases: map[string]string{}, values: map[string]map[string]string{}, remaining: map[string]int{}}
	for _, line := range lines {
		for _, o := range line.options {
			if alias, label, _ := strings.Cut(o.value, "="); o.name == "--flag_alias" {
				f.aliases[alias] = f.flagName(label)
			}
		}
	}
	for _, line := range lines {
		for _, o := range line.options {
			if name, value := f.setting(o); name != "" {
				if f.values[line.config()] == nil {
					f.values[line.config()] = map[string]string{}
				}
				f.values[line.config()][name] = value
				f.disables = f.disables || name == "enable" && !isTrue(value)
			}
		}
	}
	for _, line := range lines {
		for _, o := range line.options {
			options, _ := f.translate(o, line.config())
			f.remaining[line.config()] += len(options)
		}
	}
	return f
}

// setting returns the flag of rules_cuda that an option sets, or "", with its value.
func (f *flags) setting(o rcOption) (name, value string) {
	flagOf := func(text string) string { return cmp.Or(f.flagName(text), f.aliases[text]) }
	if name = flagOf(strings.TrimPrefix(o.name, "--")); name == "" {
		return flagOf(strings.TrimPrefix(o.name, "--no")), "false"
	}
	if !o.hasValue {
		return name, "true"
	}
	return name, o.value
}

// valueUnder returns what a flag is under a config, as far as that config and the plain lines say.
func (f *flags) valueUnder(config, name string) string {
	return cmp.Or(f.values[config][name], f.values[""][name])
}

// setsArchs reports whether any line chooses GPUs.
func (f *flags) setsArchs() bool {
	for _, values := range f.values {
		if values["archs"] != "" {
			return true
		}
	}
	return false
}

// edits returns the changes to the lines of one file, and what they do not say.
func (f *flags) edits(lines []rcLine) (edits []Edit, warnings []Note) {
	for _, line := range lines {
		var before, after []string
		for _, o := range line.options {
			options, warning := f.translate(o, line.config())
			before, after = append(before, o.text), append(after, options...)
			if warning != "" {
				warnings = append(warnings, Note{line.first, warning})
			}
		}
		if slices.Equal(before, after) {
			continue
		}
		e := Edit{First: line.first, Last: line.last, Old: line.spell(before)}
		if after != nil {
			e.New = []string{line.spell(after)}
		} else if line.config() != "" && f.remaining[line.config()] == 0 {
			warnings = append(warnings, Note{line.first, fmt.Sprintf("no option of --config=%s is left, so Bazel will refuse it. Stop giving it.", line.config())})
		}
		edits = append(edits, e)
	}
	return edits, warnings
}

// translate returns the options that stand for one.
func (f *flags) translate(o rcOption, config string) (options []string, warning string) {
	if name, value := f.setting(o); name != "" {
		return f.translateSetting(name, value, config)
	}
	key, value, hasValue := strings.Cut(o.value, "=")
	switch o.name {
	case "--flag_alias":
		if name := f.flagName(value); name == "runtime" {
			return []string{spellRC(o.name, key+"="+f.library("cuda_runtime"))}, ""
		} else if renamedFlags[name] != "" {
			return []string{spellRC(o.name, key+"="+f.rule(renamedFlags[name]))}, ""
		} else if name != "" {
			return nil, ""
		}
	case "--features", "--host_features":
		if o.value == anyCompilerFeature {
			return []string{spellRC("--"+f.rule("nvcc_copts"), anyCompilerOption)}, ""
		} else if cure := idleFeatures[o.value]; cure != "" {
			return nil, fmt.Sprintf("the feature %s does nothing here: %s.", o.value, cure)
		} else if renamed := renameFeature(o.value); renamed != o.value {
			return []string{spellRC(o.name, renamed)}, ""
		}
	case "--repo_env", "--action_env":
		if key == "CUDA_PATH" || key == "CUDA_CLANG_PATH" {
			if !hasValue {
				value = "..."
			}
			tag := map[string]string{"CUDA_PATH": "cuda", "CUDA_CLANG_PATH": "llvm"}[key]
			warning = fmt.Sprintf("%s is not read. To use an installation, name its folder in MODULE.bazel: offload.%s(path = %q).", key, tag, strings.TrimSuffix(value, "/bin/clang"))
		}
	case "--copt", "--cxxopt":
		warning = "--copt and --cxxopt now reach CUDA sources too."
	}
	return []string{o.text}, warning
}

func (f *flags) translateSetting(name, value, config string) (options []string, warning string) {
	set := func(flag, value string) []string { return []string{spellRC("--"+f.rule(flag), value)} }
	switch name {
	case "enable", "archs":
		// One flag does the work of both, so each line gives what the two mean together.
		if name == "enable" && isTrue(value) && (f.values[config]["archs"] != "" || config == "" && !f.disables) {
			return nil, ""
		}
		values := map[string]string{"enable": cmp.Or(f.valueUnder(config, "enable"), "true"), "archs": f.valueUnder(config, "archs"), name: value}
		if !isTrue(values["enable"]) && (name == "enable" || f.values[config]["enable"] != "") {
			return set("archs", "none"), ""
		}
		archs, lto, err := translateArchs(values["archs"])
		if err != nil {
			return nil, fmt.Sprintf("archs is not translated: %v.", err)
		}
		if options = set("archs", strings.Join(archs, ",")); lto {
			options = append(options, "--"+f.rule("device_lto"))
		}
		return options, ""
	case "compiler", "host_copts":
		return set(renamedFlags[name], value), ""
	case "copts":
		if option, _ := splitOption(value); refusedOptions[option] != "" {
			return nil, fmt.Sprintf("%s is dropped from copts: %s.", value, refusedOptions[option])
		} else if f.valueUnder(config, "compiler") == "clang" {
			return set("clang_copts", value), ""
		}
		return set("nvcc_copts", value), ""
	case "runtime":
		if label := f.translateLabel(value); label == f.library("cuda_runtime") {
			return nil, ""
		} else if label != "" {
			return []string{spellRC("--"+f.library("cuda_runtime"), label)}, ""
		}
	}
	return nil, fmt.Sprintf("the flag %s=%s has no counterpart.", name, value)
}
