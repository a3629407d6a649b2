package link

import (
	"crypto/md5"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"rules_offload/internal/testtools"
)

const hipSource = `#include <hip/hip_runtime.h>
__device__ int f_NUMBER(int x) { return 3 * x + 1; }
extern "C" __global__ void kernel_f_NUMBER(int *p) { p[threadIdx.x] = f_NUMBER(p[threadIdx.x]); }
`

// Both contenders go from the objects to a program, at the same optimization level and with the same host link.
func BenchmarkHIPObjects(tb *testing.B) {
	const count, cuid = 200, "bench"
	b := newBench(tb)
	rocm := testtools.ROCm(b)
	clang := "clang++ --no-default-config -O3 --rocm-path=" + rocm
	const archs = " -fgpu-rdc --offload-arch=gfx90a --offload-arch=gfx1100 "
	b.write("one.hip", hipSource)
	b.write("main.cc", "int main() {}")
	b.run(clang + " -c main.cc; " + clang + archs + "-fPIC -cuid=" + cuid + " -c one.hip" + `
		for t in gfx90a gfx1100; do objcopy --dump-section __CLANG_OFFLOAD_BUNDLE__hip-amdgcn-amd-amdhsa--$t=one.$t one.o copy; done`)
	hash := md5.Sum([]byte(cuid))
	moduleID := fmt.Sprintf("%016x", binary.LittleEndian.Uint64(hash[:]))
	for _, suffix := range []string{".o", ".gfx90a", ".gfx1100"} {
		one := b.read("one" + suffix)
		for i := range count {
			b.write(function(i)+suffix, strings.NewReplacer(placeholder, function(i), moduleID, fmt.Sprintf("1%015x", i)).Replace(one))
		}
	}
	runtime := " main.o f_*.o -L" + rocm + "/lib -lamdhip64 -Wl,-rpath," + rocm + "/lib -fuse-ld=lld"
	costs := b.race("200 HIP RDC objects for gfx90a and gfx1100, to a program", 3,
		contender{"linkwrapper, and the host link", `for t in gfx90a gfx1100; do linkwrapper link --arch $t --linker ld.lld -o $t.co f_*.o; done
			linkwrapper register -o register.o --image gfx90a=gfx90a.co --image gfx1100=gfx1100.co f_*.o
			clang++ --no-default-config -o ours register.o` + runtime},
		contender{"clang++ --hip-link", clang + archs + "--hip-link -o theirs" + runtime},
		contender{"ld.lld twice, on extracted bitcode", `for t in gfx90a gfx1100; do
			ld.lld -m elf64_amdgpu -shared --no-undefined -plugin-opt=-amdgpu-internalize-symbols -plugin-opt=mcpu=$t -plugin-opt=O3 --lto-CGO3 -o $t.bare f_*.$t
			done`},
	)
	b.run(fmt.Sprintf(`cmp gfx90a.co gfx90a.bare
		for p in ours theirs; do ./$p; llvm-objdump --offloading $p; test $(llvm-readelf --notes $p.*gfx* | grep -c 'symbol: .*kernel_f_') = %d; done`, 2*count))
	b.atMost(0.06, "linkwrapper / clang", costs[0], costs[1])
}
