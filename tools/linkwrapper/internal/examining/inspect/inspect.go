// Package inspect lists the device images in files.
package inspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/symbol"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// Image describes one device image.
type Image struct {
	input.Origin
	Arch        string       `json:"target"`
	Features    []string     `json:"features,omitempty"`
	Format      image.Format `json:"format"`
	Version     int          `json:"version,omitempty"`
	Relocatable bool         `json:"relocatable"`
	Container   string       `json:"container,omitempty"`
	Compression blob.Method  `json:"compression,omitempty"`
	Size        int64        `json:"size"` // once expanded, except for LTO-IR
	Kernels     []Symbol     `json:"kernels"`
	Variables   []Symbol     `json:"variables"`
}

// Symbol is a kernel or a variable.
type Symbol struct {
	Name   string `json:"name"`
	Symbol string `json:"symbol"`
	Size   uint64 `json:"size,omitempty"`
}

// Read lists the images of a file in the order that it holds them.
func Read(store *blob.Store, path string) ([]Image, error) {
	var images []Image
	err := input.Members(store, input.Origin{File: path}, func(m input.Member) error {
		contents, err := input.Unpack(store, m)
		if err == image.ErrUnknown && m.InArchive {
			return nil
		}
		if err != nil {
			return err
		}
		for _, unit := range contents.Units {
			for _, i := range unit.Images {
				described, err := describe(unit, i)
				if err != nil {
					return err
				}
				images = append(images, described)
			}
		}
		return nil
	})
	return images, err
}

func describe(unit input.Unit, i input.Image) (Image, error) {
	info, err := i.Read()
	if err != nil {
		return Image{}, err
	}
	d := Image{
		Origin: unit.Origin, Arch: i.Arch.String(), Features: i.Arch.Features(), Format: info.Format, Version: info.Version,
		Relocatable: !info.Linked && !unit.Sealed, Container: i.Container, Compression: i.Compression,
		Size: cmp.Or(i.Data, i.Stored).Size(), Kernels: []Symbol{}, Variables: []Symbol{},
	}
	for _, s := range info.Symbols {
		if !s.Registered() {
			continue
		}
		list := &d.Variables
		if s.Role == image.Kernel {
			list = &d.Kernels
		}
		*list = append(*list, Symbol{symbol.Demangle(s.Name), s.Name, s.Size})
	}
	for _, list := range [][]Symbol{d.Kernels, d.Variables} {
		slices.SortFunc(list, func(a, b Symbol) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Symbol, b.Symbol)) })
	}
	return d, nil
}

// WriteJSON writes an array of images.
func WriteJSON(w io.Writer, images []Image) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(append([]Image{}, images...))
}

// WriteTable writes the images of one file: for each member a row for each image, and then its kernels, each once.
func WriteTable(w io.Writer, path string, images []Image) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if len(images) == 0 {
		fmt.Fprintf(table, "%s: no device images\n", path)
	}
	for len(images) > 0 {
		n := 1
		for n < len(images) && images[n].Origin == images[0].Origin {
			n++
		}
		writeMember(table, images[:n])
		images = images[n:]
	}
	return table.Flush()
}

func writeMember(w io.Writer, images []Image) {
	fmt.Fprintf(w, "%s\n  ARCH\tFORMAT\tBYTES\tKERNELS\tVARIABLES\n", images[0].Origin)
	var kernels []string
	for _, i := range images {
		format := []string{string(i.Format)}
		if i.Relocatable {
			format = append(format, "relocatable")
		}
		if i.Compression != "" {
			format = append(format, string(i.Compression))
		}
		fmt.Fprintf(w, "  %s\t%s\t%d\t%d\t%d\n", i.Arch, strings.Join(format, ", "), i.Size, len(i.Kernels), len(i.Variables))
		for _, kernel := range i.Kernels {
			kernels = append(kernels, kernel.Name)
		}
	}
	slices.Sort(kernels)
	for _, name := range slices.Compact(kernels) {
		fmt.Fprintf(w, "  kernel %s\n", input.Printable(name))
	}
}
