package input

import (
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// The starts of the symbols by which a host object and its device link meet. The rest of each is the
// module ID, which the compiler gives to one source.
const (
	CUDARegister = "__cudaRegisterLinkedBinary"
	HIPFatbin    = "__hip_fatbin"
	HIPHandle    = "__hip_gpubin_handle"
	HIPUnit      = "__hip_cuid"
)

// OffloadEntry starts the symbols of the table that clang's new driver writes in place of registration code.
const OffloadEntry = ".offloading.entry."

// ModuleIDs returns the IDs of the sources that a host object or a device image was compiled from.
// The new driver's objects have none, so the names in their tables stand in.
func ModuleIDs(symbols []image.Symbol) []string {
	var ids []string
	for _, s := range symbols {
		for _, prefix := range []string{CUDARegister, HIPHandle, HIPUnit, OffloadEntry} {
			if id, ok := strings.CutPrefix(s.Name, prefix); ok {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
