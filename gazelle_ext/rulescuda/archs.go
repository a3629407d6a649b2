package rulescuda

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"
)

var archPattern = regexp.MustCompile(`^(sm|compute|lto)_((\d+)[af]?)$`)

// arch is one name in rules_cuda's list of architectures, such as sm_90a.
type arch struct {
	prefix, version string
	number          int
}

func readArchs(text string) (archs []arch, err error) {
	for _, name := range strings.Split(text, ",") {
		found := archPattern.FindStringSubmatch(strings.TrimSpace(name))
		if found == nil {
			return nil, fmt.Errorf("%q is not an architecture such as sm_80", name)
		}
		number, _ := strconv.Atoi(found[3]) // it is all digits
		archs = append(archs, arch{found[1], found[2], number})
	}
	return archs, nil
}

// translateArchs returns the architectures that give the same device code as a value of rules_cuda's archs, and
// whether that asks for link-time optimization.
func translateArchs(value string) (names []string, lto bool, err error) {
	for _, group := range strings.Split(value, ";") {
		if strings.TrimSpace(group) == "" {
			continue
		}
		before, after, hasSource := strings.Cut(group, ":")
		if !hasSource {
			after = before
		}
		sources, err := readArchs(before)
		if err != nil {
			return nil, false, err
		}
		archs, err := readArchs(after)
		if err != nil {
			return nil, false, err
		}
		// All of a group's machine code is made from one PTX: the named one, or else the lowest.
		source := slices.MinFunc(sources, func(a, b arch) int { return cmp.Or(a.number-b.number, cmp.Compare(a.version, b.version)) })
		for _, a := range archs {
			name := "sm_" + a.version
			if lto = lto || a.prefix == "lto"; a.prefix == "compute" {
				name = "compute_" + a.version
			} else if a.version != source.version {
				name += ":compute_" + source.version
			}
			if !slices.ContainsFunc(names, func(known string) bool { return processor(known) == processor(name) }) {
				names = append(names, name)
			}
		}
	}
	return names, lto, nil
}

// processor returns an architecture's name without the PTX that it is made from.
func processor(architecture string) string {
	name, _, _ := strings.Cut(architecture, ":")
	return name
}

// archSorter turns a rule's archs, which replace the configured ones, into only_archs, which picks among them.
var archSorter = &sorter{
	home: "only_archs",
	sort: func(r *rewriter, list []bzl.Expr, under compiler) sorted {
		out := sorted{}
		for _, x := range list {
			names, lto, err := translateArchs(textOf(x))
			if err != nil || !is[*bzl.StringExpr](x) {
				out.add(r.unreadArchs(x, under)[0], x)
				continue
			}
			r.warn(x, "only_archs picks among the configured GPUs, where archs replaced them. The archs flag must have %s.", strings.Join(names, ","))
			if lto {
				r.warn(x, "lto_ in archs has no counterpart for one rule. Set --%s.", r.rule("device_lto"))
			}
			for i := range names {
				names[i] = processor(names[i])
			}
			out.add("only_archs", respellAll(x, names)...)
		}
		return out
	},
	unread: (*rewriter).unreadArchs,
}

func (r *rewriter) unreadArchs(x bzl.Expr, _ compiler) []string {
	r.warn(x, "%s is now in only_archs, untranslated. That takes one name such as sm_80 in each string, and picks among the configured GPUs.", oneLine(x))
	return []string{"only_archs"}
}
