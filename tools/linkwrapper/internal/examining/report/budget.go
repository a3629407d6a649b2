package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/examining/check"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// Bound is the worst value that a figure may have.
type Bound struct {
	Column
	Value int64
}

func (b Bound) String() string {
	if b.MoreIsBetter {
		return fmt.Sprintf("at least %d%s", b.Value, b.unit)
	}
	return fmt.Sprintf("at most %d%s", b.Value, b.unit)
}

// Budget is the bounds that some kernels must keep.
type Budget struct {
	Choice
	Bounds       []Bound
	AllowUnknown bool
}

// maxLines bounds each list in a verdict.
const maxLines = 40

// Hold returns a summary, or an error that lists the figures that are past their bounds or are not known.
func (r *Report) Hold(b Budget) (summary string, err error) {
	r.Kernels = slices.DeleteFunc(r.Kernels, func(k *Kernel) bool { return check.IsRuntimeKernel(k.Symbol) })
	// PTX beside machine code for the same GPU is only for GPUs that the build does not name.
	compiled := map[[2]string]bool{}
	for _, k := range r.Kernels {
		if k.Format == image.Cubin {
			compiled[gpuAndSymbol(k, "sm_")] = true
		}
	}
	if err := r.Keep(b.Choice); err != nil {
		return "", err
	}
	var over, unknown, spare []string
	judged := 0
	for _, u := range r.Unlisted {
		unknown = append(unknown, u.explain())
	}
	for _, k := range r.Kernels {
		if k.Format == image.PTX && compiled[gpuAndSymbol(k, "compute_")] {
			spare = append(spare, printable(k.Arch))
			continue
		}
		past, missing := b.judge(k)
		if over = append(over, past...); len(missing) < len(b.Bounds) {
			judged++
		}
		if missing != nil {
			unknown = append(unknown, fmt.Sprintf("%s: %s not known: %s", k.title(), strings.Join(missing, ", "), printable(k.Unknown[missing[0]])))
		}
	}
	failures := atMost(over)
	if !b.AllowUnknown && unknown != nil {
		failures = append(append(failures, atMost(unknown)...), "A figure that is not known may be past its bound. Leave out those kernels or GPUs, or set allow_unknown (--allow-unknown).")
	}
	if failures != nil {
		return "", errors.New("the budget is not kept\n  " + strings.Join(failures, "\n  "))
	}
	if judged == 0 {
		return "", errors.New("the budget judged nothing: no kernel that it chooses has machine code with these figures")
	}
	lines := []string{fmt.Sprintf("the budget is kept by %d kernels, counted once for each GPU", judged)}
	for _, bound := range b.Bounds {
		if r.SortBy(bound.Column); bound.Of(r.Kernels[0]).Known {
			lines = append(lines, fmt.Sprintf("%s %s: the nearest is %s, of %s", bound.Name, bound, bound.show(bound.Of(r.Kernels[0])), r.Kernels[0].title()))
		}
	}
	if slices.Sort(spare); spare != nil {
		lines = append(lines, "not judged: the PTX for "+strings.Join(slices.Compact(spare), ", ")+", which only later GPUs compile")
	}
	for _, line := range atMost(unknown) {
		lines = append(lines, "not judged: "+line)
	}
	return strings.Join(lines, "\n  ") + "\n", nil
}

func gpuAndSymbol(k *Kernel, prefix string) [2]string {
	return [2]string{strings.TrimRight(strings.TrimPrefix(k.Arch, prefix), "af"), k.Symbol}
}

// judge describes each figure that is past its bound, and names those that are not known.
func (b Budget) judge(k *Kernel) (past, missing []string) {
	for _, bound := range b.Bounds {
		switch f := bound.Of(k); {
		case !f.Known:
			missing = append(missing, bound.Name)
		case bound.cost(f.Value) > bound.cost(bound.Value):
			line := fmt.Sprintf("%s: %s %s, but %s", k.title(), bound.Name, bound.show(f), bound)
			if bound.MoreIsBetter && k.LimitedBy != "" {
				line += "; limited by " + printable(string(k.LimitedBy))
			}
			past = append(past, line+"; in "+place(k.Origin))
		}
	}
	return past, missing
}

func atMost(lines []string) []string {
	if len(lines) <= maxLines {
		return lines
	}
	return append(lines[:maxLines:maxLines], fmt.Sprintf("and %d more", len(lines)-maxLines))
}
