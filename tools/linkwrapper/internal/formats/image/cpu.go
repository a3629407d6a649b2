package image

import (
	"debug/elf"
	"strings"

	"rules_offload/tools/linkwrapper/internal/formats/elf64"
)

// openMPKernel starts the name of each target region. The host's fallback for a region has that name too, but is local.
const openMPKernel = "__omp_offloading_"

// cpuRole classifies the symbols of OpenMP's device code for the CPU, where clang makes what the host registers protected.
func cpuRole(s elf64.Symbol) (role Role, keep bool) {
	switch {
	case s.Bind == elf.STB_LOCAL || elf.ST_VISIBILITY(s.Other) != elf.STV_PROTECTED:
		return Plain, true
	case s.Type == elf.STT_FUNC && strings.HasPrefix(s.Name, openMPKernel):
		return Kernel, true
	case s.Type == elf.STT_OBJECT && !strings.HasPrefix(s.Name, "_ZT"): // virtual tables and type information
		return Variable, true
	}
	return Plain, true
}
