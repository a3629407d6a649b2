// Package pack writes device archives, and the host objects that carry device images into a program.
package pack

import (
	"fmt"
	"io"
	"path"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/formats/ar"
	"rules_offload/tools/linkwrapper/internal/formats/container"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// Image is a file of device code, and the architecture that it is meant for.
type Image struct {
	Arch gpu.Arch
	Path string
}

// opened is an Image that has been checked against its architecture.
type opened struct {
	Image
	data *io.SectionReader
	info *image.Info
}

func (i Image) open(j *job.Job) (o opened, err error) {
	o.Image, o.Arch = i, i.Arch.Output()
	if o.data, err = j.Store.Open(i.Path); err == nil {
		o.info, err = image.Read(o.data)
	}
	if err != nil {
		return o, fmt.Errorf("%s: %w", i.Path, err)
	}
	if !input.Suits(o.Arch, o.info) {
		return o, fmt.Errorf("%s is given for %s, but is %s for %s", i.Path, o.Arch, o.info.Format, o.info.Arch)
	}
	return o, nil
}

// Archive writes a device archive: an ar file with an offload binary for each source, which records its label and path.
func Archive(j *job.Job, output string, arch gpu.Arch, openMP bool, sources, files []string) error {
	kind := uint16(container.OffloadCUDA)
	if openMP {
		kind = container.OffloadOpenMP
	} else if arch.Vendor() == gpu.AMD {
		kind = container.OffloadHIP
	}
	var members []ar.Member
	for n, source := range sources {
		file, err := Image{arch, files[n]}.open(j)
		if err != nil {
			return err
		}
		if file.info.Linked {
			return fmt.Errorf("%s is a finished %s, and a device archive holds relocatable code", file.Path, file.info.Format)
		}
		labelled := file.Arch
		if file.info.Format == image.PTX {
			labelled = file.info.Arch
		}
		binary := container.OffloadBinary{OffloadKind: kind, Data: file.data, Strings: map[string]string{
			container.KeyTriple: triple(arch, file.host()), container.KeyArch: labelled.String(),
			container.KeyLabel: j.Label, container.KeySource: source, container.KeyVersion: container.ArchiveVersion,
		}}
		// The number keeps sources of one file name apart for `ar x`.
		name := fmt.Sprintf("%d-%s.o", n, strings.NewReplacer("\n", "_", "/", "_").Replace(path.Base(source)))
		members = append(members, ar.Member{Name: name, Data: binary.Encode(file.info.Format)})
	}
	return j.Output(output, func(w io.Writer) error { return ar.Write(w, members) })
}
