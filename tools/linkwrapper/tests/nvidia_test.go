package tests

import (
	"strings"
	"testing"
)

// Each script makes "in" from weight.cu and lone.cu, or "w" and "l" from one each. Stock nvlink ignores many of them.
func TestNVIDIAInputKinds(t *testing.T) {
	w := newWork(t, "filter.cubin", "weight.cubin", "lone.cubin", "weight.ptx", "lone.ptx", "weight.ltoir", "lone.ltoir", "weight.o", "lone.o")
	each := func(script string) string {
		return "for s in weight lone; do " + script + "; done"
	}
	fatbin := func(options string) string { return each("fatbinary -64 -c --create=$s.bin " + options) }
	const cubin, ptx = "--image3=kind=elf,sm=80,file=$s.cubin", "--image3=kind=ptx,sm=75,file=$s.ptx"
	for name, script := range map[string]string{
		"cubin under any name":  each("cp $s.cubin $s.bin"),
		"PTX":                   each("cp $s.ptx $s.bin"),
		"PTX with CRLF and BOM": each(`(printf '\xef\xbb\xbf'; sed 's/$/\r/' $s.ptx) >$s.bin`),
		"PTX with Latin-1":      each(`(printf '// caf\xe9\n'; cat $s.ptx) >$s.bin`),
		"LTO-IR":                each("cp $s.ltoir $s.bin"),
		"fatbin":                fatbin("--compress=false " + cubin),
		"fatbin with LZ4":       fatbin("--compress-all --compress-mode=speed " + cubin),
		"fatbin with zstd":      fatbin("--compress-all --compress-mode=size " + cubin),
		"fatbin of PTX":         fatbin(ptx),
		"fatbin of LTO-IR":      fatbin("--image3=kind=nvvm,sm=80,file=$s.ltoir"),
		"nvcc -dc":              each("cp $s.o $s.bin"),
		"clang":                 each("cuda -fgpu-rdc --no-offload-new-driver --offload-arch=sm_80 -c $s.cu -o $s.bin"),
		"clang's new driver":    each("cuda -fgpu-rdc --offload-new-driver --offload-arch=sm_80 --offload-arch=sm_90 -c $s.cu -o $s.bin"),
		"offload binary":        each("clang-offload-packager -o $s.bin --image=file=$s.cubin,triple=nvptx64-nvidia-cuda,arch=sm_80,kind=openmp"),
		"bundle": each(`clang-offload-bundler -type=o -output=$s.bin -targets=host-x86_64-unknown-linux-gnu,openmp-nvptx64-nvidia-cuda--sm_80 \
			-input=/dev/null -input=$s.cubin`),
	} {
		w.sub(name, func(w *work) {
			w.run("rm -f *.bin x.a; " + script + "; ar rcS x.a weight.bin lone.bin")
			for _, inputs := range []string{"weight.bin lone.bin", "x.a"} {
				w.run("nv sm_80 filter.cubin " + inputs)
				w.hasCubin("80", filter, lone)
			}
		})
	}
}

func TestNVIDIAContainersInARow(t *testing.T) {
	w := newWork(t, "filter.o", "weight.o", "lone.o")
	w.run(`ld -r filter.o weight.o lone.o -o nvcc.o
		for s in filter weight lone; do cuda -fgpu-rdc --offload-new-driver --offload-arch=sm_80 --offload-arch=sm_86 -c $s.cu -o $s.new; done
		ld -r filter.new weight.new lone.new -o clang.o`)
	for _, object := range []string{"nvcc.o", "clang.o"} {
		w.chose("nv sm_86 "+object, object, object, object)
		w.hasCubin("86", filter, lone)
	}
}

func TestNVIDIAMatching(t *testing.T) {
	w := newWork(t, "lone.ptx")
	for _, c := range []struct{ code, fits, misfits string }{
		{"80", "80 86 89", "75 90"},
		{"86", "86 89", "80 90"},
		{"90", "90 90a", "80 100"},
		{"90a", "90a", "90 100"},
		{"100", "100 100f 100a 103", "90 120"}, // from here on, ELF ABI version 8
		{"100f", "100 100f 103", "120"},
		{"100a", "100a", "100 100f 103"},
		{"120", "120 121", "100"},
	} {
		w.sub("sm_"+c.code, func(w *work) {
			w.run("ptxas -c -arch=sm_" + c.code + " lone.ptx -o code.cubin")
			for arch := range strings.FieldsSeq(c.fits) {
				w.run("nv sm_" + arch + " code.cubin")
				w.hasCubin(strings.TrimRight(arch, "af")+"[af]?", lone)
			}
			for arch := range strings.FieldsSeq(c.misfits) {
				w.fails(1, "nv sm_"+arch+" code.cubin", "code.cubin has no device code for sm_"+arch)
			}
		})
	}
}

// agreesWithNvlink tries each GPU that nvcc lists with the cubins of every other of its major version.
func (w *work) agreesWithNvlink() {
	w.write("k.ptx", ".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry k() { ret; }\n")
	gpus := matches(`sm_(\d+)`, w.run("nvcc --list-gpu-code"))
	for _, code := range gpus {
		w.run("ptxas -c -arch=sm_" + code + " k.ptx -o code.cubin")
		for _, gpu := range gpus {
			if gpu[:len(gpu)-1] != code[:len(code)-1] {
				continue
			}
			_, status := w.try("nvlink -arch sm_" + gpu + " code.cubin -o theirs")
			if status == 0 {
				w.run("nv sm_" + gpu + " code.cubin")
			} else {
				w.fails(1, "nv sm_"+gpu+" code.cubin", "code.cubin has no device code for sm_"+gpu)
			}
		}
	}
}

func TestNVIDIAFamiliesAgreeWithNvlink(t *testing.T) {
	w := newWork(t, "lone.cubin", "lone.ptx")
	w.agreesWithNvlink()
	// A cubin that looks nearer must not hide the PTX.
	w.run("fatbinary -64 -c --create=both --image3=kind=elf,sm=80,file=lone.cubin --image3=kind=ptx,sm=75,file=lone.ptx; nv sm_87 both")
	w.hasCubin("87", lone)
}

func TestMostExactNVIDIAImageWins(t *testing.T) {
	w := newWork(t, "lone.ptx")
	// Each image gets a kernel name of its own, so that the output shows which was taken.
	w.run(`for a in 80 86 90 90a; do sed "s/_Z4lonePi/from_$a/" lone.ptx >$a.ptx; ptxas -c -arch=sm_$a $a.ptx -o $a.cubin; images+=" --image3=kind=elf,sm=$a,file=$a.cubin"; done
		sed "s/_Z4lonePi/from_ptx/" lone.ptx >75.ptx
		fatbinary -64 -c --create=all.fatbin --image3=kind=ptx,sm=75,file=75.ptx $images`)
	for arch, from := range map[string]string{"75": "ptx", "80": "80", "86": "86", "89": "86", "90": "90", "90a": "90a", "120": "ptx"} {
		w.run("nv sm_" + arch + " all.fatbin")
		w.hasCubin(arch, "from_"+from)
	}
}

func TestNVIDIAInputsThatCannotBeLinked(t *testing.T) {
	w := newWork(t, "lone.ptx", "lone.o", "filter.o", "weight.o", "lone.bc")
	w.run(`ptxas -arch=sm_80 lone.ptx -o finished.cubin; ar rc finished.a finished.cubin
		nvcc -dc -gencode arch=compute_75,code=sm_75 lone.cu -o old.o; ar rc mixed.a filter.o weight.o old.o
		cuda -fgpu-rdc --offload-new-driver -foffload-lto --offload-arch=sm_80 -c lone.cu -o lto.o
		cuda -fgpu-rdc --no-offload-new-driver -flto --offload-arch=sm_80 -c lone.cu -o host-lto.o`)
	w.fails(1, "nv sm_80 finished.cubin", "finished.cubin: a finished cubin", "-rdc=true")
	w.fails(1, "nv sm_80 finished.a", "finished.a(finished.cubin): a finished cubin")
	w.fails(1, "nv sm_100 lone.o", "lone.o has no device code for sm_100\n  built for   sm_80, sm_90\n  Rebuild lone.o for sm_100")
	w.fails(1, "nv sm_80 lone.bc", "lone.bc has no device code for sm_80", "gfx90a")
	w.fails(1, "nv sm_80 mixed.a", "mixed.a(old.o) has no device code for sm_80", "would lose  the kernel lone(int*)")
	w.fails(1, "nv sm_80 lto.o", "lto.o: LLVM bitcode for NVIDIA GPUs", "-foffload-lto")
	w.fails(1, "nv sm_80 host-lto.o", "host-lto.o: its device code is embedded in LLVM bitcode", "-fno-lto")
	w.fails(1, "nv sm_85 lone.o", "nvlink does not know the architecture sm_85")
}

func TestDeviceRuntimeIsLinkedOnlyWhenNeeded(t *testing.T) {
	w := newWork(t, "lone.o", "parent.o", "parent.ltoir")
	w.chose("nv sm_80 lone.o -L$TARGET/lib -lcudadevrt", "lone.o")
	w.hasCubin("80", lone)
	for _, parent := range []string{"parent.o", "parent.ltoir"} {
		w.prints("nv sm_80 --why -L$TARGET/lib -lcudadevrt "+parent, "libcudadevrt.a(cuda_device_runtime.o) defines __cudaCDP2")
		w.prints("cuobjdump -symbols out", "_Z6parentv", "_Z5childv", "__cudaCDP2LaunchDeviceV2")
		w.fails(1, "nv sm_80 "+parent, "undefined device symbol __cudaCDP2", "link libcudadevrt.a")
	}
}

func TestLTO(t *testing.T) {
	w := newWork(t, "filter.ltoir", "weight.ltoir", "weight.cubin", "spare.cubin", "filter.cubin")
	w.run(`ar rc x.a weight.cubin spare.cubin
		for s in filter weight; do fatbinary -64 -c --create=$s.fatbin --image3=kind=elf,sm=80,file=$s.cubin --image3=kind=nvvm,sm=80,file=$s.ltoir; done`)
	for inputs, inlined := range map[string]bool{
		"filter.ltoir weight.ltoir":                      true,
		"filter.ltoir x.a":                               false,
		"filter.fatbin weight.fatbin":                    false,
		"filter.fatbin weight.fatbin --linker-arg -dlto": true,
	} {
		w.run("nv sm_86 " + inputs)
		w.hasCubin("86", filter)
		if symbols := w.run("cuobjdump -symbols out"); strings.Contains(symbols, "weight") == inlined {
			t.Errorf("%s: want weight inlined = %t:\n%s", inputs, inlined, symbols)
		}
	}
	w.chose("nv sm_80 filter.ltoir x.a", "filter.ltoir", "x.a(weight.cubin)")
}
