package tests

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/recorder"
)

func TestCheckFindsHalvesThatDisagree(t *testing.T) {
	w := newProgramWork(t)
	// Each function builds a program; its arguments are the flags of the host, of one image, and of another.
	const build = programFunctions + `
		build_amd() {
			hip -cuid=h $1 --offload-host-only -c halves.cu -o host.o
			hip_device -cuid=h $2 --offload-arch=gfx90a halves.cu -o 1; hip_device -cuid=h $3 --offload-arch=gfx942 halves.cu -o 2
			linkwrapper embed --cuid h -o e.o --image gfx90a=1 --image gfx942=2; c++ -o program main.o host.o e.o $HIPRT
		}
		build_nv() {
			cuda $2 --cuda-device-only --offload-arch=sm_80 -c halves.cu -o 1; cuda $3 --cuda-device-only --offload-arch=sm_90 -S halves.cu -o 2
			linkwrapper embed --fatbinary fatbinary --compress speed --raw-out fatbin --image sm_80=1 --image compute_90=2
			cuda $1 --cuda-host-only -Xclang -fcuda-include-gpubinary -Xclang fatbin -c halves.cu -o host.o; c++ -o program main.o host.o $CUDART
		}
		`
	for _, c := range []struct{ vendor, first, second, absent string }{{"amd", "gfx90a", "gfx942", "gfx1100"}, {"nv", "sm_80", "compute_90", "sm_75"}} {
		w.run(build + "build_" + c.vendor + " -DEXTRA -DEXTRA -DEXTRA")
		w.prints("linkwrapper check --arch spirv64 --arch "+c.first+" --arch "+c.second+" program", "kernels 2, variables 1, images 2")
		w.fails(1, "linkwrapper check --arch "+c.absent+" program", "there is no image for "+c.absent)

		w.run(build + "build_" + c.vendor + " -DEXTRA -DEXTRA -UEXTRA")
		w.fails(1, "linkwrapper check --label //a:test program", "//a:test: host code and device images disagree",
			"kernel extra(float) is registered by the host, but missing from "+c.second+"\n",
			"variable extra_variable is registered by the host, but missing from "+c.second+"\n")
		w.fails(1, `linkwrapper check --allow '^extra\(' program`, "extra_variable")
		w.run("linkwrapper check --allow ^extra program")

		w.run(build + "build_" + c.vendor + " -UEXTRA -UEXTRA -DEXTRA")
		w.fails(1, "linkwrapper check program", "kernel extra(float) is in "+c.second+", but the host never registers it")
		w.run("linkwrapper check --allow ^extra program")
	}
}

func TestCheckExcusesNarrowedLibraries(t *testing.T) {
	w := newProgramWork(t, "lone.ho", "kinds.ho", "kinds.bc", "lone.bc")
	w.run(programFunctions + `for s in kinds lone; do linkwrapper archive --arch gfx90a -o $s.a --source $s.cu $s.bc; done
		amd gfx90a lone.ho kinds.a; mv out wide; amd gfx1100 lone.ho
		linkwrapper register -o reg.o --image gfx90a=wide --image gfx1100=out lone.ho kinds.ho; c++ -o program main.o lone.ho kinds.ho reg.o $HIPRT`)
	if out := w.fails(1, "linkwrapper check program --narrowed lone.a", "internal(int*) is registered by the host, but missing from gfx1100"); strings.Contains(out, "lone") {
		t.Errorf("lone is in every image:\n%s", out)
	}
	w.run("linkwrapper check program --narrowed kinds.a")

	// A narrowed library must still be in the images of its own architectures.
	w.run(programFunctions + `amd gfx90a lone.ho; linkwrapper register -o reg.o --image gfx90a=out lone.ho kinds.ho; c++ -o program main.o lone.ho kinds.ho reg.o $HIPRT`)
	w.fails(1, "linkwrapper check program --narrowed kinds.a", "missing from gfx90a")
}

func TestCheckAsksEachModuleForEachGPU(t *testing.T) {
	w := newProgramWork(t)
	w.run(programFunctions + `cuda --offload-arch=sm_80 --offload-arch=sm_90 --no-cuda-include-ptx=all -c kinds.cu
		nv_lone() { cuda "$@" -c lone.cu; c++ -o program main.o kinds.o lone.o $CUDART; }
		for a in sm_75 sm_80 sm_90a; do nv_lone --offload-arch=$a --no-cuda-include-ptx=all; mv program $a; done
		nv_lone --offload-arch=sm_75 --cuda-include-ptx=all; mv program ptx
		hip --offload-arch=gfx90a:xnack+ -c lone.cu -o one.o; c++ -o one main.o one.o $HIPRT
		hip --offload-arch=gfx90a:xnack+ --offload-arch=gfx90a:xnack- -c lone.cu -o both.o; c++ -o both main.o both.o $HIPRT`)
	for _, c := range []struct{ program, loads, lacks string }{
		{"sm_75", "", "sm_80"},
		{"sm_80", "sm_86", "sm_90"},
		{"sm_80", "sm_80", "sm_87"},
		{"sm_90a", "sm_90", "sm_80"},
		{"ptx", "sm_90", ""},
		{"one", "gfx90a:xnack+", "gfx90a"},
		{"both", "gfx90a", "gfx942"},
	} {
		if c.loads != "" {
			w.run("linkwrapper check --arch " + c.loads + " " + c.program)
		}
		if c.lacks != "" {
			w.fails(1, "linkwrapper check --arch "+c.lacks+" "+c.program, "there is no image for "+c.lacks, "kernel lone(int*)", "only_archs")
		}
	}
}

func TestCheckFindsImagesThatAreNeverRegistered(t *testing.T) {
	w := newProgramWork(t, "filter.o", "weight.o", "lone.o")
	// The device link waits for a third host object, which the host link is not given.
	w.run(programFunctions + `nv_register sm_80 filter.o weight.o lone.o
		c++ -o whole main.o filter.o weight.o lone.o reg.o stub.o $CUDART
		c++ -o short main.o filter.o weight.o reg.o stub.o $CUDART -Wl,--defsym=$(nm -u stub.o | grep -om1 '__fatbinwrap.*lone.*')=main`)
	w.run("linkwrapper check whole")
	w.fails(1, "linkwrapper check short", "holds images for sm_80 that no constructor registers", "kernel filter(int*)", "alwayslink")
}

// The recorder runs the same objects, and so says how many names there are to find.
func TestCheckFollowsConstructorsHoweverTheyAreBuilt(t *testing.T) {
	w := newProgramWork(t, "filter.o", "weight.o")
	w.run(programFunctions + `nv_register sm_80 filter.o weight.o
		nvcc -arch=sm_80 -cuda kinds.cu -o kinds.ii; c++ -c kinds.ii; record kinds.o filter.o weight.o reg.o stub.o $CUDART
		c++ -O2 -fPIC -flto -c -x c++ awkward.cu`)
	counts := map[bool]int{}
	for _, module := range recorder.Run(t, w.path("recorded")) {
		for _, entry := range module.Entries {
			if entry.Kind != "extern" {
				counts[entry.Kind == "kernel"]++
			}
		}
	}
	want := fmt.Sprintf("kernels %d, variables %d, images 2,", counts[true], counts[false])
	for _, options := range []string{
		"-O0 -s -no-pie -fuse-ld=gold",
		"-O3 -march=x86-64-v4 -flto -fcf-protection -fstack-protector-all -fno-plt -fPIC -shared",
		"-Os -flto -static",
		"-O1 -fsanitize=address,undefined --coverage -fuse-ld=lld -Wl,--gc-sections,--icf=all",
		"-O2 -fsanitize=thread -pg -finstrument-functions",
	} {
		// The linker's order is that of the constructors, and LTO may reverse it.
		for _, objects := range []string{"awkward.o k.o s.o", "k.o s.o awkward.o"} {
			w.prints(fmt.Sprintf(`if [ ! -e k.o ]; then c++ %[1]s -c kinds.ii -o k.o; c++ %[1]s -w -c reg.cc -o s.o -I$TARGET/include -I$CUDA/bin/crt; fi
				c++ %[1]s -o program main.o %[2]s filter.o weight.o reg.o -L$TARGET/lib -lcudart_static
				linkwrapper check --arch sm_80 program`, options, objects), want)
		}
		w.run("rm k.o")
	}
}

func TestCheckReadsWhatClangLinks(t *testing.T) {
	w := newProgramWork(t)
	w.write("region.cc", "int main() {\n  int x = 0;\n#pragma omp target map(x)\n  x = 1;\n}\n")
	const undefined = " -shared -nostdlib -fuse-ld=lld -o program"
	for _, build := range []string{
		"cuda --offload-arch=sm_80 --target=aarch64-linux-gnu -O0 -c kinds.cu; clang --no-default-config --target=aarch64-linux-gnu kinds.o" + undefined,
		"hip --offload-arch=gfx90a --target=aarch64-linux-gnu -c kinds.cu; clang --no-default-config --target=aarch64-linux-gnu kinds.o" + undefined,
		"hip --offload-arch=gfx90a -fsanitize=address -Wno-option-ignored --offload-compress -c kinds.cu; c++ kinds.o" + undefined,
		// This driver registers the names in a loop over a table.
		"cuda --offload-arch=sm_80 --offload-new-driver -fgpu-rdc -c kinds.cu; clang++ --no-default-config --offload-link --cuda-path=$TARGET -nogpulib kinds.o" + undefined,
	} {
		w.prints(build+"; linkwrapper check program", "kernels 3, variables 2, images 1")
	}
	w.prints("clang++ --no-default-config -fopenmp -fopenmp-targets=amdgcn-amd-amdhsa --offload-arch=gfx90a -nogpulib -fPIC -Xoffload-linker --unresolved-symbols=ignore-all region.cc"+undefined+"; linkwrapper check program",
		"kernels 1, variables 0, images 1, architectures gfx90a")
}

func TestCheckFailsWhenItLearnsNothing(t *testing.T) {
	w := newProgramWork(t, "lone.cubin")
	w.fails(1, "c++ main.o -o plain; linkwrapper check plain", "registers no kernel and no variable")
	w.run("linkwrapper check --may-be-empty plain")
	w.fails(1, "linkwrapper check main.o", "main.o: not a program or a shared library")
	w.fails(1, "linkwrapper check lone.cu", "lone.cu: not a program or a shared library")
	w.fails(1, "llvm-objcopy --strip-sections plain; linkwrapper check plain", "no section table")
}

func TestCheckSurvivesADamagedProgram(t *testing.T) {
	w := newProgramWork(t)
	w.run(programFunctions + "cuda --offload-arch=sm_80 -c kinds.cu; c++ -s -Wl,-z,noseparate-code -o program main.o kinds.o $CUDART")
	whole, random := w.read("program"), rand.New(rand.NewPCG(1, 2))
	for round := range 150 {
		damaged := slices.Clone(whole)
		for range 24 {
			damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		}
		w.write("damaged", string(damaged))
		if out, status := w.try("timeout 30 linkwrapper check damaged"); status > 1 {
			t.Fatalf("round %d: exit status %d\n%s", round, status, out)
		}
	}
}
