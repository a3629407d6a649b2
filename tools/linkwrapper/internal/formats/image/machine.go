package image

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

// Where an ELF header has its e_machine.
const machineAt, machineEnd = 18, 20

// firstGPUOSABI is the lower of NVIDIA's two. AMD's is higher, and those of operating systems are lower.
const firstGPUOSABI = 0x33

func machineIn(head []byte) elf.Machine {
	if elf.Data(head[elf.EI_DATA]) == elf.ELFDATA2MSB {
		return elf.Machine(binary.BigEndian.Uint16(head[machineAt:]))
	}
	return elf.Machine(binary.LittleEndian.Uint16(head[machineAt:]))
}

// elfFormat tells from its first bytes what an ELF file is. To take all that is not for a GPU for host code
// would drop the kernels of a damaged or foreign image in silence.
func elfFormat(head []byte) (Format, error) {
	if len(head) < machineEnd {
		return HostObject, nil // its reader says that it is cut short
	}
	switch machine := machineIn(head); {
	case machine == elf.EM_CUDA:
		return Cubin, nil
	case machine == elf.EM_AMDGPU:
		return CodeObject, nil
	case machine != elf.EM_X86_64 && machine != elf.EM_AARCH64:
		return "", fmt.Errorf("it is for the ELF machine %s, which is not x86-64, AArch64, or a GPU of NVIDIA or AMD; rebuild it, or leave it out", machine)
	case head[elf.EI_OSABI] >= firstGPUOSABI:
		return "", fmt.Errorf("corrupt: it is for the ELF machine %s, but has the OS ABI of device code; rebuild it", machine)
	}
	return HostObject, nil
}

// HostMachine returns the processor of a host's ELF file, and EM_NONE for any other data.
func HostMachine(r *io.SectionReader) (elf.Machine, error) {
	head, err := blob.PeekHead(r, machineEnd)
	if err != nil || len(head) < machineEnd || string(head[:len(elf.ELFMAG)]) != elf.ELFMAG {
		return elf.EM_NONE, err
	}
	if format, err := elfFormat(head); format != HostObject {
		return elf.EM_NONE, err
	}
	return machineIn(head), nil
}
