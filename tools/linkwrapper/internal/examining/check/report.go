package check

import (
	"errors"
	"fmt"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/symbol"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// The bounds on a report, since one wrong ID makes every name of a source disagree.
const (
	maxProblems = 40
	maxSample   = 3
)

const detail = "\n      "

// report is what a check has found.
type report struct {
	problems, cures []string
	unused          []string   // sources that the linker rightly left out
	unread          []string   // shared libraries that are loaded, but not judged
	found           []gpu.Arch // of the images that some architecture loads
	served          []gpu.Arch // that load some image
	counts          [image.Variable + 1]int
	images          int
}

func (r *report) fault(cure, format string, values ...any) {
	r.problems = append(r.problems, fmt.Sprintf(format, values...))
	if cure != "" {
		r.cures = with(r.cures, cure)
	}
}

func (r *report) verdict() (summary string, err error) {
	if len(r.problems) > 0 {
		lines := append([]string{"host code and device images disagree"}, atMost(maxProblems, r.problems)...)
		return "", errors.New(strings.Join(append(lines, r.cures...), "\n  "))
	}
	summary = fmt.Sprintf("host and device agree: kernels %d, variables %d, images %d, architectures %s\n", r.counts[image.Kernel], r.counts[image.Variable], r.images, names(r.found))
	if len(r.unused) > 0 {
		summary += "not linked, since nothing refers to them: " + strings.Join(atMost(maxProblems, r.unused), ", ") + "\n"
	}
	if len(r.unread) > 0 {
		summary += "loaded, but not judged: " + input.Printable(strings.Join(r.unread, ", ")) + "\n"
	}
	return summary, nil
}

func atMost(limit int, lines []string) []string {
	if len(lines) <= limit {
		return lines
	}
	return append(lines[:limit:limit], fmt.Sprintf("and %d more", len(lines)-limit))
}

func sample(lines []string) string { return detail + strings.Join(atMost(maxSample, lines), detail) }

// place says where code came from, if that is known.
func place(owners []*source) string {
	var origins []string
	for _, s := range owners {
		origins = with(origins, s.origin.String())
	}
	if origins == nil {
		return ""
	}
	return detail + "in " + strings.Join(atMost(maxSample, origins), ", ")
}

func display(name string) string { return input.Printable(symbol.Demangle(name)) }

// spelling shows the symbol itself, since two that disagree may demangle alike.
func spelling(name string) string {
	if symbol.Demangle(name) == name {
		return ""
	}
	return detail + "symbol " + input.Printable(name)
}

func names(archs []gpu.Arch) string {
	var all []string
	for _, arch := range archs {
		all = append(all, arch.String())
	}
	if all == nil {
		return "none"
	}
	return strings.Join(all, ", ")
}
