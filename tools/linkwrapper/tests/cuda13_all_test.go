//go:build all

package tests

import (
	"testing"

	"rules_offload/internal/testtools"
)

// CUDA 13 writes ELF ABI version 8 for every GPU, moves the a suffix to a section, and compresses with zstd.
func TestCUDA13(t *testing.T) {
	w := newProgramWork(t)
	cuda := testtools.CUDA13(t)
	w.setenv("PATH", cuda+"/bin:"+w.run(`printf %s "$PATH"`))
	w.setenv("CUDA", cuda)
	w.setenv("TARGET", cuda+"/"+testtools.CUDATarget)
	w.run(programFunctions + `for s in filter weight parent; do nvcc -dc -gencode arch=compute_80,code=sm_80 $s.cu; done
		nv_register sm_80 filter.o weight.o parent.o; record filter.o weight.o parent.o reg.o stub.o ${CUDART/.so.12/.so.13}
		nvcc -rdc=true -arch=sm_90a -cubin lone.cu; nvcc -rdc=true -arch=sm_80 -dlto -ltoir filter.cu`)
	w.registers(3, 0, "sm_80")
	w.fails(1, "nv sm_90 lone.cubin", "built for   sm_90a")
	w.run("nv sm_90a lone.cubin; mv out first; nv sm_90a lone.cubin; cmp first out")
	w.hasCubin("90a", lone)
	w.run("nv sm_80 filter.ltoir weight.o")
	w.hasCubin("80", filter)
	w.agreesWithNvlink()
	w.cubinsAreTheSameInBulk()
}
