package frombuild

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// lack is a library that the workspace must be given.
type lack struct {
	// place is the first line that includes it.
	place   string
	headers set[string]
	module  string
}

// addOutsideLibraries gives each rule the vendors' libraries and the modules that it includes or linked,
// and lists what the user must supply.
func (m *mover) addOutsideLibraries() {
	lacks, linked := map[string]*lack{}, map[string]bool{}
	for _, r := range m.rules {
		for _, b := range m.backends {
			var labels, options set[string]
			for _, s := range r.sources[b] {
				for _, inc := range s.taken {
					labels.add(m.provide(r, s, inc, lacks)...)
					if inc.Path == "dlfcn.h" {
						options.add("-ldl")
					}
				}
				if slices.Contains(s.Both, "-fopenmp") || slices.Contains(s.Host, "-fopenmp") {
					options.add("-fopenmp")
				}
			}
			for _, library := range r.libraries[b] {
				switch name := libraryName(library); {
				case impliedLibrary.MatchString(name):
				case threadsLibrary.MatchString(name):
					if !slices.ContainsFunc(r.reached(b).list, func(below *rule) bool { return below.options(b) != nil && below.options(b).Language == scan.OpenMP }) {
						options.add("-fopenmp")
					}
				case m.tree.File(m.shorten(library)) != nil && m.mayWrite(m.packageAbove(m.shorten(library))):
					m.linkPrebuilt(r, b, m.fileAt(place{path: m.shorten(library)}))
				case systemLibrary.MatchString(name):
					options.add("-l" + name)
				case m.Catalogue.Linking(name) != nil:
					labels.add(m.vendorLabel(m.Catalogue.Linking(name).Name))
				default:
					linked[library] = true
				}
			}
			r.outside[b], r.linkopts[b] = withTestMain(r, b, labels.list), options.list
		}
	}
	m.adviseOnLacks(lacks, linked)
}

var (
	// impliedLibrary matches what the toolchain or a GPU rule links unasked.
	impliedLibrary = regexp.MustCompile(`^(m|c|dl|gcc(_s|_eh)?|stdc\+\+|c\+\+|rt|pthreads?|omptarget.*|cudart|cudadevrt|culibos|amdhip64|hsa-runtime64|clang_rt\..*)$`)
	threadsLibrary = regexp.MustCompile(`^(g?omp|iomp5)$`)
	systemLibrary  = regexp.MustCompile(`^(atomic|util|resolv|quadmath|stdc\+\+fs)$`)
	libraryFile    = regexp.MustCompile(`^lib(.+?)\.(a|so)(\.[\d.]+)?$`)
)

// libraryName returns the name that -l would give a library.
func libraryName(library string) string {
	return strings.TrimSuffix(libraryFile.ReplaceAllString(path.Base(library), "$1"), "_static")
}

// linkPrebuilt gives a library of the tree that a program linked to the rules that include a header near it, or else to the program.
func (m *mover) linkPrebuilt(program *rule, b backend.Backend, library *file) {
	if library.owner == nil {
		library.owner = m.newRule(m.packageAbove(library.path), libraryName(library.path), existing.Library)
		library.owner.prebuilt, library.owner.present = library, each[bool]{true, true, true, true}
	}
	project := tree.Parent(tree.Parent(library.path))
	users := slices.DeleteFunc(slices.Clone(program.reached(b).list), func(r *rule) bool {
		return !slices.ContainsFunc(r.sources[b], func(s *source) bool {
			return slices.ContainsFunc(s.taken, func(inc inclusion) bool { return inc.file != nil && tree.Within(inc.file.path, project) })
		})
	})
	for _, r := range append(users, program) {
		if !slices.Contains(r.deps[b], library.owner) {
			r.deps[b] = append(r.deps[b], library.owner)
		}
	}
	m.forgetPaths()
}

func (m *mover) vendorLabel(name string) string {
	return "@" + m.Existing.RulesRepo + "//rules/libs:" + name
}

// provide returns the label, if any, that a source needs for a header from outside the project.
func (m *mover) provide(r *rule, s *source, inc inclusion, lacks map[string]*lack) []string {
	name, settings := path.Clean(inc.Path), m.tree.Folder(r.label.Pkg).Settings
	if inc.file != nil {
		return nil
	}
	if settings.Override != nil {
		if found, ok := settings.Override(name); ok {
			return []string{found.Rel("", r.label.Pkg).String()}
		}
	}
	if providers := m.Catalogue.Providers(name); providers != nil {
		toolkit := cmp.Or(sources.Toolkits[s.Language], sources.Toolkits[s.search.backend.Language()])
		lib := libs.Choose(providers, toolkit, s.Calls)
		if lib == nil || slices.Contains(lib.ImplicitIn, s.Language.String()) {
			return nil
		}
		if lib.NeutralName != "" && s.Language.HasQualifiers() {
			return []string{m.vendorLabel(lib.NeutralName)}
		}
		return []string{m.vendorLabel(lib.Name)}
	}
	if libs.IsSystem(name) {
		return nil
	}
	found, module := label.NoLabel, ""
	if settings.Index != nil {
		found, module = settings.Index(name)
	}
	if found == label.NoLabel {
		first, _, _ := strings.Cut(name, "/")
		key := cmp.Or(module, strings.TrimSuffix(first, path.Ext(first)))
		if lacks[key] == nil {
			lacks[key] = &lack{place: fmt.Sprintf("%s:%d", m.shorten(inc.From.Path), inc.Line), module: module}
		}
		if lacks[key].headers.add(name); module == "" {
			return nil
		}
		found = m.Registry(name)
	}
	return []string{found.String()}
}

func (m *mover) shorten(at string) string {
	if tree.Within(at, m.root) {
		return tree.Relative(m.root, at)
	}
	return at
}

var frameworkLabel = regexp.MustCompile(`^@.*:(gtest|catch2)$|^@catch2$`)

// withTestMain adds the main of its framework to the labels of a program that has none.
func withTestMain(r *rule, b backend.Backend, labels []string) []string {
	hasMain := slices.ContainsFunc(r.reached(b).list, func(below *rule) bool {
		return slices.ContainsFunc(below.sources[b], func(s *source) bool { return s.Main })
	})
	if i := slices.IndexFunc(labels, frameworkLabel.MatchString); i >= 0 && !hasMain && r.form == existing.Test {
		main := tree.ParseLabel(labels[i], "", nil)
		main.Name += "_main"
		return append(labels, main.String())
	}
	return labels
}

func (m *mover) adviseOnLacks(lacks map[string]*lack, linked map[string]bool) {
	var modules, resolves []string
	for _, key := range slices.Sorted(maps.Keys(lacks)) {
		l := lacks[key]
		maps.DeleteFunc(linked, func(name string, _ bool) bool {
			return slices.ContainsFunc(append([]string{key}, l.headers.list...), func(header string) bool { return isNamesake(libraryName(name), header) })
		})
		switch first, _, _ := strings.Cut(l.headers.list[0], "/"); {
		case l.module != "":
			modules = append(modules, fmt.Sprintf("bazel_dep(name = %q)  # for %s at %s", l.module, l.headers.list[0], l.place))
		case len(l.headers.list) > 1:
			resolves = append(resolves, fmt.Sprintf("# gazelle:resolve_regexp cc ^%s[./] //PACKAGE:TARGET\n\t    for %s at %s", regexp.QuoteMeta(strings.TrimSuffix(first, path.Ext(first))), l.headers.list[0], l.place))
		default:
			resolves = append(resolves, fmt.Sprintf("# gazelle:resolve cc %s //PACKAGE:TARGET\n\t    for %s", l.headers.list[0], l.place))
		}
	}
	if modules != nil {
		m.advise("The rules depend on these modules. Add each to MODULE.bazel, with a version:\n\t%s", strings.Join(modules, "\n\t"))
	}
	if resolves != nil {
		m.advise("These headers are of outside libraries. Name the target of each in the BUILD file at the root, and run Gazelle again:\n\t%s", strings.Join(resolves, "\n\t"))
	}
	if l := lacks[libs.MPI]; l != nil && m.Catalogue.LacksMPI(l.headers.list[0]) {
		m.advise("%s", libs.MPICure)
	}
	if len(linked) > 0 {
		m.advise("The old build also linked %s. If the link lacks symbols, add those to deps or linkopts.", strings.Join(slices.Sorted(maps.Keys(linked)), ", "))
	}
}

// isNamesake reports whether a library's name suggests that it has a header, as gtest_main's does gtest/gtest.h.
func isNamesake(library, header string) bool {
	first, _, _ := strings.Cut(strings.ToLower(header), "/")
	first, library = strings.TrimSuffix(first, path.Ext(first)), strings.ToLower(library)
	return strings.HasPrefix(library, first) || strings.HasPrefix(first, library) || first == "gtest" && strings.HasPrefix(library, "gmock")
}
