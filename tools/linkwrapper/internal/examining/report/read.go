package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/base/symbol"
	"rules_offload/tools/linkwrapper/internal/examining/check"
	"rules_offload/tools/linkwrapper/internal/examining/occupancy"
	"rules_offload/tools/linkwrapper/internal/examining/resources"
	"rules_offload/tools/linkwrapper/internal/examining/startup"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// File is something to report on: whatever may hold device code, or the JSON of an earlier report.
type File struct {
	Path     string
	Manifest string // what the build linked it from, or empty
}

// ofTheLink stands for a library, for the part of a device link's image that is no kernel's code.
const ofTheLink = "(device link: functions, data and tables)"

type reader struct {
	*Report
	job        *job.Job
	blockSize  int64
	provenance *check.Provenance // of the file that is being read, or nil
	sizes      map[Size]int64    // by a Size of no bytes
	names      map[string][2]string
}

// Read reports on files. Occupancy is for blocks of blockSize threads or, with 0, for each kernel's best size.
func Read(j *job.Job, files []File, blockSize int64) (*Report, error) {
	r := reader{Report: &Report{Version: version, Kernels: []*Kernel{}, Sizes: []Size{}}, job: j, blockSize: blockSize, sizes: map[Size]int64{}, names: map[string][2]string{}}
	var titles []string
	for _, file := range files {
		if err := r.addFile(file); err != nil {
			return nil, err
		}
		titles = append(titles, file.Path)
	}
	r.Title = cmp.Or(j.Label, strings.Join(titles, ", "))
	for size, bytes := range r.sizes {
		size.Bytes = bytes
		r.Sizes = append(r.Sizes, size)
	}
	slices.SortFunc(r.Sizes, func(a, b Size) int {
		return cmp.Or(cmp.Compare(a.Library, b.Library), compareArchs(a.Arch, b.Arch), cmp.Compare(a.Kind, b.Kind))
	})
	numberNamesakes(r.Kernels)
	slices.SortStableFunc(r.Kernels, func(a, b *Kernel) int {
		if a.ShortName != b.ShortName {
			return cmp.Compare(a.ShortName, b.ShortName)
		}
		return compareArchs(a.Arch, b.Arch)
	})
	return r.Report, nil
}

// compareArchs puts sm_90 before sm_100, and gfx90a before gfx1100.
func compareArchs(a, b string) int {
	parts := func(name string) (family string, length int) {
		processor, _, _ := strings.Cut(name, ":")
		if family = processor; len(family) > 2 {
			family = family[:2]
		}
		if family != "gf" {
			processor = strings.TrimRight(processor, "af")
		}
		return family, len(processor)
	}
	familyA, lengthA := parts(a)
	familyB, lengthB := parts(b)
	return cmp.Or(cmp.Compare(familyB, familyA), cmp.Compare(lengthA, lengthB), cmp.Compare(a, b))
}

// numberNamesakes tells apart the kernels whose names were shortened to the same text.
func numberNamesakes(kernels []*Kernel) {
	namesakes := map[string]map[string]int{}
	for _, k := range kernels {
		if namesakes[k.ShortName] == nil {
			namesakes[k.ShortName] = map[string]int{}
		}
		namesakes[k.ShortName][k.Name] = 0
	}
	for _, numbers := range namesakes {
		for i, name := range slices.Sorted(maps.Keys(numbers)) {
			numbers[name] = i + 1
		}
	}
	for _, k := range kernels {
		if numbers := namesakes[k.ShortName]; len(numbers) > 1 {
			k.ShortName = fmt.Sprintf("%s #%d", k.ShortName, numbers[k.Name])
		}
	}
}

func (r *reader) addFile(file File) (err error) {
	origins := []input.Origin{{File: file.Path}}
	if r.provenance = nil; file.Manifest != "" {
		if r.provenance, err = check.Trace(r.job, file.Path, file.Manifest); errors.Is(err, startup.ErrForeign) {
			return nil // a script, from another language's rule
		} else if err != nil {
			return err
		}
		origins = r.provenance.Files
	}
	for _, origin := range origins {
		if err := input.Members(r.job.Store, origin, r.addMember); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) addMember(m input.Member) error {
	if head, _ := blob.Head(m.Data, 1); !m.InArchive && bytes.ContainsAny(head, "{[") {
		return r.addSaved(m.Data)
	}
	contents, err := input.Unpack(r.job.Store, m)
	if err == image.ErrUnknown && m.InArchive {
		return nil
	}
	deviceLinked := contents.Linked && slices.ContainsFunc(contents.Units, func(u input.Unit) bool { return u.Sealed })
	for i := 0; err == nil && i < len(contents.Units); i++ {
		err = r.addUnit(contents.Units[i], deviceLinked && !contents.Units[i].Sealed)
	}
	return err
}

func (r *reader) addSaved(data *io.SectionReader) error {
	var saved Report
	err := json.NewDecoder(blob.Tail(data, 0)).Decode(&saved)
	switch {
	case err != nil || saved.Version != version || slices.Contains(saved.Kernels, nil):
		return errors.New(`it is not a report that "inspect --kernels --json" of this release can read; make it again`)
	case r.blockSize != 0:
		return errors.New("a saved report has its occupancy already, so give the program itself with --block-size")
	}
	for _, k := range saved.Kernels {
		_, k.ShortName = symbol.Kernel(k.Symbol)
	}
	r.Kernels, r.Unlisted = append(r.Kernels, saved.Kernels...), append(r.Unlisted, saved.Unlisted...)
	for _, s := range saved.Sizes {
		r.sizes[Size{s.Library, s.Arch, s.Kind, 0}] += s.Bytes
	}
	return nil
}

// addUnit adds one source's images, or a device link's. Of a source that went into the file's device link, only the PTX may still run.
func (r *reader) addUnit(unit input.Unit, linkedAlready bool) error {
	ofManySources := false
	if r.provenance != nil {
		origin, found, err := r.provenance.OfUnit(unit)
		if err != nil {
			return err
		}
		if ofManySources = !found && unit.Label == ""; found {
			origin.File = cmp.Or(origin.File, unit.File)
			unit.Origin = origin
		}
	}
	for _, i := range unit.Images {
		info, err := i.Read()
		if err != nil {
			return err
		}
		kind := kindOf(info)
		var kernels []*Kernel
		switch {
		case linkedAlready && !info.Linked && info.Format != image.PTX:
		case info.Format == image.LTOIR:
			r.Unlisted = append(r.Unlisted, Unlisted{unit.Origin, i.Arch.String()})
		case i.Arch.Kind != gpu.CPU:
			if kernels, err = r.kernels(unit.Origin, i, info); err != nil {
				return fmt.Errorf("its image for %s: %w", i.Arch, err)
			}
		}
		r.Kernels = append(r.Kernels, kernels...)
		size := Size{library(unit.Origin), i.Arch.String(), kind, 0}
		if ofManySources && info.Linked {
			r.shareOut(size, i, kernels)
		} else {
			r.sizes[size] += i.SizeInFile()
		}
	}
	return nil
}

// shareOut gives each kernel of a device link its source, and that source's library the kernel's part of the image.
func (r *reader) shareOut(size Size, i input.Image, kernels []*Kernel) {
	rest, found := i.SizeInFile(), len(kernels) == 0
	for _, k := range kernels {
		origin, known := r.provenance.OfKernel(k.Symbol)
		if !known {
			continue
		}
		origin.File = cmp.Or(origin.File, k.File)
		k.Origin, found = origin, true
		part := min(rest, int64(float64(k.Code.Value)*float64(i.SizeInFile())/float64(i.Data.Size())))
		r.sizes[Size{library(origin), size.Arch, size.Kind, 0}] += part
		rest -= part
	}
	if found {
		size.Library = ofTheLink
	}
	r.sizes[size] += rest
}

func kindOf(info *image.Info) string {
	switch {
	case info.Format == image.PTX:
		return "PTX"
	case info.Linked:
		return "machine code"
	}
	return "relocatable"
}

func (r *reader) kernels(origin input.Origin, i input.Image, info *image.Info) ([]*Kernel, error) {
	used, err := resources.Read(i.Data, info)
	var kernels []*Kernel
	for _, u := range used {
		names, met := r.names[u.Symbol]
		if !met {
			names[0], names[1] = symbol.Kernel(u.Symbol)
			r.names[u.Symbol] = names
		}
		k := &Kernel{
			Name: names[0], ShortName: names[1], Symbol: u.Symbol, Arch: i.Arch.String(), Format: info.Format, Origin: origin,
			Usage: u.Usage, ScalarRegisters: u.ScalarRegisters, Result: occupancy.Of(i.Arch, u, r.blockSize),
		}
		for _, c := range Columns {
			if f := c.Of(k); !f.Known {
				if k.Unknown == nil {
					k.Unknown = map[string]string{}
				}
				k.Unknown[c.Name] = f.Why
			}
		}
		kernels = append(kernels, k)
	}
	return kernels, err
}
