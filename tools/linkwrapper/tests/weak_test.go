package tests

import (
	"fmt"
	"testing"
)

// tuning defines the function that the program asks for on both sides.
const tuning = `#include "gpu.h"
extern "C" __attribute__((host)) __device__ %s int tuning() { return %d; }
%s`

// The kernel stores what the device's tuning gives, and the program prints what the host's does.
const tuned = `#include "gpu.h"
extern "C" int printf(const char*, ...);
extern "C" __attribute__((host)) __device__ int tuning();
extern "C" __device__ int other();
__global__ void store(int* p) { p[0] = tuning(); OTHER; }
int main() { printf("%x", tuning()); }
`

func TestHostAndDeviceTakeTheSameDefinition(t *testing.T) {
	const weak, strong, attribute = 0x1111, 0x2222, "__attribute__((weak))"
	w := newProgramWork(t)
	w.write("main.cu", tuned)
	w.write("strong.cu", fmt.Sprintf(tuning, "", strong, ""))
	w.write("alone.cu", fmt.Sprintf(tuning, attribute, weak, ""))
	w.write("needed.cu", fmt.Sprintf(tuning, attribute, weak, `extern "C" __device__ int other() { return 5; }`))
	w.write("holder.cu", fmt.Sprintf(tuning, attribute, weak, `extern "C" __device__ int other() { return 5; } __global__ void held() {}`))
	w.run(`compile() { hip -fgpu-rdc -cuid=$2 --offload-arch=gfx90a -c $1.cu -o $2.o $3; }
		for s in strong alone needed holder; do compile $s $s; done
		compile main plain -DOTHER=; compile main needy '-DOTHER=p[1]=other()'`)
	for member, main := range map[string]string{"alone.o": "plain.o", "needed.o": "needy.o", "holder.o": "needy.o"} {
		for _, members := range []string{member + " strong.o", "strong.o " + member} {
			for device, host := range map[string]string{"x.a": "-Wl,--whole-archive x.a -Wl,--no-whole-archive", "--lazy x.a": "x.a"} {
				w.sub(members+" "+device, func(w *work) {
					w.run(programFunctions + "rm -f x.a; ar rcs x.a " + members + "; amd_register gfx90a " + main + " " + device)
					w.same("on the device", matches(`v_mov_b32\S* v\d+, 0x(1111|2222)`, w.run("llvm-objdump -d gfx90a.image")), "2222")
					for _, linker := range []string{"bfd", "lld"} {
						w.prints(programFunctions+"c++ -fuse-ld="+linker+" -o program "+main+" reg.o "+host+" $HIPRT; ./program", "2222")
					}
				})
			}
		}
	}
}

// Each source that nvcc compiles with RDC may hold weak stand-ins for functions of the device runtime.
func TestDeviceRuntimeOverridesNothing(t *testing.T) {
	w := newWork(t, "lone.cubin")
	const module = ".version 7.0\n.target sm_80\n.address_size 64\n%s .func (.param .b32 r) cudaGetDevice(.param .b64 p) { ret; }\n"
	w.write("weak.ptx", fmt.Sprintf(module, ".weak"))
	w.write("strong.ptx", fmt.Sprintf(module, ".visible"))
	w.run("ar rc libcudadevrt.a strong.ptx; ar rc x.a strong.ptx")
	w.chose("nv sm_80 weak.ptx libcudadevrt.a", "weak.ptx")
	w.prints("nv sm_80 weak.ptx x.a --why", "x.a(strong.ptx) defines cudaGetDevice, which overrides the weak definition of weak.ptx")
}
