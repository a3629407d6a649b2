package occupancy

import "rules_offload/tools/linkwrapper/internal/examining/resources"

// multiprocessor is an NVIDIA GPU's, with all of its configurable memory given to shared memory.
type multiprocessor struct {
	sm, warps, blocks, sharedKiB int64
	barriers                     int64 // or 0 where they set no limit
}

var multiprocessors = []multiprocessor{
	{50, 64, 32, 64, 0}, {52, 64, 32, 96, 0}, {60, 64, 32, 64, 0}, {61, 64, 32, 96, 0},
	{70, 64, 32, 96, 0}, {72, 64, 32, 96, 0}, {75, 32, 16, 64, 0},
	{80, 64, 32, 164, 0}, {86, 48, 16, 100, 0}, {87, 48, 16, 164, 0}, {88, 48, 16, 100, 0}, {89, 48, 24, 100, 0},
	{90, 64, 32, 228, 64}, {100, 64, 32, 228, 64}, {101, 48, 24, 228, 24}, {103, 64, 32, 228, 64},
	{110, 48, 24, 228, 24}, {120, 48, 24, 100, 24}, {121, 48, 24, 100, 24},
}

const (
	warpSize          = 32
	registerFile      = 64 << 10
	registerGranule   = 256 // for a warp
	registerFileParts = 4   // a warp's registers lie in one
)

func nvidiaModel(sm int) (model, bool) {
	for _, m := range multiprocessors {
		if m.sm == int64(sm) {
			return m, true
		}
	}
	return nil, false
}

func (multiprocessor) sizes(largest int64) (sizes []int64) {
	for size := int64(warpSize); size < largest; size += warpSize {
		sizes = append(sizes, size)
	}
	return append(sizes, largest)
}

func (m multiprocessor) at(k resources.Kernel, threads int64) (warps, most int64, limit Limit) {
	perBlock := divideUp(threads, warpSize)
	blocks := least{min(m.blocks, m.warps/perBlock), BlockSize}

	perWarp := roundUp(max(1, k.Registers.Value)*warpSize, registerGranule)
	fitting := func(parts int64) int64 { return registerFile / parts / perWarp * parts / perBlock }
	if byRegisters := fitting(registerFileParts); m.sm == 60 && byRegisters > 0 {
		blocks.offer(fitting(2), Registers) // its file has two parts, but it launches only what sm_61 would
	} else {
		blocks.offer(byRegisters, Registers)
	}

	shared, granule := k.Shared.Value, int64(256)
	if m.sm >= 80 {
		const reserved = 1024
		if granule = 128; !k.SharedHasReserved {
			shared += reserved
		}
	}
	if shared > 0 {
		blocks.offer(m.sharedKiB<<10/roundUp(shared, granule), Shared)
	}
	if m.barriers > 0 && k.Barriers > 0 {
		blocks.offer(m.barriers/k.Barriers, Barriers)
	}
	return blocks.count * perBlock, m.warps, blocks.limit
}
