// Package report says what each kernel takes of each GPU, and which libraries and GPUs make a file large.
// It shows that as a table, as JSON and as a web page, compares two builds, and holds kernels to a budget.
package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"rules_offload/tools/linkwrapper/internal/examining/occupancy"
	"rules_offload/tools/linkwrapper/internal/examining/resources"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// version is that of the JSON. It grows only if a field changes its meaning.
const version = 1

// Report is the kernels and the device code of some files.
type Report struct {
	Version int       `json:"kernel_report"`
	Title   string    `json:"title"`
	Kernels []*Kernel `json:"kernels"`
	Sizes   []Size    `json:"sizes"`
	// Unlisted are the images whose kernels cannot be listed.
	Unlisted []Unlisted `json:"unlisted,omitempty"`
}

// Kernel is one kernel in one image.
type Kernel struct {
	Name      string       `json:"name"`
	ShortName string       `json:"short_name"`
	Symbol    string       `json:"symbol"`
	Arch      string       `json:"target"`
	Format    image.Format `json:"format"`
	input.Origin
	resources.Usage
	ScalarRegisters int64 `json:"scalar_registers,omitempty"`
	occupancy.Result
	// Unknown has the reason for each figure that is not known.
	Unknown map[string]string `json:"unknown,omitempty"`
}

// Size is the bytes in the file of one library's device code of one kind, for one GPU.
type Size struct {
	Library string `json:"library"`
	Arch    string `json:"target"`
	Kind    string `json:"kind"`
	Bytes   int64  `json:"bytes"`
}

// Unlisted is an image of LTO-IR, which hides its symbols.
type Unlisted struct {
	input.Origin
	Arch string `json:"target"`
}

// Column is one of a kernel's figures.
type Column struct {
	Name string
	Of   func(*Kernel) resources.Figure
	// MoreIsBetter is true for a figure with a least value as its budget, and not a greatest.
	MoreIsBetter bool
	unit         string
}

// Columns lists the figures.
var Columns = []Column{
	{Name: "registers", Of: func(k *Kernel) resources.Figure { return k.Registers }},
	{Name: "spills", Of: func(k *Kernel) resources.Figure { return k.Spills }},
	{Name: "stack", Of: func(k *Kernel) resources.Figure { return k.Stack }},
	{Name: "shared", Of: func(k *Kernel) resources.Figure { return k.Shared }},
	{Name: "constant", Of: func(k *Kernel) resources.Figure { return k.Constant }},
	{Name: "code", Of: func(k *Kernel) resources.Figure { return k.Code }},
	{Name: "occupancy", Of: func(k *Kernel) resources.Figure { return k.Percent }, MoreIsBetter: true, unit: "%"},
}

// ColumnNamed finds a figure by the name that the user gave.
func ColumnNamed(name string) (Column, error) {
	var names []string
	for _, c := range Columns {
		if names = append(names, c.Name); c.Name == name {
			return c, nil
		}
	}
	return Column{}, fmt.Errorf("%q is not one of %v", name, names)
}

func (c Column) show(f resources.Figure) string {
	if !f.Known {
		return f.String()
	}
	return f.String() + c.unit
}

// cost is the figure with the sign that makes more worse.
func (c Column) cost(value int64) int64 {
	if c.MoreIsBetter {
		return -value
	}
	return value
}

// SortBy puts the worst kernels first, and those whose figure is not known last.
func (r *Report) SortBy(c Column) {
	slices.SortStableFunc(r.Kernels, func(a, b *Kernel) int {
		x, y := c.Of(a), c.Of(b)
		return cmp.Or(cmp.Compare(rank(y.Known), rank(x.Known)), cmp.Compare(c.cost(y.Value), c.cost(x.Value)))
	})
}

func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}

// library names what the user would rebuild, in the same way for any build of it.
func library(o input.Origin) string { return cmp.Or(o.Label, filepath.Base(o.File)) }

// place names a kernel's source as closely as is known.
func place(o input.Origin) string {
	o.File = filepath.Base(o.File)
	return o.String()
}

// WriteJSON writes the report as one object.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}
