package input

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// Contents is what one member holds.
type Contents struct {
	// Host is true for host code: an object, a program or a shared library.
	Host bool
	// Linked is true for a program or a shared library, which has had its own device link.
	Linked bool
	// EntryTable is true for an object that lists its kernels in the form of LLVM 20 and later.
	EntryTable bool
	Units      []Unit
}

// Unit is the images that one source was compiled to, of which a link takes one.
type Unit struct {
	Origin
	Images []Image
	// Loose is true where the format does not mark the end of a source, so that `ld -r` may have joined several.
	Loose bool
	// Sealed is true for code that its host object registers by itself, which no device link takes.
	Sealed bool
	// OpenMP is true for target regions, which neither CUDA's runtime nor HIP's registers.
	OpenMP bool
}

// Image is device code for one architecture.
type Image struct {
	Format image.Format
	// Arch is what the container says, if there is one. Read checks it against the image.
	Arch        gpu.Arch
	Container   string
	Compression blob.Method
	// Data is the expanded image, and nil for LTO-IR in a fatbin, which only nvlink can unpack.
	Data *io.SectionReader
	// Stored is the image's entry in its fatbin, if it is in one.
	Stored *io.SectionReader

	info *image.Info
	// packed is the compressed bundle around the image, or nil.
	packed *packedBundle
}

// packedBundle is a compressed bundle's size in its file, and that of all its images once expanded.
type packedBundle struct{ size, images int64 }

// SizeInFile returns the bytes that the image takes. A bundle is compressed as a whole, so its images share its size.
func (i *Image) SizeInFile() int64 {
	size := cmp.Or(i.Stored, i.Data).Size()
	if i.packed == nil {
		return size
	}
	return int64(float64(size) * float64(i.packed.size) / float64(max(1, i.packed.images)))
}

// Read returns the image's own account of itself.
func (i *Image) Read() (*image.Info, error) {
	if i.info != nil {
		return i.info, nil
	}
	if i.Data == nil {
		return &image.Info{Format: i.Format, Arch: i.Arch}, nil
	}
	info, err := image.Read(i.Data)
	if err != nil {
		return nil, fmt.Errorf("its image for %s: %w", i.Arch, err)
	}
	if !Suits(i.Arch, info) {
		return nil, fmt.Errorf("an image that is labelled %s holds %s for %s", i.Arch, info.Format, info.Arch)
	}
	i.info = info
	return info, nil
}

// Suits reports whether an image can serve for an architecture.
func Suits(arch gpu.Arch, info *image.Info) bool {
	code := info.Arch
	switch {
	case info.Format == image.LTOIR:
		// Like PTX, it is still to be compiled.
		code.Kind = gpu.PTX
	case info.Format == image.Bitcode && code == gpu.Arch{Kind: gpu.Cubin}:
		return arch.Vendor() == gpu.NVIDIA // it names no architecture
	}
	return arch.Accepts(code)
}

// Archs lists the architectures of some images, each once.
func Archs(images []Image) string {
	var names []string
	for _, i := range images {
		if name := i.Arch.String(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
