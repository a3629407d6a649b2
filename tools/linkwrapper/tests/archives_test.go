package tests

import (
	"fmt"
	"strings"
	"testing"
)

const longName = "a_member_name_of_well_over_sixteen_characters.cubin"

// Each archive holds a needed function, a function that is not needed, and a kernel that nothing refers to.
func TestArchiveKinds(t *testing.T) {
	w := newWork(t, "filter.cubin", "weight.cubin", "spare.cubin", "lone.cubin")
	w.run(`mkdir a b c lib; cp weight.cubin a/same.o; cp spare.cubin b/same.o; cp lone.cubin c/same.o; cp weight.cubin ` + longName)
	const all, long = "weight.cubin spare.cubin lone.cubin", longName + " spare.cubin lone.cubin"
	for name, c := range map[string]struct{ make, weight, lone string }{
		"GNU":                 {"ar rcs lib/x.a " + all, "weight.cubin", "lone.cubin"},
		"no symbol table":     {"ar rcS lib/x.a " + all, "weight.cubin", "lone.cubin"},
		"64-bit symbol table": {"SYM64_THRESHOLD=1 llvm-ar rcs lib/x.a " + all + "; grep -q /SYM64/ lib/x.a", "weight.cubin", "lone.cubin"},
		"GNU long names":      {"ar rcs lib/x.a " + long, longName, "lone.cubin"},
		"repeated names":      {"ar qc lib/x.a a/same.o b/same.o c/same.o", "same.o", "same.o"},
		"BSD":                 {"llvm-ar --format=bsd rcs lib/x.a " + long, longName, "lone.cubin"},
		"BSD without a table": {"llvm-ar --format=bsd rcS lib/x.a " + long, longName, "lone.cubin"},
		"Darwin":              {"llvm-ar --format=darwin rcs lib/x.a " + long, longName, "lone.cubin"},
		"thin":                {"ar rcsT lib/x.a " + all, "../weight.cubin", "../lone.cubin"},
		"thin from llvm-ar":   {"llvm-ar rcs --thin lib/x.a " + all, "../weight.cubin", "../lone.cubin"},
		"thin over a normal":  {"ar rc inner.a " + all + "; ar rcT lib/x.a inner.a", "../inner.a", "../inner.a"},
		"archive in archive":  {"ar rc inner.a " + all + "; ar qcS lib/x.a inner.a", "inner.a/weight.cubin", "inner.a/lone.cubin"},
	} {
		w.sub(name, func(w *work) {
			w.run("rm -f lib/x.a inner.a; " + c.make)
			w.chose("nv sm_80 lib/x.a filter.cubin", "filter.cubin", "lib/x.a("+c.weight+")", "lib/x.a("+c.lone+")")
			w.hasCubin("80", filter, lone)
		})
	}
}

func TestWhichMembersAreTaken(t *testing.T) {
	w := newWork(t, "filter.cubin", "weight.cubin", "spare.cubin", "lone.cubin")
	w.run("ar rc libx.a weight.cubin spare.cubin lone.cubin; ar rc libf.a filter.cubin")
	const f, weight, spare, l = "filter.cubin", "libx.a(weight.cubin)", "libx.a(spare.cubin)", "libx.a(lone.cubin)"
	for options, want := range map[string][]string{
		"libx.a":                                {l},
		"libx.a libx.a ./libx.a":                {l},
		"libx.a libf.a":                         {"libf.a(filter.cubin)", weight, l},
		"--only-referenced libx.a filter.cubin": {f, weight},
		"--lazy libx.a libf.a":                  {"libf.a(filter.cubin)", weight},
		"libx.a -u _Z5sparei":                   {l, spare},
		"--whole-archive libx.a":                {weight, spare, l},
		"--only-referenced --whole-archive libf.a --no-whole-archive libx.a": {"libf.a(filter.cubin)", weight},
	} {
		w.sub(options, func(w *work) { w.chose("nv sm_80 "+options, want...) })
	}
	w.prints("nv sm_80 --why filter.cubin libx.a -u _Z5sparei",
		"filter.cubin is named on the command line\n",
		"libx.a(weight.cubin) defines blur::weight(int), needed by filter.cubin\n",
		"libx.a(spare.cubin) defines spare(int), which is asked for by -u\n",
		"libx.a(lone.cubin) holds the kernel lone(int*)\n")
}

func TestArchivesBehindOptionsAndResponseFiles(t *testing.T) {
	w := newWork(t, "filter.o", "weight.o", "lone.o")
	w.run(`mkdir 'my libs' empty; ar rc 'my libs/libx.a' weight.o lone.o; touch empty/libshared.so`)
	w.write("inner", "\ufeff-L \"my libs\"\r\n-lx\r\n")
	w.write("outer", "'filter.o'\n@inner\n")
	for _, options := range []string{
		"filter.o -Lempty -L 'my libs' -lx",
		"-l x filter.o --library-path='my libs' -Lempty -lshared",
		"filter.o -L'my libs' -l:libx.a",
		"@outer",
	} {
		w.sub(options, func(w *work) {
			w.run("nv sm_80 " + options)
			w.hasCubin("80", filter, lone)
		})
	}
}

func TestManyInputsReachTheLinkerInAResponseFile(t *testing.T) {
	const count = 300
	w := newWork(t, "lone.cubin")
	w.run(`hip_device -fgpu-rdc -fuse-cuid=none --offload-arch=gfx90a lone.cu -o lone.bc; amd_elf lone.bc -o lone.elf; mkdir "$TMPDIR/a b"`)
	var kernels []string
	for i := range count {
		name := fmt.Sprintf("k%03d", i)
		kernels = append(kernels, "_Z4"+name+"Pi")
		for _, suffix := range []string{".cubin", ".elf"} {
			w.write(name+suffix, strings.NewReplacer("_Z4lonePi", kernels[i], "__hip_cuid_", "__hip_c"+name).Replace(string(w.read("lone"+suffix))))
		}
	}
	w.prints(`ulimit -n 64; TMPDIR="$TMPDIR/a b"; nv sm_80 -v --linker-arg=-m64 k???.cubin`, "--options-file")
	w.hasCubin("80", kernels...)
	w.prints(`TMPDIR="$TMPDIR/a b"; amd gfx90a -v --linker-arg=-O1 k???.elf`, `"@`)
	w.hasCodeObject("gfx90a", kernels...)
}

func TestHeterogeneousArchive(t *testing.T) {
	w := newWork(t, "filter.ptx", "weight.ptx", "filter.bc", "weight.bc", "lone.ho", "lone.o")
	w.run(`for s in filter weight; do
			for a in sm_80 sm_86 sm_90; do ptxas -c -arch=$a $s.ptx -o $s.$a; done
			hip_device -fgpu-rdc -cuid=$s --offload-arch=gfx90a:xnack+ $s.cu -o $s.xnack
		done
		echo 'int host;' | cc -x c -c - -o host.o
		ar rc x.a host.o *.sm_* *.bc *.xnack lone.o lone.ho`)
	for arch, suffix := range map[string]string{"80": "80", "86": "86", "89": "86", "90": "90"} {
		w.chose("nv sm_"+arch+" x.a", "x.a(filter.sm_"+suffix+")", "x.a(weight.sm_"+suffix+")", "x.a(lone.o)")
		w.hasCubin(arch, filter, lone)
	}
	for arch, suffix := range map[string]string{"gfx90a": "bc", "gfx90a:xnack-": "bc", "gfx90a:xnack+": "xnack"} {
		w.chose("amd "+arch+" x.a", "x.a(filter."+suffix+")", "x.a(weight."+suffix+")", "x.a(lone.ho)")
		w.hasCodeObject(arch, filter, lone)
	}
	w.prints("amd gfx1100 x.a", "warning: the image for gfx1100 lacks the kernel filter(int*), which x.a(filter.bc) has only for gfx90a")
	w.hasCodeObject("gfx1100", lone)
}

func TestDeviceArchive(t *testing.T) {
	w := newWork(t, "filter.cubin", "weight.ptx", "filter.bc", "weight.bc")
	w.run(`linkwrapper archive --label @@lib+//a:b --arch sm_86:compute_80 -o nv.a --source one/same.cu --source 'two/same.cu' filter.cubin weight.ptx
		linkwrapper archive --label //a:b --arch gfx90a:xnack- -o amd.a --source one/same.cu filter.bc --source two/same.cu weight.bc
		linkwrapper archive --arch sm_80 -o empty.a`)
	w.prints("nv sm_86:compute_80 nv.a empty.a --why", "@@lib+//a:b (two/same.cu) defines blur::weight(int), needed by @@lib+//a:b (one/same.cu)")
	w.hasCubin("86", filter)
	w.run("amd gfx90a:xnack- amd.a")
	w.hasCodeObject("gfx90a:xnack-", filter)

	// The format is LLVM's own.
	w.run(`ar x amd.a; clang-offload-packager 1-same.cu.o --image=file=back.bc,arch=gfx90a:xnack-; cmp back.bc weight.bc`)

	w.fails(1, "linkwrapper archive --arch gfx942 -o out --source f.cu filter.bc", "filter.bc is given for gfx942, but is bitcode for gfx90a")
	w.fails(2, "linkwrapper archive --arch gfx90a -o out filter.bc", "each file needs one --source")
}

func TestLinkWithoutDeviceCode(t *testing.T) {
	w := newWork(t)
	w.run("echo 'int host;' | cc -x c -c - -o host.o; ar rc host.a host.o; ar rc empty.a")
	for _, inputs := range []string{"", "host.o host.a empty.a"} {
		w.run("nv sm_90 --lazy $TARGET/lib/libcudadevrt.a " + inputs)
		w.hasCubin("90")
		for _, arch := range []string{"gfx90a:sramecc+:xnack-", "gfx11-generic"} {
			w.run("amd " + arch + " " + inputs)
			w.hasCodeObject(arch)
		}
	}
}
