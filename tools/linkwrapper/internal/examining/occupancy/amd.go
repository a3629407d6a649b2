package occupancy

import "rules_offload/tools/linkwrapper/internal/examining/resources"

// computeUnit is an AMD GPU's, as LLVM models it, for one size of wave.
type computeUnit struct {
	waveSize, waves    int64 // the most waves on one SIMD unit
	registers, granule int64 // vector registers for each lane of a SIMD unit, and the step in which they are given out
	sharedKiB          int64
	rdna               bool
}

func amdModel(processor string, waveSize int64) (model, bool) {
	var u computeUnit
	switch processor {
	case "gfx801", "gfx803", "gfx810", "gfx900", "gfx902", "gfx904", "gfx906", "gfx908", "gfx909", "gfx90c", "gfx9-generic":
		u = computeUnit{64, 10, 256, 4, 64, false}
	case "gfx90a", "gfx942", "gfx9-4-generic":
		u = computeUnit{64, 8, 512, 8, 64, false}
	case "gfx950":
		u = computeUnit{64, 8, 512, 8, 160, false}
	case "gfx1010", "gfx1011", "gfx1012", "gfx1013", "gfx10-1-generic":
		u = computeUnit{32, 20, 1024, 8, 64, true}
	case "gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036", "gfx10-3-generic",
		"gfx1102", "gfx1103", "gfx1150", "gfx1152", "gfx1153", "gfx11-generic":
		u = computeUnit{32, 16, 1024, 16, 64, true}
	case "gfx1100", "gfx1101", "gfx1151", "gfx1200", "gfx1201", "gfx12-generic":
		u = computeUnit{32, 16, 1536, 24, 64, true}
	default:
		return nil, false
	}
	if u.rdna && waveSize == 64 {
		u.waveSize, u.registers, u.granule = 64, u.registers/2, u.granule/2
	}
	return u, waveSize == u.waveSize
}

// sizes gives the two that clang tries, so that the figure is the one that it reports.
func (u computeUnit) sizes(largest int64) []int64 { return []int64{min(u.waveSize, largest), largest} }

func (u computeUnit) at(k resources.Kernel, threads int64) (warps, most int64, limit Limit) {
	units, barriers, shared := int64(4), int64(16), u.sharedKiB<<10
	if u.rdna && k.PairedUnits {
		barriers, shared = 2*barriers, 2*shared
	} else if u.rdna {
		units = 2
	}
	perBlock := divideUp(threads, u.waveSize)
	blocks := least{u.waves * units / perBlock, BlockSize}
	if perBlock > 1 {
		blocks.offer(barriers, BlockSize)
	}
	blocks.offer(shared/max(1, k.Shared.Value), Shared)

	waves := least{divideUp(blocks.count*perBlock, units), blocks.limit}
	waves.offer(u.registers/roundUp(max(1, k.AllocatedRegisters), u.granule), Registers)
	if !u.rdna {
		waves.offer(wavesByScalarRegisters(k.ScalarRegisters), Registers)
	}
	return waves.count, u.waves, waves.limit
}

func wavesByScalarRegisters(count int64) int64 {
	switch {
	case count <= 80:
		return 10
	case count <= 88:
		return 9
	case count <= 100:
		return 8
	}
	return 7
}
