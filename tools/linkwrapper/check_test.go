package main

import (
	"path/filepath"
	"strings"
	"testing"
)

const probeFunctions = programFunctions + `probe() { c++ -o probe probe.o $PROBE_WRAP "$@"; }
`

// newProbeWork is newProgramWork with the rules' own recorder.
func newProbeWork(t *testing.T, fixtures ...string) *work {
	w := newProgramWork(t, fixtures...)
	check, err := filepath.Abs("../../rules/private/check")
	if err != nil {
		t.Fatal(err)
	}
	w.setenv("PROBE_WRAP", "-Wl,--wrap="+strings.Join(matches(`(?m)^    "(\w+)",`, w.run("cat '"+check+"/wrapped.bzl'")), ",--wrap="))
	w.run("cc -c '" + check + "/recorder.c' -o probe.o")
	return w
}

func TestCheckFindsHalvesThatDisagree(t *testing.T) {
	w := newProbeWork(t)
	// Each function builds a probe; its arguments are the flags of the host, of one image, and of another.
	const build = probeFunctions + `
		build_amd() {
			hip -cuid=h $1 --offload-host-only -c halves.cu -o host.o
			hip_device -cuid=h $2 --offload-arch=gfx90a halves.cu -o 1; hip_device -cuid=h $3 --offload-arch=gfx942 halves.cu -o 2
			linkwrapper embed --cuid h -o e.o --image gfx90a=1 --image gfx942=2; probe host.o e.o $HIPRT
		}
		build_nv() {
			cuda $2 --cuda-device-only --offload-arch=sm_80 -c halves.cu -o 1; cuda $3 --cuda-device-only --offload-arch=sm_90 -S halves.cu -o 2
			linkwrapper embed --fatbinary fatbinary --compress speed --raw-out fatbin --image sm_80=1 --image compute_90=2
			cuda $1 --cuda-host-only -Xclang -fcuda-include-gpubinary -Xclang fatbin -c halves.cu -o host.o; probe host.o $CUDART
		}
		`
	for _, c := range []struct{ vendor, first, second, absent string }{{"amd", "gfx90a", "gfx942", "gfx1100"}, {"nv", "sm_80", "compute_90", "sm_90"}} {
		w.run(build + "build_" + c.vendor + " -DEXTRA -DEXTRA -DEXTRA")
		w.prints("linkwrapper check --arch spirv64 --arch "+c.first+" --arch "+c.second+" probe", "kernels 2, variables 1, images 2")
		w.fails(1, "linkwrapper check --arch "+c.absent+" probe", "there is no image for "+c.absent)

		w.run(build + "build_" + c.vendor + " -DEXTRA -DEXTRA -UEXTRA")
		w.fails(1, "linkwrapper check --label //a:test probe", "//a:test: host code and device images disagree",
			"kernel extra(float) is registered by the host, but missing from "+c.second+"\n",
			"variable extra_variable is registered by the host, but missing from "+c.second+"\n")
		w.fails(1, `linkwrapper check --allow '^extra\(' probe`, "extra_variable")
		w.run("linkwrapper check --allow ^extra probe")

		w.run(build + "build_" + c.vendor + " -UEXTRA -UEXTRA -DEXTRA")
		w.fails(1, "linkwrapper check probe", "kernel extra(float) is in "+c.second+", but the host never registers it")
		w.run("linkwrapper check --allow ^extra probe")
	}
}

func TestCheckExcusesNarrowedLibraries(t *testing.T) {
	w := newProbeWork(t, "lone.ho", "kinds.ho", "kinds.bc", "lone.bc")
	w.run(probeFunctions + `for s in kinds lone; do linkwrapper archive --arch gfx90a -o $s.a --source $s.cu $s.bc; done
		amd gfx90a lone.ho kinds.a; mv out wide; amd gfx1100 lone.ho
		linkwrapper register -o reg.o --image gfx90a=wide --image gfx1100=out lone.ho kinds.ho; probe lone.ho kinds.ho reg.o $HIPRT`)
	if out := w.fails(1, "linkwrapper check probe --narrowed lone.a", "internal(int*) is registered by the host, but missing from gfx1100"); strings.Contains(out, "lone") {
		t.Errorf("lone is in every image:\n%s", out)
	}
	w.run("linkwrapper check probe --narrowed kinds.a")

	// A narrowed library must still be in the images of its own targets.
	w.run(probeFunctions + `amd gfx90a lone.ho; linkwrapper register -o reg.o --image gfx90a=out lone.ho kinds.ho; probe lone.ho kinds.ho reg.o $HIPRT`)
	w.fails(1, "linkwrapper check probe --narrowed kinds.a", "missing from gfx90a")
}

func TestCheckFailsWhenItLearnsNothing(t *testing.T) {
	w := newProbeWork(t)
	w.write("crash.cc", "#include <cstdio>\n#include <cstdlib>\nint early = (std::fputs(\"no GPU\", stderr), std::exit(3), 0);")
	w.fails(1, probeFunctions+"probe; linkwrapper check probe", "registers no kernel and no variable")
	w.fails(1, probeFunctions+"probe crash.cc; linkwrapper check probe", "stopped before main", "no GPU")
	w.fails(1, "c++ main.o -o plain; linkwrapper check plain", "plain recorded nothing")
}
