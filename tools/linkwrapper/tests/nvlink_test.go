package tests

import (
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/testtools"
)

// spy stands where nvlink is looked for, notes its arguments, and runs the real one.
const spy = `#!/bin/sh
printf '%s\n' "$@" >arguments
exec "$CUDA/bin/nvlink" "$@"
`

func newWrapperWork(t *testing.T) *work {
	w := newWork(t, "filter.cubin", "weight.cubin", "spare.cubin", "lone.cubin", "weight.o")
	w.run(`mkdir -p spy/bin lib a b; cp weight.cubin a/x.cubin; cp spare.cubin b/x.cubin
		ar rc lib/libw.a spare.cubin weight.cubin; ar rc lib/libk.a lone.cubin; ar qc same.a a/x.cubin b/x.cubin
		ar rcT thin.a spare.cubin weight.cubin; cp filter.cubin filter.obj.o`)
	w.write("spy/bin/nvlink", spy)
	return w
}

// agrees runs one command line through both wrappers, and compares the images and the options that nvlink got.
func (w *work) agrees(theirs, ours, arguments string) {
	w.Helper()
	var options [2][]string
	for i, wrapper := range []string{theirs, ours} {
		w.run(wrapper + " -arch sm_80 -o out " + arguments + "; mv out " + []string{"theirs", "ours"}[i])
		words := strings.Fields(string(w.read("arguments")))
		// Paths differ, and the order of -arch and -o means nothing.
		for j := 0; j < len(words); j++ {
			if slices.Contains([]string{"-o", "-arch", "--arch", "-L", "-u"}, words[j]) {
				j++
			} else if !strings.HasSuffix(words[j], ".cubin") && !strings.HasPrefix(words[j], "-L") {
				options[i] = append(options[i], words[j])
			}
		}
	}
	if !slices.Equal(options[0], options[1]) {
		w.Errorf("%s: nvlink got %q, but from LLVM's wrapper %q", arguments, options[1], options[0])
	}
	w.run(`diff <(cuobjdump -symbols -sass theirs | sort) <(cuobjdump -symbols -sass ours | sort)`)
}

func TestAgreesWithNvlinkWrapper14(t *testing.T) {
	w := newWrapperWork(t)
	const path = " --nvlink-path=spy/bin/nvlink"
	for _, arguments := range []string{
		"filter.cubin weight.cubin",
		"filter.cubin lib/libw.a",
		"lib/libw.a lib/libk.a filter.cubin",
		"filter.cubin same.a",
		"-m64 -w filter.cubin -suppress-stack-size-warning lib/libw.a -maxrregcount=64 -cpu-arch X86_64 -g",
		"-r filter.cubin weight.cubin",
	} {
		// That version links every member. By default ours leaves out only functions that nothing calls.
		w.agrees(testtools.DebianLLVM(t, 14)+"/bin/clang-nvlink-wrapper"+path, "linkwrapper nvlink --whole-archive"+path, arguments)
		w.run("linkwrapper nvlink -arch sm_80 -o ours " + arguments + path +
			"; diff <(cuobjdump -symbols theirs | grep -v _Z5sparei | sort) <(cuobjdump -symbols ours | sort)")
	}
}

func TestAgreesWithNvlinkWrapper22(t *testing.T) {
	w := newWrapperWork(t)
	w.write("response", "filter.cubin -L lib -lw")
	theirs := testtools.DebianLLVM(t, 22) + "/bin/clang-nvlink-wrapper --cuda-path=spy"
	for _, arguments := range []string{
		"filter.obj.o weight.cubin",
		"lib/libw.a filter.cubin",
		"filter.cubin -Llib -lw",
		"filter.cubin same.a",
		"filter.cubin thin.a",
		"@response",
		"filter.cubin lib/libw.a lib/libk.a",
		"filter.cubin lib/libw.a --whole-archive lib/libk.a --no-whole-archive",
		"-m64 -w filter.cubin -suppress-stack-size-warning lib/libw.a -maxrregcount=64 -g --plugin-opt=-mattr=+ptx80",
	} {
		w.agrees(theirs, "linkwrapper nvlink --only-referenced --cuda-path=spy", arguments)
	}

	// The differences that are meant: a kernel that nothing refers to is kept, and an unused device runtime is not.
	w.prints(theirs+" -arch sm_80 -o out lone.cubin -L$TARGET/lib -lcudadevrt; cuobjdump -symbols out", "cuda_device_runtime")
	w.run(theirs + " -arch sm_80 -o out filter.cubin lib/libw.a lib/libk.a")
	w.hasCubin("80", filter)
	w.run("linkwrapper nvlink -arch sm_80 -o out filter.cubin lib/libw.a lib/libk.a -L$TARGET/lib -lcudadevrt")
	w.hasCubin("80", filter, lone)
}

func TestClangLinksThroughTheWrapper(t *testing.T) {
	w := newWork(t)
	w.write("kernel.c", "int helper(int);\n__attribute__((nvptx_kernel)) void kernel(int *p) { *p = helper(*p); }")
	w.write("helper.c", "int helper(int x) { return x + 1; }")
	w.run(`mkdir ours; ln -s "$(command -v linkwrapper)" ours/clang-nvlink-wrapper`)
	for _, clang := range []string{"clang", testtools.DebianLLVM(t, 22) + "/bin/clang"} {
		clang += " --no-default-config --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-path=$TARGET -w -O1 "
		w.run(clang + "-c kernel.c helper.c; rm -f libhelper.a; ar rc libhelper.a helper.o")
		w.prints(clang+"-Bours kernel.o -L. -lhelper -Wl,--why -o out", "libhelper.a(helper.o) defines helper, needed by kernel.o")
		w.hasCubin("80", "kernel")
	}
}

func TestNvlinkVerb(t *testing.T) {
	w := newWrapperWork(t)
	const verb = "linkwrapper nvlink --nvlink-path spy/bin/nvlink --arch=sm_80 -o out "
	w.write("options", "filter.cubin lib/libw.a")
	w.run(verb + "--options-file options -lcudadevrt -maxrregcount 64 -use-host-info")
	w.hasCubin("80", filter)
	w.contains(string(w.read("arguments")), "-maxrregcount\n64\n-use-host-info\n")

	w.run(verb + "filter.cubin weight.o --register-link-binaries=modules.c")
	w.prints("cat modules.c", "_weight_cu_")

	w.prints("rm out; "+verb+"--dry-run @options", "spy/bin/nvlink -arch sm_80 -o ")
	w.leftNothing()
	w.fails(1, verb+"filter.cubin -m64 missing.cubin", "missing.cubin: no such file")
	w.fails(1, verb+"@options --newer-option value", "Unknown option '-newer-option'")
	w.contains(string(w.read("arguments")), "--newer-option\nvalue\n")
	for _, option := range []string{"--lto-emit-llvm", "--lto-newpm-passes=x", "--plugin-opt=O2", "-plugin-opt=thinlto", "-mllvm -x", "--relocatable"} {
		name := strings.FieldsFunc(option, func(r rune) bool { return r == '=' || r == ' ' })[0]
		w.fails(2, verb+"@options "+option, name, "link-time optimization")
	}
}
