package tests

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/testtools"
)

func TestAMDInputKinds(t *testing.T) {
	w := newWork(t, "filter.bc", "weight.bc", "lone.bc")
	const both = "-fgpu-rdc -cuid=$s --offload-arch=gfx90a --offload-arch=gfx1100 -c $s.cu -o $s.bin"
	const compressed = "hip --offload-device-only --gpu-bundle-output --offload-compress " + both
	for name, c := range map[string]struct{ script, start string }{
		"bitcode":             {"cp $s.bc $s.bin", "BC"},
		"code object":         {"amd_elf $s.bc -o $s.bin", "\x7fELF"},
		"bundle in sections":  {"hip " + both, "\x7fELF"},
		"bundle file":         {"hip --offload-device-only --gpu-bundle-output " + both, "__CLANG_OFFLOAD_BUNDLE__"},
		"zstd, version 2":     {"COMPRESSED_BUNDLE_FORMAT_VERSION=2 " + compressed, "CCOB\x02\x00\x01"},
		"zstd, version 3":     {"COMPRESSED_BUNDLE_FORMAT_VERSION=3 " + compressed, "CCOB\x03\x00\x01"},
		"in .llvm.offloading": {"hip --offload-new-driver " + both, "\x7fELF"},
	} {
		w.sub(name, func(w *work) {
			w.run("for s in weight lone; do " + c.script + "; done")
			if !bytes.HasPrefix(w.read("lone.bin"), []byte(c.start)) {
				w.Fatalf("the input does not start with %q", c.start)
			}
			w.linksAMDInputs()
		})
	}
	// No clang that has zstd writes zlib, so its bundles are packed again here, and the bundler vouches for them.
	for version, headerSize := range map[int]int{2: 24, 3: 32} {
		w.sub(fmt.Sprint("zlib, version ", version), func(w *work) {
			w.run(fmt.Sprintf(`for s in weight lone; do COMPRESSED_BUNDLE_FORMAT_VERSION=%d %s; tail -c +%d $s.bin | zstd -dq >$s.raw; done`, version, compressed, headerSize+1))
			for _, source := range []string{"weight", "lone"} {
				w.write(source+".bin", withZlib(w.read(source + ".bin")[:headerSize], w.read(source+".raw")))
			}
			w.prints("clang-offload-bundler -list -type=bc -input=lone.bin", "gfx1100")
			w.linksAMDInputs()
		})
	}
}

func (w *work) linksAMDInputs() {
	w.Helper()
	w.run("rm -f x.a; ar rcS x.a weight.bin lone.bin")
	for _, inputs := range []string{"weight.bin lone.bin", "x.a"} {
		w.run("amd gfx90a filter.bc " + inputs)
		w.hasCodeObject("gfx90a", filter, lone)
	}
}

// withZlib returns a compressed bundle with the given header, but zlib as its method.
func withZlib(header, raw []byte) string {
	packed := bytes.NewBuffer(slices.Clone(header))
	encoder := zlib.NewWriter(packed)
	encoder.Write(raw)
	encoder.Close()
	data := packed.Bytes()
	data[6] = 0
	binary.LittleEndian.PutUint32(data[8:], uint32(len(data)))
	return string(data)
}

func TestAMDContainersInARow(t *testing.T) {
	w := newWork(t, "filter.ho", "weight.ho", "lone.ho")
	w.run(`ld -r filter.ho weight.ho lone.ho -o sections.o
		for s in filter weight lone; do
			hip -fgpu-rdc -cuid=$s --offload-new-driver --offload-arch=gfx90a --offload-arch=gfx1100 -c $s.cu -o $s.new
			hip -fgpu-rdc -cuid=$s --offload-device-only --gpu-bundle-output --offload-arch=gfx1100 -c $s.cu -o $s.plain
			hip -fgpu-rdc -cuid=$s --offload-device-only --gpu-bundle-output --offload-compress --offload-arch=gfx1100 -c $s.cu -o $s.packed
		done
		ld -r *.new -o binaries.o
		(cat filter.plain; head -c 999 /dev/zero; cat weight.packed lone.packed) >bundles.bin`)
	for _, file := range []string{"sections.o", "binaries.o", "bundles.bin"} {
		w.run("amd gfx1100 " + file)
		w.hasCodeObject("gfx1100", filter, lone)
	}

	// Two sources that were joined are both linked, though one suits the architecture more exactly.
	w.run(`hip -fgpu-rdc -cuid=exact --offload-arch=gfx90a:xnack+ -c lone.cu -o exact.ho; ld -r filter.ho weight.ho exact.ho -o joined.o
		amd gfx90a:xnack+ joined.o`)
	w.hasCodeObject("gfx90a:xnack+", filter, lone)
	w.prints("amd gfx1100 joined.o", "warning: the image for gfx1100 lacks the kernel lone(int*)")
}

func TestAnySatisfiesEitherSetting(t *testing.T) {
	w := newWork(t)
	w.run(`hip -fgpu-rdc -cuid=w --offload-arch=gfx942 -c weight.cu -o weight.o; ar rc libweight.a weight.o`)
	for _, arch := range []string{"gfx942:xnack-", "gfx942:xnack+", "gfx942:sramecc+:xnack-"} {
		w.run("hip -fgpu-rdc -cuid=f --offload-arch=" + arch + " -c filter.cu -o filter.o; amd " + arch + " filter.o libweight.a")
		w.hasCodeObject(arch, filter)
	}
}

func TestAMDMatchingAgreesWithTheBundler(t *testing.T) {
	w := newWork(t)
	ids := []string{"gfx942", "gfx1100", "gfx11-generic", "gfx9-4-generic"}
	for _, sramecc := range []string{"", ":sramecc+", ":sramecc-"} {
		for _, xnack := range []string{"", ":xnack+", ":xnack-"} {
			ids = append(ids, "gfx90a"+sramecc+xnack)
		}
	}
	for i, id := range ids {
		w.run(fmt.Sprintf("hip -fgpu-rdc -cuid=%d -Dspare=f%[1]d --offload-arch=%s -c spare.cu -o m%[1]d.o; ar rcS x.a m%[1]d.o", i, id))
	}
	for _, id := range ids {
		theirs := matches(`(?m)^(m\d+)-`, w.run("rm -f cut.a; clang-offload-bundler -unbundle -type=a -input=x.a -output=cut.a -targets=hip-amdgcn-amd-amdhsa--"+id+"; ar t cut.a"))
		ours := matches(`\((m\d+)\.o\)`, w.run("amd "+id+" --why --whole-archive x.a"))
		if len(theirs) == 0 || !slices.Equal(ours, theirs) {
			t.Errorf("%s: took %v, where the bundler takes %v", id, ours, theirs)
		}
	}
}

// ld.lld links most of these without a word.
func TestAMDMismatchesAreRefused(t *testing.T) {
	w := newWork(t)
	for _, c := range []struct{ filter, weight, link, want string }{
		{"gfx90a:xnack+", "gfx90a:xnack-", "gfx90a:xnack+", "built for   gfx90a:xnack-"},
		{"gfx90a:xnack+", "gfx90a:xnack+", "gfx90a", "links only into an architecture that sets those features"},
		{"gfx90a", "gfx942", "gfx90a", "built for   gfx942"},
		{"gfx90a", "gfx1100", "gfx90a", "built for   gfx1100"},
		{"gfx90a", "gfx90a", "gfx1100", "built for   gfx90a"},
		{"gfx1100", "gfx11-generic", "gfx1100", "links only into gfx11-generic itself"},
	} {
		w.run(fmt.Sprintf(`hip_device -fgpu-rdc -cuid=f --offload-arch=%s filter.cu -o f.bc; hip_device -fgpu-rdc -cuid=w --offload-arch=%s weight.cu -o w.bc`, c.filter, c.weight))
		for source, id := range map[string]string{"f": c.filter, "w": c.weight} {
			w.run(fmt.Sprintf("clang --no-default-config --target=amdgcn-amd-amdhsa -nogpulib -mcpu=%s -c %s.bc -o %[2]s.elf", id, source))
		}
		for _, inputs := range []string{"f.bc w.bc", "f.elf w.elf"} {
			w.fails(1, "amd "+c.link+" "+inputs, "has no device code for "+c.link, c.want)
		}
	}
	w.run(`hip_device -fgpu-rdc -cuid=f --offload-arch=gfx90a -mcode-object-version=5 filter.cu -o v5.bc; amd_elf v5.bc -o v5.elf
		hip_device -fgpu-rdc -cuid=w --offload-arch=gfx90a weight.cu -o v6.bc; amd_elf v6.bc -o v6.elf
		hip_device --offload-arch=gfx90a lone.cu -o finished.co
		clang-offload-bundler -type=bc -output=lying.bin -targets=host-x86_64-unknown-linux-gnu,hip-amdgcn-amd-amdhsa--gfx942 -input=/dev/null -input=v6.bc`)
	w.fails(1, "amd gfx90a v5.bc v6.bc", "amdhsa_code_object_version", "v6.bc")
	w.fails(1, "amd gfx90a v5.elf v6.elf", "incompatible ABI version", "v6.elf")
	w.fails(1, "amd gfx90a finished.co", "finished.co: a finished code object", "-fgpu-rdc")
	w.fails(1, "amd gfx942 lying.bin", "lying.bin: an image that is labelled gfx942 holds bitcode for gfx90a")
	w.fails(1, "amd gfx90a v6.bc -u _ZN4blur6weightEi --linker-arg=-plugin-opt=mcpu=gfx942", "was asked for gfx90a, but made an image for gfx942")
	w.fails(2, "amd gfx1100:xnack+", "a feature that gfx1100 does not have")
}

// LLVM's assembler writes the e_flags of each processor that it knows.
func TestEveryProcessorOfLLVMIsRead(t *testing.T) {
	w := newWork(t)
	processors := slices.Compact(matches(`(?m)^  (gfx\S+) +- Select`, w.run("llc -mtriple=amdgcn -mcpu=help </dev/null")))
	if len(processors) < 40 {
		t.Fatalf("LLVM lists only %v", processors)
	}
	w.run("for p in " + strings.Join(processors, " ") + "; do llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=$p -filetype=obj -o $p.elf </dev/null; done")
	for _, image := range w.inspect("*.elf") {
		if image.Arch+".elf" != image.File {
			t.Errorf("%s is read as %s", image.File, image.Arch)
		}
		// An empty link writes the flags from the table.
		w.run(fmt.Sprintf(`amd %s; diff <(llvm-readelf -h out | grep Flags) <(llvm-readelf -h %s | grep Flags)`, image.Arch, image.File))
	}
}

func TestCodeObjectVersions(t *testing.T) {
	w := newWork(t)
	w.write("k.cl", "kernel void k(global int *p) { *p = 1; }")
	for version := 3; version <= 6; version++ {
		clang := "clang --no-default-config"
		if version == 3 {
			clang = testtools.DebianLLVM(t, 14) + "/bin/clang"
		}
		for id, fits := range map[string]string{
			"gfx906":                 "gfx906 gfx906:xnack+ gfx906:sramecc-:xnack-",
			"gfx906:xnack-":          "gfx906:xnack- gfx906:sramecc-:xnack-",
			"gfx906:sramecc-:xnack-": "gfx906:sramecc-:xnack-",
			"gfx906:xnack+":          "gfx906:xnack+",
		} {
			if version == 3 && !strings.Contains(id, "sramecc-") {
				// One bit says "on" and "any" alike, so such code is kept out of "off" architectures alone.
				fits = map[bool]string{false: "gfx906 gfx906:xnack+", true: "gfx906:xnack-"}[strings.HasSuffix(id, "-")]
			}
			w.run(fmt.Sprintf("%s --target=amdgcn-amd-amdhsa -nogpulib -cl-no-stdinc -O1 -mcpu=%s -mcode-object-version=%d -c k.cl -o k.elf", clang, id, version))
			if got := w.inspect("k.elf")[0].Version; got != version {
				t.Errorf("version %d is read as %d", version, got)
			}
			for _, link := range []string{"gfx906", "gfx906:xnack+", "gfx906:xnack-", "gfx906:sramecc-:xnack-"} {
				want := slices.Contains(strings.Fields(fits), link) || version > 3 && id == "gfx906"
				if out, status := w.try("amd " + link + " k.elf && llvm-readelf --dyn-syms out | grep -q k.kd"); (status == 0) != want {
					t.Errorf("version %d, %s into %s: want success = %t:\n%s", version, id, link, want, out)
				}
			}
		}
	}
}
