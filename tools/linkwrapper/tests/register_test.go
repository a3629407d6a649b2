package tests

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/recorder"
	"rules_offload/internal/testtools"
)

// programFunctions do what the rules do after the device link, and link a program that records what it registers.
const programFunctions = `
link_all() {
	linker=$1 archs=$2 images=(); shift 2
	for a in $archs; do
		linkwrapper link --arch $a --linker $linker -o $a.image --report $a.json "$@"
		images+=(--image $a=$a.image --report $a.json)
	done
}
nv_register() {
	link_all nvlink "$@" --lazy $TARGET/lib/libcudadevrt.a; shift
	linkwrapper register -o reg.o --source-out reg.cc --fatbinary fatbinary "${images[@]}" "$@" --lazy $TARGET/lib/libcudadevrt.a
	c++ -Wall -Wextra -Werror -fPIC -c reg.cc -o stub.o -I$TARGET/include -I$CUDA/bin/crt
}
amd_register() { link_all ld.lld "$@"; shift; linkwrapper register -o reg.o "${images[@]}" "$@"; }
CUDART="-L$TARGET/lib -lcudadevrt -l:libcudart.so.12 -Wl,-rpath,$TARGET/lib"
HIPRT="-L$ROCM/lib -lamdhip64 -Wl,-rpath,$ROCM/lib"
record() { c++ -o recorded recorder.o $WRAP "$@"; }
`

// newProgramWork is newWork for scripts that start with programFunctions.
func newProgramWork(t *testing.T, fixtures ...string) *work {
	w := newWork(t, fixtures...)
	w.write("recorder.c", recorder.Source)
	w.setenv("WRAP", recorder.LinkOption())
	w.setenv("ROCM", testtools.ROCm(t))
	w.run("cc -Wall -Wextra -Werror -pedantic -c recorder.c; echo 'int main() {}' | c++ -x c++ -c - -o main.o")
	return w
}

// registers runs the constructors of "recorded". They must register one module, with an image for each of the architectures,
// and so many kernels and variables besides the device runtime's. The vendor's tools must find each in every image.
func (w *work) registers(kernels, variables int, archs ...string) {
	w.Helper()
	modules := recorder.Run(w, w.path("recorded"))
	if len(modules) != 1 {
		w.Fatalf("%d modules are registered, want 1", len(modules))
	}
	var found []string
	for _, image := range recorder.Images(w, w.run(`printf %s "$CUDA"`), modules[0].Container) {
		found = append(found, image.Arch)
		names := image.Names(w)
		for _, entry := range modules[0].Entries {
			if !slices.Contains(names, entry.Name) {
				w.Errorf("the %s %s is registered, but is not in the image for %s", entry.Kind, entry.Name, image.Arch)
			}
		}
	}
	slices.Sort(found)
	w.same("images", found, archs...)
	counts, deviceRuntime := map[bool]int{}, w.run(`cat "$TARGET/lib/libcudadevrt.a"`)
	for _, entry := range modules[0].Entries {
		if !strings.Contains(deviceRuntime, "\x00"+entry.Name+"\x00") {
			counts[entry.Kind == "kernel"]++
		}
	}
	if counts[true] != kernels || counts[false] != variables {
		w.Errorf("want %d kernels and %d variables, got %v", kernels, variables, modules[0].Entries)
	}
}

func TestPrebuiltCUDAArchiveJoinsBothLinks(t *testing.T) {
	w := newProgramWork(t, "filter.o", "weight.o", "spare.o", "lone.o", "kinds.o")
	w.run(programFunctions + `ar rcs libx.a weight.o spare.o lone.o kinds.o
		nv_register "sm_80 sm_90" filter.o libx.a
		record filter.o reg.o stub.o libx.a $CUDART
		c++ -o program main.o filter.o reg.o stub.o libx.a $CUDART; ./program
		c++ -shared -o lib.so filter.o reg.o stub.o libx.a $CUDART`)
	w.registers(5, 2, "sm_80", "sm_90")
	w.same("images", matches(`(sm_\d+)\.cubin`, w.run("cuobjdump -lelf reg.o")), "sm_80", "sm_90")
	w.same("exported", matches(`(\S*(?:atbin|RegisterLinked|offload_)\S*)`, w.run("nm -D --defined-only lib.so")))
	w.same("device runtime", matches(`(cuda_device_runtime)`, w.run("nm program")))
	w.prints("readelf -sW reg.o | grep offload_rdc_library_needs_device_link_or_offload_binary", "WEAK", "HIDDEN")

	w.run(programFunctions + `nv_register sm_80 filter.o --lazy libx.a; record filter.o reg.o stub.o libx.a $CUDART`)
	w.registers(1, 0, "sm_80")
	w.prints("cat reg.cc", "NUM_PRELINKED_OBJECTS 2\n")

	w.run("cp lone.o copy.o")
	w.fails(1, "linkwrapper register -o out --source-out x.cc lone.o copy.o", "copy.o: its module ID", "is also that of lone.o")
}

func TestDynamicParallelismRegistersTheDeviceRuntime(t *testing.T) {
	w := newProgramWork(t, "parent.o")
	w.run(programFunctions + `nv_register "sm_80 sm_90" parent.o; record parent.o reg.o stub.o $CUDART`)
	w.prints("cat reg.cc", "NUM_PRELINKED_OBJECTS 2\n", "cuda_device_runtime")
	w.registers(2, 0, "sm_80", "sm_90")
}

func TestClangAndNvccObjectsRegisterTogether(t *testing.T) {
	w := newProgramWork(t, "weight.o")
	w.run(programFunctions + `cuda -fgpu-rdc --no-offload-new-driver --offload-arch=sm_80 -c filter.cu -o old.o
		for s in kinds lone; do cuda -fgpu-rdc --offload-arch=sm_80 -c $s.cu -o $s.new; done
		readelf -SW kinds.new | grep -q llvm_offload_entries
		ar rcs libx.a old.o weight.o kinds.new lone.new
		nv_register sm_80 libx.a; record reg.o stub.o libx.a $CUDART`)
	w.registers(5, 2, "sm_80")
}

func TestRDCWithPTXAlone(t *testing.T) {
	w := newProgramWork(t)
	w.run(programFunctions + `for s in filter weight; do nvcc -dc -gencode arch=compute_80,code=compute_80 $s.cu; done
		nv_register "" filter.o weight.o; record filter.o weight.o reg.o stub.o $CUDART
		nvcc -dlink -gencode arch=compute_80,code=compute_80 filter.o weight.o -o stock.o
		for o in reg stock; do objcopy -O binary -j .nv_fatbin $o.o $o.fatbin; done; cmp reg.fatbin stock.fatbin`)
	w.registers(1, 0)
}

func TestPrebuiltHIPArchiveJoinsBothLinks(t *testing.T) {
	w := newProgramWork(t, "filter.ho", "weight.ho", "spare.ho", "lone.ho")
	w.run(programFunctions + `clang++ --no-default-config -x hip --rocm-path=$ROCM -fgpu-rdc -fPIC --offload-arch=gfx90a --offload-arch=gfx1100 -c kinds.cu -o kinds.ho
		ar rcs libx.a weight.ho spare.ho lone.ho kinds.ho
		amd_register "gfx90a:xnack- gfx1100" filter.ho libx.a
		record filter.ho reg.o libx.a $HIPRT
		c++ -o program main.o filter.ho reg.o libx.a $HIPRT; ./program
		c++ -shared -o lib.so filter.ho reg.o libx.a $HIPRT`)
	w.registers(5, 2, "gfx90a:xnack-", "gfx1100")
	w.same("images", matches(`Extracting.*amdhsa--(\S+)`, w.run("llvm-objdump --offloading program")), "gfx1100", "gfx90a:xnack-")
	w.same("exported", matches(`(__hip_fatbin\S*|__hip_gpubin\S*)`, w.run("nm -D --defined-only lib.so")))

	w.run(programFunctions + `amd_register gfx90a filter.ho --lazy libx.a; record filter.ho reg.o libx.a $HIPRT`)
	w.registers(1, 0, "gfx90a")

	w.run("hip -fgpu-rdc --offload-new-driver --offload-arch=gfx90a -c lone.cu -o new.o")
	w.fails(1, "linkwrapper register -o out --image gfx90a=gfx90a.image new.o", "new.o:", "--no-offload-new-driver")
}

func TestEmbedHIP(t *testing.T) {
	w := newProgramWork(t)
	w.run(`hip -cuid=c10 --offload-host-only -c kinds.cu -o host.o
		for a in gfx90a gfx11-generic gfx1100; do hip_device -cuid=c10 --offload-arch=$a kinds.cu -o $a.co; done`)
	const embed = "linkwrapper embed --cuid c10 -o e.o --raw-out e.raw --image gfx90a=gfx90a.co --image gfx11-generic=gfx11-generic.co --image gfx1100=gfx1100.co"
	const id = "hipv4-amdgcn-amd-amdhsa--"
	w.run(embed + `; clang-offload-bundler -type=o -bundle-align=4096 -output=theirs -input=/dev/null -input=gfx90a.co -input=gfx1100.co -input=gfx11-generic.co \
		-targets=host-x86_64-unknown-linux-gnu,` + id + "gfx90a," + id + "gfx1100," + id + "gfx11-generic; cmp theirs e.raw")
	for _, level := range []string{"none", "speed", "size"} {
		w.run(programFunctions + embed + " --compress " + level + "; record host.o e.o $HIPRT")
		w.registers(3, 2, "gfx90a", "gfx1100", "gfx11-generic")
		w.run("clang-offload-bundler -unbundle -type=o -input=e.raw -output=back -targets=" + id + "gfx90a; cmp back gfx90a.co")
		if compressed := len(w.read("e.raw")) < len(w.read("theirs"))/2; compressed != (level != "none") {
			t.Errorf("--compress %s gives %d bytes from %d", level, len(w.read("e.raw")), len(w.read("theirs")))
		}
	}
	w.prints(embed+" --cpu aarch64; readelf -hSW e.o", "AArch64", ".hip_fatbin", ".note.GNU-stack")
	w.fails(1, "linkwrapper embed --cuid c10 -o out --image gfx942=gfx90a.co", "gfx90a.co is given for gfx942")
}

func TestEmbedCUDA(t *testing.T) {
	w := newWork(t, "lone.ptx", "lone.cubin", "lone.ltoir")
	w.run("ptxas -arch=sm_90a lone.ptx -o 'a,b=c.cubin'")
	const embed = "linkwrapper embed --fatbinary fatbinary --symbol fb -o out "
	for level, method := range map[string]string{"none": "", "speed": "lz4", "size": "zstd"} {
		w.run(embed + "--image sm_90a:compute_75=a,b=c.cubin --image compute_75=lone.ptx --compress " + level)
		w.prints("cuobjdump -lelf -lptx out; readelf -SsW out", "sm_90a.cubin", "sm_75.ptx", ".nv_fatbin", "HIDDEN     1 fb")
		for _, image := range w.inspect("out") {
			if string(image.Compression) != method {
				t.Errorf("--compress %s: %s has compression %q", level, image.Arch, image.Compression)
			}
		}
	}
	w.prints(embed+"--rdc --image sm_80=lone.cubin --image sm_80=lone.ltoir; readelf -SW out; mv out rdc.o; nv sm_80 rdc.o", "__nv_relfatbin")
	w.hasCubin("80", lone)
	w.prints(embed+"--rdc --image compute_75=lone.ptx --debug --ptxas-option=-g --ptxas-option '--maxrregcount=40' --source 'a,b c.cu'; cuobjdump -ptx out",
		"has debug info", "ptxasOptions = --compile-only -g --maxrregcount=40", "identifier = a,b c.cu")
	w.prints("ptxas -arch=sm_100f lone.ptx -o family.cubin; "+embed+"--image sm_100:compute_100f=family.cubin; cuobjdump out", "arch = sm_100f")
	w.fails(1, embed+"--image sm_80=lone.cubin", "lone.cubin is relocatable cubin")
	w.fails(1, embed+"--rdc --image sm_90a=a,b=c.cubin", "is a finished cubin")
	w.fails(1, embed+"--image sm_80=lone.ptx", "give it as compute_75")
}

func TestOversizedImageGetsAHint(t *testing.T) {
	w := newWork(t)
	w.run("hip_device --offload-arch=gfx90a lone.cu -o big.co")
	const embed = "; linkwrapper embed --label //a:big --cuid x --image gfx90a=big.co -o "
	w.prints("truncate -s 600M big.co"+embed+"/dev/null", "warning: the device images of //a:big take 600 MiB", "compress", "only_archs")
	w.fails(1, "truncate -s 3G big.co"+embed+"out", "//a:big: the device images take 3072 MiB", "compress", "only_archs")
}

func TestOutputsAreTheSameFromAnyFolder(t *testing.T) {
	w := newProgramWork(t, "filter.o", "weight.o", "filter.ho", "weight.ho", "lone.ptx", "lone.ltoir")
	w.run(programFunctions + `ptxas -c -arch=sm_100 lone.ptx -o lone.cubin
		for dir in a a-longer/path; do (
			mkdir -p $dir; cp filter.*o weight.*o lone.* $dir; cd $dir
			nv_register sm_80 filter.o weight.o; mv reg.o nv.o
			amd_register gfx90a filter.ho weight.ho
			linkwrapper archive --arch sm_100 -o x.a --source lone.cu lone.cubin
			nv sm_100 x.a; mv out sm_100; nv sm_100 lone.ptx; mv out ptx; nv sm_100 lone.ltoir
			linkwrapper embed --fatbinary fatbinary --compress size --symbol s -o nv.e --image sm_100=out --image compute_75=lone.ptx
			linkwrapper embed --compress size --cuid c -o amd.e --image gfx90a=gfx90a.image
		) done
		diff -r a a-longer/path`)
}

// The driver links PTX, from the modules that are registered. So no link's report says which those must be.
func TestPTXTakesTheLazyMembersThatItNeeds(t *testing.T) {
	w := newProgramWork(t)
	w.run(programFunctions + `ptx="-gencode arch=compute_90,code=compute_90"
		for s in parent filter weight spare; do nvcc -dc $ptx $s.cu; done; ar rcs libx.a spare.o weight.o
		nv_register "" parent.o filter.o --lazy libx.a; record parent.o filter.o reg.o stub.o libx.a $CUDART
		nvcc -dlink $ptx parent.o filter.o weight.o -o stock.o`)
	w.registers(3, 0)
	const module = `T __cudaRegisterLinkedBinary(\w+)`
	w.same("modules", matches(module, w.run("nm stub.o")), matches(module, w.run("nm stock.o"))...)
	w.prints("nm stub.o", "cuda_device_runtime")

	w.run(programFunctions + `nv_register "" filter.o --lazy libx.a`)
	w.prints("cat reg.cc", "NUM_PRELINKED_OBJECTS 2\n")
}

func TestOverlappingDeviceLinksSayWhatToDo(t *testing.T) {
	w := newProgramWork(t, "lone.o", "filter.o", "weight.o", "lone.ho", "filter.ho", "weight.ho")
	const links = programFunctions + `
		nv_link() { name=$1; shift; nv_register sm_80 --input-label lone.o=//lib:lone "$@"; mv reg.o $name.reg.o; mv stub.o $name.stub.o; }
		amd_link() { name=$1; shift; amd_register gfx90a --input-label lone.ho=//lib:lone "$@"; mv reg.o $name.o; }
		`
	w.run(links + `nv_link left lone.o; nv_link both lone.o filter.o weight.o; nv_link right filter.o weight.o
		amd_link left lone.ho; amd_link both lone.ho filter.ho weight.ho; amd_link right filter.ho weight.ho`)
	for _, linker := range []string{"bfd", "gold", "lld"} {
		for _, inputs := range []string{"left.reg.o left.stub.o %[1]s.reg.o %[1]s.stub.o lone.o filter.o weight.o $CUDART", "left.o %s.o lone.ho filter.ho weight.ho $HIPRT"} {
			link := programFunctions + "c++ -fuse-ld=" + linker + " -o out main.o " + inputs
			out := w.fails(1, fmt.Sprintf(link, "both"))
			first := regexp.MustCompile(`(multiple definition of|duplicate symbol:) .*`).FindString(out)
			w.contains(first, "offload_library_is_in_two_device_links_use_one_over_both__lib_lone_")
			w.run(fmt.Sprintf(link, "right") + "; ./out")
		}
	}
}
