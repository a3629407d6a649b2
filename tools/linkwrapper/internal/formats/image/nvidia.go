package image

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/elf64"
)

// NVIDIA's additions to a symbol's type and st_other.
const (
	cudaObject = 13
	cudaEntry  = 0x10
	cudaSpace  = 0xe0
	cudaShared = 0x40
	cudaLocal  = 0x60
)

// nvidiaCompilerData starts the names of data that compilers make and no host registers:
// string constants, function statics, vtables and the tables of the maths library.
var nvidiaCompilerData = []string{"$", "_$_", ".", "_ZZ", "_ZTV", "_ZTT", "_ZTC", "__unnamed", "__const_$_", "__func__", "__PRETTY_FUNCTION__", "__cudart_", "__UDT", "__UFT"}

func readCubin(f *elf64.File) (*Info, error) {
	sm, err := cubinArchitecture(f)
	if err != nil {
		return nil, err
	}
	info := &Info{Format: Cubin, Arch: gpu.Arch{Kind: gpu.Cubin, SM: sm}, Linked: f.Type != elf.ET_REL, Version: int(f.ABIVersion)}
	return info, info.addELFSymbols(f, func(s elf64.Symbol) (Role, bool) {
		space := s.Other & cudaSpace
		switch {
		case s.Type == elf.STT_FUNC && s.Other&cudaEntry != 0:
			return Kernel, true
		case space == cudaShared:
			// An extern __shared__ array is sized at launch and defined nowhere.
			return Plain, s.Section != elf.SHN_UNDEF || s.Size > 0
		case s.Type != elf.STT_OBJECT && s.Type != cudaObject, space == cudaLocal,
			elf.ST_VISIBILITY(s.Other) == elf.STV_INTERNAL, hasPrefix(s.Name, nvidiaCompilerData):
			return Plain, true
		}
		return Variable, true
	})
}

// cubinArchitecture decodes e_flags. No cubin records the f suffix.
func cubinArchitecture(f *elf64.File) (sm gpu.SM, err error) {
	specific := false
	switch f.ABIVersion {
	case 7:
		// No GPU before sm_90 has the suffix, yet cuBLAS has older cubins with this bit.
		sm.Number = int(f.Flags & 0xff)
		specific = f.Flags&0x800 != 0 && sm.Number >= 90
	case 8:
		sm.Number = int(f.Flags >> 8 & 0xff)
		if specific = f.Flags&0x8 != 0; !specific {
			specific, err = compatSaysSpecific(f)
		}
	default:
		err = fmt.Errorf("a cubin of ELF ABI version %d; versions 7 and 8 are known", f.ABIVersion)
	}
	if specific {
		sm.Suffix = "a"
	}
	return sm, err
}

// compatSaysSpecific finds the a suffix where CUDA 13 keeps it, among the records of .nv.compat.
// A record is a format, an attribute and 16 bits, which in the sized format count the bytes that follow.
func compatSaysSpecific(f *elf64.File) (bool, error) {
	const sizedFormat, specificAttribute = 4, 9
	for _, section := range f.Sections {
		if section.Name != ".nv.compat" {
			continue
		}
		data, err := f.Data(section)
		if err != nil {
			return false, err
		}
		records, err := blob.Head(data, 4096)
		for len(records) >= 4 {
			size := 4
			if records[0] == sizedFormat {
				size += int(binary.LittleEndian.Uint16(records[2:]))
			} else if records[1] == specificAttribute {
				return records[2] != 0, nil
			}
			records = records[min(size, len(records)):]
		}
		return false, err
	}
	return false, nil
}

const ltoMagic = "\xed\x43\x4e\x7f"

// readLTO reads the only clear part of LTO-IR: a header of 16-bit keys and values.
func readLTO(r *io.SectionReader) (*Info, error) {
	const architectureKey, specificKey = 1, 0x20
	le := binary.LittleEndian
	header, err := blob.Head(r, 256)
	if err != nil {
		return nil, err
	}
	info := &Info{Format: LTOIR, Arch: gpu.Arch{Kind: gpu.Cubin}}
	if len(header) >= 20 {
		end := min(int(le.Uint16(header[16:])), len(header))
		for at := int(le.Uint16(header[12:])); at+4 <= end; at += 4 {
			switch key, value := le.Uint16(header[at:]), le.Uint16(header[at+2:]); {
			case key == architectureKey:
				info.Arch.SM.Number = int(value) / 10
			case key == specificKey && value == 1:
				info.Arch.SM.Suffix = "a"
			}
		}
	}
	if info.Arch.SM.Number == 0 {
		return nil, errors.New("truncated or corrupt LTO-IR: its header names no architecture")
	}
	return info, nil
}
