package existing

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/attr"
	"rules_offload/gazelle_ext/evaluate"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

var (
	// lists holds the attributes that Gazelle adds strings to.
	lists = slices.Concat(SourceAttrs, DepAttrs, []string{"data", "includes", "defines"})
	// mergeable lists the attributes whose values Gazelle works out, and so can for a merged rule.
	mergeable = slices.Concat(SourceAttrs, DepAttrs, []string{"name", "includes", "rdc"})
	// generated lists the other attributes that Gazelle writes, and those that change nothing in a compile.
	generated = []string{"visibility", "data", "defines", "alwayslink", "language", "module_name", "strip_include_prefix", "include_prefix", "tags", "testonly", "size", "timeout"}
	// private lists the attributes that do nothing for those who depend on a rule.
	private = []string{
		"visibility", "language", "strip_include_prefix", "include_prefix", "tags", "testonly", "actual", "defines",
		"local_defines", "features", "linkstatic", "licenses", "deprecation",
	}
	// searchOption matches an option that adds a folder to the search for headers, with or without the folder.
	searchOption = regexp.MustCompile(`^(?:-I|-isystem|-iquote|-idirafter)=? *(.*)`)
	// hidingOption matches the options that make the compiler see what a scan does not.
	hidingOption = regexp.MustCompile(`^(-x|-include|-imacros|--(pre-)?include|--sysroot|@|\$)`)
	// libraryOption matches a linker option that names a library, and systemLibrary those that every toolchain has.
	libraryOption = regexp.MustCompile(`^-l|\.(a|so)\b|^\$`)
	systemLibrary = regexp.MustCompile(`^-l(m|c|dl|rt|pthread|atomic|util|stdc\+\+(fs)?|c\+\+|gomp)$`)
)

func isCompilerOptions(key string) bool { return strings.HasSuffix(key, "opts") && key != "linkopts" }

func isTrue(value evaluate.Value) bool {
	return value.Unknown || slices.ContainsFunc(value.Items, func(item evaluate.Item) bool { return item.Text != "False" && item.Text != "0" })
}

func (b *describer) describeOptions(r *Rule, call evaluate.Call, written *rule.Rule) {
	call.Attrs = b.setBackendDefinesAside(r, call.Attrs)
	for _, key := range slices.Sorted(maps.Keys(call.Attrs)) {
		value := call.Attrs[key]
		if isCompilerOptions(key) || strings.HasSuffix(key, "defines") {
			r.addOptions(key, value)
		}
		notList := !value.IsList && slices.Contains(lists, key)
		if syntax := attr.Describe(written, key); !slices.Contains(r.Closed, key) && (syntax.Kept || notList || value.Unknown && !slices.Contains(DepAttrs, key)) {
			r.Closed = append(r.Closed, key)
		}
		if slices.Contains(mergeable, key) || len(value.Items) == 0 && !value.Unknown {
			continue
		}
		r.Text += key + "=" + attr.Spell(written, key) + "\n"
		r.Customized = r.Customized || !slices.Contains(generated, key)
		r.SideEffects = r.SideEffects || !slices.Contains(private, key) && !isCompilerOptions(key) && (key != "alwayslink" || isTrue(value))
	}
	for _, key := range lists {
		if _, set := call.Attrs[key]; !set && attr.Describe(written, key).Computed { // it comes to None
			r.Closed = append(r.Closed, key)
		}
	}
	r.UnknownDeps = r.UnknownDeps || slices.ContainsFunc(splitWords(call.Attrs["linkopts"]), func(item evaluate.Item) bool {
		return libraryOption.MatchString(item.Text) && !systemLibrary.MatchString(item.Text)
	})
	r.PublicDefines = texts(call.Attrs["defines"])
	r.UnknownDefines = call.Attrs["defines"].Unknown || slices.ContainsFunc(call.Attrs["defines"].Items, func(item evaluate.Item) bool { return item.Conditional })
	r.SideEffects = r.SideEffects || call.Attrs["defines"].Unknown || r.BackendDefines != nil
	for _, dir := range texts(call.Attrs["includes"]) {
		r.Includes = append(r.Includes, path.Join("/", b.pkg.Path, dir)[1:])
	}
	r.Renaming = tree.Renaming{Strip: strings.Join(texts(call.Attrs["strip_include_prefix"]), ""), Add: strings.Join(texts(call.Attrs["include_prefix"]), "")}
	r.AlwaysLink = isTrue(call.Attrs["alwayslink"])
	r.Constrained = isTrue(call.Attrs["only_archs"]) || isTrue(call.Attrs["target_compatible_with"]) || isTrue(call.Attrs["restricted_to"]) ||
		slices.Contains(texts(call.Attrs["tags"]), "manual")
	if value, set := call.Attrs["rdc"]; set {
		r.RDC = isTrue(value)
		r.FixedRDC = slices.Contains(r.Closed, "rdc") || attr.Spell(written, "rdc") != "True"
	}
	r.TestOnly = r.Form == Test || b.pkg.DefaultTestOnly
	if value, set := call.Attrs["testonly"]; set {
		r.TestOnly = isTrue(value)
	}
	r.Visibility = b.pkg.DefaultVisibility
	if value, set := call.Attrs["visibility"]; set {
		r.Visibility = b.labels(value)
	}
}

// setBackendDefinesAside returns the attributes less the macros whose conditions the folder's directives tell.
func (b *describer) setBackendDefinesAside(r *Rule, attrs map[string]evaluate.Value) map[string]evaluate.Value {
	defines, set := attrs["defines"]
	if !set || b.folder == nil {
		return attrs
	}
	directed := slices.Concat(b.folder.Settings.BackendDefines[:]...)
	defines.Items = slices.DeleteFunc(slices.Clone(defines.Items), func(item evaluate.Item) bool {
		known := item.Conditional && slices.ContainsFunc(directed, func(d scan.Define) bool { return tree.SpellDefine(d) == item.Text })
		if known {
			r.BackendDefines = append(r.BackendDefines, item.Text)
		}
		return known
	})
	attrs = maps.Clone(attrs)
	attrs["defines"] = defines
	return attrs
}

// splitWords splits each option at its blanks, as Bazel does, and joins -D to a macro that follows it.
func splitWords(value evaluate.Value) (words []evaluate.Item) {
	for _, item := range value.Items {
		for _, word := range strings.Fields(item.Text) {
			if last := len(words) - 1; last >= 0 && words[last].Text == "-D" {
				words[last].Text += word
			} else {
				words = append(words, evaluate.Item{Text: word, Conditional: item.Conditional})
			}
		}
	}
	return words
}

// addOptions takes macros and include folders from the value of copts, defines or their like.
func (o *Options) addOptions(key string, value evaluate.Value) {
	o.UnknownOptions = o.UnknownOptions || value.Unknown
	if isCompilerOptions(key) {
		value.Items = splitWords(value)
	}
	for i, item := range value.Items {
		if !isCompilerOptions(key) {
			item.Text = "-D" + item.Text
		}
		search := searchOption.FindStringSubmatch(item.Text)
		switch define, isDefine := strings.CutPrefix(item.Text, "-D"); {
		case isDefine && item.Conditional:
			o.UnknownOptions = true
		case isDefine:
			o.Defines = append(o.Defines, tree.ParseDefine(define))
		case search != nil:
			dir := search[1]
			if dir == "" && i+1 < len(value.Items) {
				dir = value.Items[i+1].Text
			}
			if path.IsAbs(dir) || strings.Contains(dir, "$") || strings.HasPrefix(dir, "external/") {
				o.UnknownOptions = true
			} else {
				o.SearchPaths = append(o.SearchPaths, path.Join("/", dir)[1:])
			}
		default:
			o.UnknownOptions = o.UnknownOptions || hidingOption.MatchString(item.Text)
		}
	}
}
