// Package occupancy works out how many of a kernel's warps fit on one of a GPU's multiprocessors at once.
package occupancy

import (
	"fmt"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/examining/resources"
)

// Limit is the resource that runs out first.
type Limit string

// The limits.
const (
	Registers Limit = "registers"
	Shared    Limit = "shared"
	Barriers  Limit = "barriers"
	BlockSize Limit = "block size"
)

// Result is the occupancy at one size of block.
type Result struct {
	Percent resources.Figure `json:"occupancy"` // rounded down
	// Warps run at once, of MaxWarps. For AMD they are waves, on one SIMD unit.
	Warps     int64 `json:"warps,omitempty"`
	MaxWarps  int64 `json:"max_warps,omitempty"`
	BlockSize int64 `json:"block_size,omitempty"`
	LimitedBy Limit `json:"limited_by,omitempty"` // empty at 100 percent
}

// MaxBlockSize is the most threads that a block has on any GPU.
const MaxBlockSize = 1024

// model is a kind of GPU.
type model interface {
	// at returns the warps that run at once with blocks of a size, the most that ever do, and what keeps it from more.
	at(k resources.Kernel, threads int64) (warps, most int64, limit Limit)
	// sizes lists the sizes of block that are worth trying, up to the largest.
	sizes(largest int64) []int64
}

// Of returns the occupancy with blocks of so many threads or, for 0, with the best size that the kernel allows.
// It takes the kernel to be launched with no dynamic shared memory.
func Of(arch gpu.Arch, k resources.Kernel, threads int64) Result {
	for _, needed := range []resources.Figure{k.Registers, k.Shared} {
		if !needed.Known {
			return Result{Percent: needed}
		}
	}
	m, known := modelOf(arch, k)
	if !known {
		return Result{Percent: resources.Unknown(fmt.Sprintf("the limits of %s are not known", arch))}
	}
	largest := int64(MaxBlockSize)
	if k.MaxThreads > 0 {
		largest = min(largest, k.MaxThreads)
	}
	sizes := m.sizes(largest)
	if threads > 0 {
		sizes = []int64{threads}
	} else if k.ExactThreads {
		sizes = []int64{largest}
	}
	var best Result
	for _, size := range sizes {
		r := Result{BlockSize: size}
		if r.Warps, r.MaxWarps, r.LimitedBy = m.at(k, size); size > largest || k.ExactThreads && size != largest {
			r.Warps, r.LimitedBy = 0, BlockSize // the launch would fail
		}
		if r.Warps >= best.Warps {
			best = r
		}
	}
	if best.Percent = resources.Of(100 * best.Warps / best.MaxWarps); best.Warps == best.MaxWarps {
		best.LimitedBy = ""
	}
	return best
}

func modelOf(arch gpu.Arch, k resources.Kernel) (model, bool) {
	if arch.Kind == gpu.AMDGPU {
		return amdModel(arch.Processor, k.WaveSize)
	}
	return nvidiaModel(arch.SM.Number)
}

// least keeps the smallest of some counts, and of equal ones the first that is a resource.
type least struct {
	count int64
	limit Limit
}

func (l *least) offer(count int64, limit Limit) {
	if count < l.count || count == l.count && l.limit == BlockSize {
		*l = least{count, limit}
	}
}

func divideUp(n, by int64) int64 { return (n + by - 1) / by }

func roundUp(n, to int64) int64 { return divideUp(n, to) * to }
