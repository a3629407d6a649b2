package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"rules_offload/tools/linkwrapper/internal/formats/input"
)

var printable = input.Printable

// WriteTable writes a row for each kernel and GPU, but at most top rows unless that is 0, and then the sizes.
func (r *Report) WriteTable(w io.Writer, top int) error {
	out := bufio.NewWriter(w)
	shown := r.Kernels
	if top > 0 {
		shown = shown[:min(top, len(shown))]
	}
	if len(shown) == 0 {
		fmt.Fprintf(out, "%s: no kernels\n", printable(r.Title))
	} else {
		writeKernels(out, shown)
	}
	if len(shown) < len(r.Kernels) {
		fmt.Fprintf(out, "and %d more rows\n", len(r.Kernels)-len(shown))
	}
	for _, line := range reasons(shown) {
		fmt.Fprintln(out, line)
	}
	for _, u := range r.Unlisted {
		fmt.Fprintln(out, u.explain())
	}
	r.writeSizes(out)
	return out.Flush()
}

func (u Unlisted) explain() string {
	return fmt.Sprintf("%s is LTO-IR for %s, whose kernels cannot be listed before the device link", place(u.Origin), printable(u.Arch))
}

func writeKernels(w io.Writer, kernels []*Kernel) {
	header := []string{"KERNEL", "GPU"}
	for _, c := range Columns {
		header = append(header, strings.ToUpper(c.Name))
	}
	rows := [][]string{append(header, "LIMITED BY")}
	from := func(k *Kernel) string { return cmp.Or(k.Label, place(k.Origin)) }
	several := slices.ContainsFunc(kernels, func(k *Kernel) bool { return from(k) != from(kernels[0]) })
	if several {
		rows[0] = append(rows[0], "FROM")
	}
	for _, k := range kernels {
		row := []string{k.ShortName, k.Arch}
		for _, c := range Columns {
			row = append(row, c.show(c.Of(k)))
		}
		if row = append(row, string(k.LimitedBy)); several {
			row = append(row, from(k))
		}
		rows = append(rows, row)
	}
	writeRows(w, rows, 2, 2+len(Columns))
}

// writeRows aligns cells to the left, but those from one column up to another to the right.
func writeRows(w io.Writer, rows [][]string, firstNumber, endOfNumbers int) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			row[i] = printable(row[i])
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell))
			if firstNumber <= i && i < endOfNumbers {
				cell, padding = padding, cell
			}
			line.WriteString(cell + padding + "  ")
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
}

// reasons explains each question mark, once for the kernels that have it for the same reason.
func reasons(kernels []*Kernel) (lines []string) {
	of := map[string][]*Kernel{}
	for _, k := range kernels {
		for _, why := range slices.Compact(slices.Sorted(maps.Values(k.Unknown))) {
			of[why] = append(of[why], k)
		}
	}
	for _, why := range slices.Sorted(maps.Keys(of)) {
		who := of[why][0].title()
		if more := len(of[why]) - 1; more > 0 {
			who += fmt.Sprintf(", and %d more", more)
		}
		lines = append(lines, fmt.Sprintf("? is not known for %s: %s", who, printable(why)))
	}
	return lines
}

func (k *Kernel) title() string { return printable(k.ShortName) + " on " + printable(k.Arch) }

// total is the bytes of all the sizes that have one name.
type total struct {
	name  string
	bytes int64
}

// totals adds up sizes, and puts the largest first.
func totals(sizes []Size, name func(Size) string) (list []total) {
	sums := map[string]int64{}
	for _, s := range sizes {
		sums[name(s)] += s.Bytes
	}
	for name, bytes := range sums {
		list = append(list, total{name, bytes})
	}
	slices.SortFunc(list, func(a, b total) int { return cmp.Or(cmp.Compare(b.bytes, a.bytes), cmp.Compare(a.name, b.name)) })
	return list
}

func byLibrary(s Size) string { return s.Library }

func byGPU(s Size) string {
	if s.Kind == "relocatable" {
		return s.Arch + " relocatable"
	}
	return s.Arch
}

func (r *Report) writeSizes(w io.Writer) {
	const limit = 12
	if len(r.Sizes) == 0 {
		return
	}
	fmt.Fprintln(w)
	for _, by := range []struct {
		heading string
		name    func(Size) string
	}{{"GPU", byGPU}, {"library", byLibrary}} {
		var parts []string
		list := totals(r.Sizes, by.name)
		for _, t := range list[:min(limit, len(list))] {
			parts = append(parts, printable(t.name)+" "+inUnits(t.bytes))
		}
		if len(list) > limit {
			parts = append(parts, fmt.Sprintf("and %d more", len(list)-limit))
		}
		fmt.Fprintf(w, "Device code by %s: %s\n", by.heading, strings.Join(parts, ", "))
	}
}

func inUnits(bytes int64) string {
	switch {
	case bytes >= 1<<20:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	case bytes >= 1<<10:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprint(bytes, " B")
}
