package tests

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"rules_offload/tools/linkwrapper/internal/examining/inspect"
)

func (w *work) inspect(files string) []inspect.Image {
	w.Helper()
	var images []inspect.Image
	if err := json.Unmarshal([]byte(w.run("linkwrapper inspect --json "+files)), &images); err != nil {
		w.Fatal(err)
	}
	return images
}

func names(symbols []inspect.Symbol) []string {
	var list []string
	for _, s := range symbols {
		list = append(list, s.Name)
	}
	return list
}

func TestInspectNamesKernelsAndVariablesInEveryFormat(t *testing.T) {
	w := newWork(t, "kinds.o", "kinds.ptx", "kinds.ho")
	w.run("amd gfx90a kinds.ho; mv out kinds.co; nv sm_90 kinds.o; mv out kinds.linked")
	var kinds []string
	for _, image := range w.inspect("kinds.o kinds.ptx kinds.ho kinds.co kinds.linked") {
		kinds = append(kinds, fmt.Sprint(image.Arch, " ", image.Format, " ", image.Relocatable))
		w.same(image.File, names(image.Kernels), "(anonymous namespace)::anonymous(int*)", "internal(int*)", "void generic<float>(float*)")
		w.same(image.File, names(image.Variables), "counter", "table")
	}
	slices.Sort(kinds)
	w.same("images", kinds, "sm_80 cubin true", "sm_90 cubin true", "compute_75 ptx true", "gfx90a bitcode true", "gfx1100 bitcode true",
		"gfx90a code-object false", "sm_90 cubin false")
}

func TestInspectProgramsAndLibraries(t *testing.T) {
	w := newWork(t)
	w.run(`hip --offload-arch=gfx90a:sramecc+:xnack- --offload-compress -c lone.cu -o a.o
		hip --offload-arch=gfx1100 -c halves.cu -o b.o
		cuda --offload-arch=sm_86 -c kinds.cu -o c.o
		cc -shared a.o b.o c.o -o lib.so; strip lib.so
		echo 'int main() {}' | cc -x c - -x none a.o b.o c.o -Wl,--unresolved-symbols=ignore-all -o program
		hip_device --offload-arch=gfx90a:sramecc+:xnack- lone.cu -o lone.co`)
	for _, file := range []string{"lib.so", "program"} {
		images := w.inspect(file)
		i := slices.IndexFunc(images, func(i inspect.Image) bool { return i.Compression == "zstd" })
		if len(images) != 3 || i < 0 {
			t.Fatalf("%s: got %+v", file, images)
		}
		w.same("features", images[i].Features, "sramecc+", "xnack-")
		if difference := images[i].Size - int64(len(w.read("lone.co"))); difference < -16 || difference > 16 {
			t.Errorf("the size is %d, but the same image alone has %d bytes", images[i].Size, len(w.read("lone.co")))
		}
	}
	w.same("rows", matches(`(?m)^  (\S+) +(?:cubin|code-object)`, w.run("linkwrapper inspect program")), "gfx90a:sramecc+:xnack-", "gfx1100", "sm_86")
	w.prints("linkwrapper inspect program /bin/sh", "ARCH", "code-object, zstd", "  kernel lone(int*)\n", "/bin/sh: no device images\n")
	w.prints("linkwrapper inspect --json /bin/sh", "[]")
	w.fails(1, "linkwrapper inspect gpu.h", "gpu.h: not an object, archive or device image")
}
