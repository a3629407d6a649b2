package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/symbol"
)

// pairs finds each kernel's self in an earlier build, and also returns the old kernels that are left over.
// It tries first for one from the same source. Namesakes, such as one function's target regions, pair in their order.
func pairs(old, now []*Kernel) (before map[*Kernel]*Kernel, gone []*Kernel) {
	inOrder := func(kernels []*Kernel) []*Kernel {
		return slices.SortedStableFunc(slices.Values(kernels), func(a, b *Kernel) int {
			return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
		})
	}
	old, now = inOrder(old), inOrder(now)
	lasting := map[string]string{}
	for _, k := range slices.Concat(old, now) {
		if _, met := lasting[k.Name]; !met {
			lasting[k.Name] = symbol.Lasting(k.Name)
		}
	}
	before = map[*Kernel]*Kernel{}
	taken := map[*Kernel]bool{}
	for _, key := range []func(*Kernel) [5]string{
		func(k *Kernel) [5]string { return [5]string{lasting[k.Name], k.Arch, k.Label, k.Source, k.Member} },
		func(k *Kernel) [5]string { return [5]string{lasting[k.Name], k.Arch} },
	} {
		waiting := map[[5]string][]*Kernel{}
		for _, k := range old {
			if !taken[k] {
				waiting[key(k)] = append(waiting[key(k)], k)
			}
		}
		for _, k := range now {
			if queue := waiting[key(k)]; before[k] == nil && len(queue) > 0 {
				before[k], taken[queue[0]], waiting[key(k)] = queue[0], true, queue[1:]
			}
		}
	}
	return before, slices.DeleteFunc(old, func(k *Kernel) bool { return taken[k] })
}

// changes describes the figures that got worse, or can no longer be compared, and says whether any got better.
func changes(old, now *Kernel) (worse []string, better bool) {
	for _, c := range Columns {
		was, is := c.Of(old), c.Of(now)
		if was.Known != is.Known || is.Known && c.cost(is.Value) > c.cost(was.Value) {
			worse = append(worse, fmt.Sprintf("%s %s -> %s", c.Name, c.show(was), c.show(is)))
		} else if was.Value != is.Value {
			better = true
		}
	}
	return worse, better
}

// WriteGrowth writes what grew since an earlier build, in at most top rows unless that is 0, and counts the rest.
func (r *Report) WriteGrowth(w io.Writer, old *Report, top int) error {
	before, gone := pairs(old.Kernels, r.Kernels)
	var grown, added [][]string
	shrank, unknown := 0, 0
	for _, k := range r.Kernels {
		if before[k] == nil {
			added = append(added, []string{k.ShortName, k.Arch, fmt.Sprintf("new: registers %s, spills %s, code %s", k.Registers, k.Spills, k.Code)})
			continue
		}
		switch worse, better := changes(before[k], k); {
		case worse != nil:
			grown = append(grown, []string{k.ShortName, k.Arch, strings.Join(worse, ", ")})
		case better:
			shrank++
		case len(k.Unknown) > 0:
			unknown++
		}
	}
	out := bufio.NewWriter(w)
	if rows := slices.Concat(grown, added); len(rows) > 0 {
		writeRows(out, append([][]string{{"KERNEL", "GPU", "WHAT GREW"}}, rows[:min(cmp.Or(top, len(rows)), len(rows))]...), 0, 0)
		fmt.Fprintln(out)
	}
	same := len(before) - len(grown) - shrank - unknown
	fmt.Fprintf(out, "Kernels, counted once for each GPU: %d grew, %d new, %d shrank, %d gone, %d the same", len(grown), len(added), shrank, len(gone), same)
	if unknown > 0 {
		fmt.Fprintf(out, ", %d with figures that neither build holds", unknown)
	}
	fmt.Fprintln(out)
	for _, u := range slices.Concat(old.Unlisted, r.Unlisted) {
		fmt.Fprintln(out, "not compared:", u.explain())
	}
	writeSizeGrowth(out, old.Sizes, r.Sizes)
	return out.Flush()
}

func writeSizeGrowth(w io.Writer, old, now []Size) {
	whole := func(Size) string { return "in all" }
	groups := []func(Size) string{whole, byGPU}
	// Two files that no build describes are libraries of their own names, which need not be the same.
	if len(totals(old, byLibrary)) > 1 || len(totals(now, byLibrary)) > 1 {
		groups = append(groups, byLibrary)
	}
	rows := [][]string{{"DEVICE CODE", "BYTES BEFORE", "NOW", "CHANGE"}}
	for i, name := range groups {
		was := map[string]int64{}
		for _, t := range totals(old, name) {
			was[t.name] = t.bytes
		}
		for _, t := range totals(now, name) {
			if i == 0 || t.bytes > was[t.name] {
				rows = append(rows, []string{t.name, fmt.Sprint(was[t.name]), fmt.Sprint(t.bytes), fmt.Sprintf("%+d", t.bytes-was[t.name])})
			}
		}
	}
	if len(rows) > 1 {
		fmt.Fprintln(w)
		writeRows(w, rows, 1, 4)
	}
}
