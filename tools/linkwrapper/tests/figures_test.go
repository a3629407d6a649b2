package tests

// These tests judge the figures of the report on each kernel with the vendors' tools.

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"rules_offload/internal/testtools"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/examining/occupancy"
	"rules_offload/tools/linkwrapper/internal/examining/report"
	"rules_offload/tools/linkwrapper/internal/examining/resources"
)

const hungryKernels = 7

func (w *work) report(arguments string) (r report.Report) {
	w.Helper()
	if err := json.Unmarshal([]byte(w.run("linkwrapper inspect --kernels --json "+arguments)), &r); err != nil {
		w.Fatal(err)
	}
	return r
}

// kernels reports on one image of hungry.cu, by symbol.
func (w *work) kernels(arguments string) map[string]*report.Kernel {
	w.Helper()
	kernels := map[string]*report.Kernel{}
	for _, k := range w.report(arguments).Kernels {
		kernels[k.Symbol] = k
	}
	if len(kernels) != hungryKernels {
		w.Fatalf("%s has %d kernels", arguments, len(kernels))
	}
	return kernels
}

// number adds up the first groups of a pattern's matches, of which there must be one.
func (w *work) number(pattern, text string) (sum int64) {
	w.Helper()
	found := matches(pattern, text)
	if found == nil {
		w.Fatalf("no %s in:\n%s", pattern, text)
	}
	for _, digits := range found {
		n, err := strconv.ParseInt(digits, 0, 64)
		if err != nil {
			w.Fatal(err)
		}
		sum += n
	}
	return sum
}

// between returns the text after start, up to the next end if there is one.
func between(text, start, end string) string {
	_, text, _ = strings.Cut(text, start)
	text, _, _ = strings.Cut(text, end)
	return text
}

func (w *work) figure(k *report.Kernel, name string, want int64) {
	w.Helper()
	column, _ := report.ColumnNamed(name)
	if got := column.Of(k); !got.Known || got.Value != want {
		w.Errorf("%s of %s on %s: got %s, want %d", name, k.Symbol, k.Arch, got, want)
	}
}

func (w *work) unknown(k *report.Kernel, name, why string) {
	w.Helper()
	if column, _ := report.ColumnNamed(name); column.Of(k).Known || !strings.Contains(k.Unknown[name], why) {
		w.Errorf("%s of %s on %s: got %s (%s), want it unknown since %q", name, k.Symbol, k.Arch, column.Of(k), k.Unknown[name], why)
	}
}

func TestNVIDIAFigures(t *testing.T) {
	w := newWork(t, "hungry.ptx")
	cuda13 := testtools.CUDA13(t) + "/bin/"
	w.run("nvcc -arch=compute_52 -ptx hungry.cu -o whole.ptx")
	for name, script := range map[string]string{
		"sm_75":          "ptxas -v -arch sm_75 whole.ptx -o out",
		"sm_90":          "ptxas -v -arch sm_90 whole.ptx -o out",
		"CUDA 13 sm_86":  cuda13 + "ptxas -v -arch sm_86 whole.ptx -o out",
		"CUDA 13 sm_120": cuda13 + "ptxas -v -arch sm_120 whole.ptx -o out",
		"RDC":            "ptxas -v -c -arch sm_90 hungry.ptx -o part.cubin; nv sm_90 part.cubin",
		"CUDA 13 RDC":    cuda13 + "ptxas -v -c -arch sm_100 hungry.ptx -o part.cubin; " + cuda13 + "nvlink -arch sm_100 part.cubin -o out",
	} {
		w.sub(name, func(w *work) {
			verbose := w.run(script)
			usage, symbols := w.run(cuda13+"cuobjdump -res-usage out"), w.run("llvm-readelf --symbols out")
			kernels := w.kernels("out")
			for name, k := range kernels {
				own := between(usage, "Function "+name+":", "Function")
				w.figure(k, "registers", w.number(`REG:(\d+)`, own))
				w.figure(k, "shared", w.number(`SHARED:(\d+)`, own))
				w.figure(k, "constant", w.number(`CONSTANT\[\d+\]:(\d+)`, own+between(usage, "Common:", "Function")))
				w.figure(k, "code", w.number(`(?m) (\d+) FUNC .* `+name+`$`, symbols))
				if name == "recursive" {
					w.unknown(k, "stack", "recurses") // without RDC, cuobjdump says 0
				} else {
					w.figure(k, "stack", w.number(`STACK:(\d+)`, own))
				}
				// Each of these spills moves one register.
				if name != "calling" {
					w.figure(k, "spills", w.number(`(\d+) bytes spill`, between(verbose, "properties for "+name+"\n", "\n"))/4)
				}
			}
			// ptxas's count for a function also has the registers that it saves for its caller.
			callee := w.number(`(\d+) bytes spill`, between(verbose, "properties for _Z12juggle_apartPf\n", "\n")) / 4
			if got := kernels["calling"].Spills.Value; got == 0 || got > callee || kernels["spilling"].Spills.Value == 0 {
				w.Errorf("calling has %d spills, of ptxas's %d, and spilling has %s", got, callee, kernels["spilling"].Spills)
			}
			tiled := kernels["tiled"]
			sm, _ := gpu.Parse(tiled.Arch)
			if want := w.nvidiaWarps([]launch{{sm.SM.Number, tiled.Registers.Value, 20000, 1, 64}}); tiled.Warps != want[0] || tiled.LimitedBy != occupancy.Shared || tiled.BlockSize != 64 {
				w.Errorf("the occupancy of tiled is %+v, want %d warps", tiled.Result, want)
			}
		})
	}
}

func TestSpillsBehindAPointerAndBarriers(t *testing.T) {
	w := newWork(t)
	w.write("more.cu", `#include "hungry.cu"
		__device__ void (*chosen)(float*) = juggle_apart;
		extern "C" __global__ void pointing(float* p) { chosen(p); }
		extern "C" __global__ void waiting() { asm volatile("bar.sync 15;"); }`)
	w.run("nvcc -rdc=true -arch=compute_90 -ptx more.cu")
	for _, bin := range []string{testtools.CUDA(t) + "/bin/", testtools.CUDA13(t) + "/bin/"} {
		w.run(bin + "ptxas -c -arch sm_90 more.ptx -o more.cubin; " + bin + "nvlink -arch sm_90 more.cubin -o more.linked")
		kernels := w.report("--block-size 32 --match 'pointing|waiting' more.linked").Kernels
		if kernels[0].Spills.Value == 0 {
			t.Errorf("%s: pointing has %s spills", bin, kernels[0].Spills)
		}
		if want := w.nvidiaWarps([]launch{{90, kernels[1].Registers.Value, 0, 16, 32}}); kernels[1].Warps != want[0] || kernels[1].LimitedBy != occupancy.Barriers {
			t.Errorf("%s: the occupancy of waiting is %+v, want %d warps", bin, kernels[1].Result, want)
		}
	}
}

// multiprocessors has the warps and the KiB of shared memory of each GPU, which cuda_occupancy.h asks the driver for.
var multiprocessors = map[int][2]int{
	50: {64, 64}, 52: {64, 96}, 60: {64, 64}, 61: {64, 96}, 70: {64, 96}, 72: {64, 96}, 75: {32, 64}, 80: {64, 164}, 86: {48, 100}, 87: {48, 164},
	88: {48, 100}, 89: {48, 100}, 90: {64, 228}, 100: {64, 228}, 101: {48, 228}, 103: {64, 228}, 110: {48, 228}, 120: {48, 100}, 121: {48, 100},
}

type launch struct {
	sm                                   int
	registers, shared, barriers, threads int64
}

// nvidiaWarps asks cuda_occupancy.h.
func (w *work) nvidiaWarps(launches []launch) (warps []int64) {
	w.Helper()
	if !w.exists("calculator") {
		source, _ := filepath.Abs("testdata/occupancy.cc")
		w.run(fmt.Sprintf("c++ -I'%s/%s/include' '%s' -o calculator", testtools.CUDA13(w), testtools.CUDATarget, source))
	}
	var lines strings.Builder
	for _, l := range launches {
		fmt.Fprintln(&lines, l.sm, multiprocessors[l.sm][0], multiprocessors[l.sm][1], l.registers, l.shared, l.barriers, l.threads)
	}
	w.write("launches", lines.String())
	for _, word := range strings.Fields(w.run("./calculator <launches")) {
		n, _ := strconv.ParseInt(word, 10, 64)
		warps = append(warps, n)
	}
	return warps
}

func TestNVIDIAOccupancy(t *testing.T) {
	w := newWork(t)
	var launches []launch
	for sm := range multiprocessors {
		for registers := int64(4); registers < 256; registers += 7 {
			for _, shared := range []int64{0, 1, 3000, 7200, 20000, 48 << 10} {
				for _, threads := range []int64{1, 32, 65, 128, 256, 416, 768, 1024} {
					launches = append(launches, launch{sm, registers, shared, (registers + threads) % 5, threads})
				}
			}
		}
	}
	wanted := w.nvidiaWarps(launches)
	for i, l := range launches {
		k := resources.Kernel{Usage: resources.Usage{Registers: resources.Of(l.registers), Shared: resources.Of(l.shared)}, Barriers: l.barriers}
		arch := gpu.Arch{Kind: gpu.Cubin, SM: gpu.SM{Number: l.sm}}
		got := occupancy.Of(arch, k, l.threads)
		if got.Warps != wanted[i] || got.Percent != resources.Of(100*wanted[i]/int64(multiprocessors[l.sm][0])) || occupancy.Of(arch, k, 0).Warps < got.Warps {
			t.Fatalf("%+v: got %+v, want %d warps", l, got, wanted[i])
		}
	}

	// ptxas knows how many warps each GPU holds, and warns of a kernel that asks for more.
	for sm, limits := range multiprocessors {
		ptxas := "ptxas"
		if sm == 88 || sm == 110 {
			ptxas = testtools.CUDA13(t) + "/bin/ptxas"
		}
		for _, blocks := range []int{limits[0] / 4, limits[0]/4 + 1} {
			w.write("k.ptx", fmt.Sprintf(".version 8.0\n.target sm_50\n.address_size 64\n.entry k() .maxntid 128 .minnctapersm %d { ret; }\n", blocks))
			if out := w.run(fmt.Sprintf("%s -arch sm_%d k.ptx -o k.cubin", ptxas, sm)); strings.Contains(out, "out of range") != (4*blocks > limits[0]) {
				t.Errorf("sm_%d with %d warps: %q", sm, 4*blocks, out)
			}
		}
	}
}

const remarks = " -Rpass-analysis=kernel-resource-usage -fno-caret-diagnostics"

func remark(text, kernel string) string {
	return between(text, "Function Name: "+kernel+" ", "Function Name")
}

func TestAMDFigures(t *testing.T) {
	w := newWork(t)
	for name, script := range map[string]string{
		"gfx90a":           "hip_device --offload-arch=gfx90a hungry.cu -o out",
		"gfx906":           "hip_device --offload-arch=gfx906 hungry.cu -o out",
		"gfx1030":          "hip_device --offload-arch=gfx1030 hungry.cu -o out",
		"gfx1100":          "hip_device --offload-arch=gfx1100 hungry.cu -o out",
		"gfx1201 with RDC": "hip_device -fgpu-rdc --offload-arch=gfx1201 hungry.cu -o part.bc; amd gfx1201 part.bc",
	} {
		w.sub(name, func(w *work) {
			w.run(script)
			notes, symbols := w.run("llvm-readelf --notes out"), w.run("llvm-readelf --dyn-symbols out")
			kernels := w.kernels("out")
			for _, own := range regexp.MustCompile(`(?m)^  - `).Split(notes, -1)[1:][:hungryKernels] {
				name := matches(`\.symbol: +(\w+)\.kd`, own)[0]
				k, field := kernels[name], func(key string) int64 { return w.number(`\.`+key+`: +(\d+)`, own) }
				w.figure(k, "registers", field("vgpr_count"))
				w.figure(k, "shared", field("group_segment_fixed_size"))
				w.figure(k, "constant", field("kernarg_segment_size")+w.number(`(?m) (\d+) OBJECT .* weights$`, symbols))
				w.figure(k, "code", w.number(`(?m) (\d+) FUNC .* `+name+`$`, symbols))
				if k.ScalarRegisters != field("sgpr_count") {
					w.Errorf("%s has %d scalar registers in:\n%s", name, k.ScalarRegisters, own)
				}
				if name == "recursive" {
					w.unknown(k, "stack", "recurses")
				} else {
					w.figure(k, "stack", field("private_segment_fixed_size"))
				}
				if name == "recursive" || name == "calling" {
					w.unknown(k, "spills", "calls functions") // the note says 0
				} else {
					w.figure(k, "spills", field("[sv]gpr_spill_count"))
				}
			}
		})
	}
}

// Each kernel takes its registers by naming the last, and its shared memory by an attribute.
func TestAMDOccupancy(t *testing.T) {
	w := newWork(t)
	var module strings.Builder
	count := 0
	add := func(vector, scalar, shared, threads int, more string) {
		fmt.Fprintf(&module, `define amdgpu_kernel void @k%d() "amdgpu-flat-work-group-size"="1,%d" "amdgpu-lds-size"="%d" %s {
			call void asm sideeffect "", "~{v%d},~{s%d}"()
			ret void
		}
		`, count, threads, shared, more, vector-1, scalar-1)
		count++
	}
	for vector := 8; vector <= 256; vector += 19 {
		add(vector, 8, 0, 256, "")
	}
	for _, scalar := range []int{70, 80, 90, 100} {
		add(8, scalar, 0, 1024, "")
	}
	for _, shared := range []int{3000, 9000, 20000, 65536} {
		for _, threads := range []int{32, 192, 1024} {
			add(40, 8, shared, threads, "")
		}
	}
	add(8, 8, 0, 256, `"amdgpu-waves-per-eu"="1,3"`)
	w.write("kernels.ll", module.String())
	for _, options := range []string{
		"gfx801", "gfx803", "gfx810", "gfx900", "gfx902", "gfx904", "gfx906", "gfx908", "gfx909", "gfx90c", "gfx9-generic", "gfx90a", "gfx942", "gfx9-4-generic", "gfx950",
		"gfx1010", "gfx1011", "gfx1012", "gfx1013", "gfx10-1-generic", "gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036", "gfx10-3-generic",
		"gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx11-generic", "gfx1200", "gfx1201", "gfx12-generic",
		"gfx1010 -mwavefrontsize64", "gfx1030 -mcumode", "gfx1100 -mwavefrontsize64", "gfx1201 -mcumode -mwavefrontsize64",
	} {
		text := w.run("clang --no-default-config --target=amdgcn-amd-amdhsa -nogpulib -w -O1 -c kernels.ll -o k.o -mcpu=" + options + remarks)
		kernels := w.report("k.o").Kernels
		if len(kernels) != count {
			t.Fatalf("%s: %d kernels", options, len(kernels))
		}
		for _, k := range kernels {
			if want := w.number(`Occupancy \[waves/SIMD\]: (\d+)`, remark(text, k.Symbol)); k.Warps != want {
				t.Errorf("%s: %s, with %s registers and %s bytes, has %+v, want %d waves", options, k.Symbol, k.Registers, k.Shared, k.Result, want)
			}
		}
	}
}

func TestFiguresThatAnImageDoesNotHold(t *testing.T) {
	w := newWork(t, "hungry.ptx", "hungry.cubin", "hungry.whole", "hungry.bc", "lone.ltoir")
	for file, why := range map[string]string{"hungry.ptx": "PTX", "hungry.bc": "bitcode"} {
		for _, c := range report.Columns {
			w.unknown(w.kernels(file)["lean"], c.Name, why)
		}
	}
	w.prints("linkwrapper inspect --kernels --json hungry.ptx", `"registers": null`, `"occupancy": null`)
	w.prints("linkwrapper inspect --kernels hungry.ptx | tr -s ' '", "\nlean compute_75 ? ? ? ? ? ? ?\n", "the image is PTX")
	w.prints("linkwrapper inspect --kernels lone.ltoir", "lone.ltoir is LTO-IR for sm_80")

	// Before the link, a kernel's own count is too low if it calls a function.
	relocatable := w.kernels("hungry.cubin")
	w.unknown(relocatable["calling"], "registers", "relocatable")
	w.unknown(relocatable["tiled"], "occupancy", "relocatable")
	w.figure(relocatable["spilling"], "registers", 64)
	w.figure(relocatable["stacked"], "stack", 400)

	// Each function records its toolkit. That of CUDA 12.4 marks no spills, so only a kernel with no stack is known to have none.
	const toolkit = "\x04\x37\x04\x00"
	w.write("old.cubin", strings.ReplaceAll(string(w.read("hungry.whole")), toolkit+"\x81", toolkit+"\x7c"))
	old := w.kernels("old.cubin")
	w.unknown(old["stacked"], "spills", "before CUDA 12.6")
	w.figure(old["busy"], "spills", 0)

	const smAt = 48
	future := w.read("hungry.whole")
	future[smAt] = 99
	w.write("future.cubin", string(future))
	w.unknown(w.kernels("future.cubin")["lean"], "occupancy", "the limits of sm_99 are not known")

	// cuBLAS has cubins for older GPUs with the bit that means sm_90a.
	future[smAt], future[smAt+1] = 50, future[smAt+1]|0x08
	w.write("cublas.cubin", string(future))
	w.prints("linkwrapper inspect cublas.cubin", "  sm_50  ")
}
