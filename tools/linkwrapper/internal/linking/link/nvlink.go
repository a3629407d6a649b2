package link

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/ar"
	"rules_offload/tools/linkwrapper/internal/formats/container"
	"rules_offload/tools/linkwrapper/internal/formats/elf64"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

type nvidia struct{}

func (nvidia) check(info *image.Info) error {
	switch {
	case info.Linked:
		return errors.New("a finished cubin, which cannot be linked again; compile it as relocatable code, with nvcc -rdc=true or ptxas -c")
	case info.Format == image.Bitcode:
		return errors.New("LLVM bitcode for NVIDIA GPUs, which nvlink cannot read; compile it without -flto and -foffload-lto")
	}
	return nil
}

// file minds that nvlink goes by suffix, and ignores bare PTX.
func (nvidia) file(m *member) (string, *io.SectionReader, error) {
	if m.format == image.Cubin {
		return ".cubin", m.data, nil
	}
	stored := m.stored
	if stored == nil {
		info, err := image.Read(m.data)
		if err != nil {
			return "", nil, err
		}
		data := m.data
		if m.format == image.PTX {
			data = io.NewSectionReader(asciiOnly{data}, 0, data.Size())
		}
		stored = container.StoreForLink(m.format, info.Arch.SM, data)
	}
	if m.format == image.LTOIR {
		return ".o", inHostObject(container.Fatbin(stored), m.position), nil
	}
	return ".fatbin", container.Fatbin(stored), nil
}

// asciiOnly blanks what an editor may have left in PTX and ptxas refuses: a byte order mark, or accents in comments.
type asciiOnly struct{ io.ReaderAt }

func (a asciiOnly) ReadAt(p []byte, offset int64) (int, error) {
	n, err := a.ReaderAt.ReadAt(p, offset)
	for i, c := range p[:n] {
		if c >= utf8.RuneSelf {
			p[i] = ' '
		}
	}
	return n, err
}

// inHostObject wraps a fatbin as nvcc would. When a link has both cubins and LTO-IR, nvlink drops
// all the LTO-IR, kernels included and with exit status 0, unless it comes in host objects.
func inHostObject(fatbin *io.SectionReader, position int32) *io.SectionReader {
	const wrapperSize = 24
	object := elf64.Object{Header: elf64.Header{Machine: elf.EM_X86_64}, Blocks: []elf64.Block{
		{Name: input.RelocatableFatbinSection, Flags: elf.SHF_ALLOC, Align: 8, Data: fatbin},
		{Name: "__nv_module_id", Flags: elf.SHF_ALLOC, Align: 1, Data: blob.Of(fmt.Appendf(nil, "_member_%d\x00", position))},
		{Name: ".nvFatBinSegment", Flags: elf.SHF_ALLOC | elf.SHF_WRITE, Align: 8, Data: blob.Of(make([]byte, wrapperSize))},
	}}
	return object.Encode()
}

func (nvidia) empty(gpu.Arch) (string, *io.SectionReader, error) {
	return ".a", blob.Of([]byte(ar.Magic)), nil
}

func (nvidia) options(l *linker) []string {
	options := []string{"-arch", l.Arch.String()}
	if !slices.ContainsFunc(l.chosen, (*member).opaque) {
		return options
	}
	// Otherwise nvlink looks for a device runtime to drop, and fails for lack of one.
	options = append(options, "-keep-system-libraries")
	if !l.wantsLTO() {
		options = append(options, "-dlto")
	}
	if path, err := exec.LookPath(l.Linker); err == nil && !l.hasLinkerOption("nvvmpath") {
		options = append(options, "-nvvmpath="+filepath.Dir(path)+"/../nvvm")
	}
	return options
}

func (l *linker) wantsLTO() bool { return l.hasLinkerOption("dlto", "lto", "link-time-opt") }

func (nvidia) responseFile(path string) []string { return []string{"--options-file", path} }

// inArchive minds that nvlink ignores the cubins in an archive, but links all of its host objects.
// The fatbin is labelled with the link's own architecture, so that nvlink judges the cubin itself, and passes over none.
func (nvidia) inArchive(l *linker, m *member) *io.SectionReader {
	return inHostObject(container.Fatbin(container.StoreForLink(image.Cubin, l.Arch.SM, m.data)), m.position)
}

func (nvidia) wholeArchive(path string) []string { return []string{path} }

func (nvidia) memberName(path, name string) string { return path + ":" + name }
