// Package image reads device images: what architecture each is for, and which symbols it defines and needs.
package image

import (
	"debug/elf"
	"errors"
	"io"
	"strings"
	"sync"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/bitcode"
	"rules_offload/tools/linkwrapper/internal/formats/elf64"
)

// Format is the file format of an image.
type Format string

// The formats.
const (
	Cubin      Format = "cubin"
	PTX        Format = "ptx"
	LTOIR      Format = "lto-ir" // NVIDIA's closed form of bitcode, whose symbols cannot be read
	CodeObject Format = "code-object"
	Bitcode    Format = "bitcode"
	SPIRV      Format = "spirv"
	HostObject Format = "host-object"
)

// Role is what a symbol is to the host.
type Role uint8

// The roles.
const (
	// Plain symbols matter only to other device code: functions, shared memory, the compiler's tables.
	Plain Role = iota
	Kernel
	// Variable is data that the host can ask for by name.
	Variable
)

func (r Role) String() string { return [...]string{"symbol", "kernel", "variable"}[r] }

// Symbol is a name that an image defines or needs.
type Symbol struct {
	Name                 string
	Role                 Role
	Defined, Weak, Local bool
	Size                 uint64 // in bytes, or 0 if the format does not say
}

// Exported reports whether the symbol can satisfy another image's need.
func (s Symbol) Exported() bool { return s.Defined && !s.Local }

// Strong reports whether a second exported definition would clash with this one.
func (s Symbol) Strong() bool { return s.Exported() && !s.Weak }

// Registered reports whether the symbol is a definition that the host asks for by name.
func (s Symbol) Registered() bool { return s.Defined && s.Role != Plain }

// Info is what an image says about itself.
type Info struct {
	Format Format
	Arch   gpu.Arch
	// Linked is true for a finished image, which cannot be linked again.
	Linked bool
	// Version is a cubin's ELF ABI version, or an AMD code object's version.
	Version int
	// EmbedsDeviceCode is true for host bitcode that has device images among its constants.
	EmbedsDeviceCode bool
	// Symbols leaves out local functions and the compiler's own local data.
	Symbols []Symbol
}

// ErrUnknown is returned for data that is in none of the formats.
var ErrUnknown = errors.New("not an object, archive or device image")

const spirvMagic = "\x03\x02\x23\x07"

// Sniff guesses an image's format from its first bytes. What it does not know may be PTX, which has no magic number.
func Sniff(r *io.SectionReader) (Format, error) {
	head, err := blob.PeekHead(r, machineEnd)
	if err != nil {
		return "", err
	}
	switch string(head[:min(4, len(head))]) {
	case elf.ELFMAG:
		return elfFormat(head)
	case bitcode.Magic:
		return Bitcode, nil
	case ltoMagic:
		return LTOIR, nil
	case spirvMagic:
		return SPIRV, nil
	}
	if bitcode.HasDamagedMagic(head) {
		return "", bitcode.ErrCorrupt
	}
	return PTX, nil
}

// Read identifies an image by its contents and reads it. Host objects, as ELF or bitcode, are read too.
func Read(r *io.SectionReader) (*Info, error) {
	format, err := Sniff(r)
	if err != nil {
		return nil, err
	}
	switch format {
	case Bitcode:
		return readBitcode(r)
	case LTOIR:
		return readLTO(r)
	case SPIRV:
		return &Info{Format: SPIRV, Arch: gpu.Arch{Kind: gpu.SPIRV}, Linked: true}, nil
	case PTX:
		return readPTX(r)
	}
	f := spareFiles.Get().(*elf64.File)
	defer spareFiles.Put(f)
	if err := f.Reset(r); err != nil {
		return nil, err
	}
	return ReadELF(f)
}

// spareFiles saves making a section table for each member of an archive.
var spareFiles = sync.Pool{New: func() any { return new(elf64.File) }}

// ReadELF is Read for an ELF file that is already open.
func ReadELF(f *elf64.File) (*Info, error) {
	switch f.Machine {
	case elf.EM_CUDA:
		return readCubin(f)
	case elf.EM_AMDGPU:
		return readCodeObject(f)
	}
	info := &Info{Format: HostObject, Arch: gpu.Arch{Kind: gpu.CPU}, Linked: f.Type != elf.ET_REL}
	return info, info.addELFSymbols(f, cpuRole)
}

// addELFSymbols adds the symbols that classify keeps, but no plain local ones.
func (info *Info) addELFSymbols(f *elf64.File, classify func(elf64.Symbol) (role Role, keep bool)) error {
	return f.Symbols(func(s elf64.Symbol) {
		if s.Name == "" || s.Type == elf.STT_SECTION || s.Type == elf.STT_FILE {
			return
		}
		role, keep := classify(s)
		if local := s.Bind == elf.STB_LOCAL; keep && (!local || role != Plain) {
			weak := s.Bind == elf.STB_WEAK || s.Section == elf.SHN_COMMON
			info.Symbols = append(info.Symbols, Symbol{strings.Clone(s.Name), role, s.Section != elf.SHN_UNDEF, weak, local, s.Size})
		}
	})
}

// hasPrefix reports whether name starts with any of the prefixes.
func hasPrefix(name string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
