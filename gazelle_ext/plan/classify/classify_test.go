package classify_test

import (
	"slices"
	"strings"
	"testing"

	. "rules_offload/gazelle_ext/internal/plantest"
	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/tree"
)

func one(name, text string) Input { return Of(Files{name: text}) }

// subject returns the class of the file that a row is about, which is the one whose name starts with x.
func subject(r *Run) *classify.Class {
	files := r.Reader.Tree.Files
	return r.Classes.Of(files[slices.IndexFunc(files, func(f *tree.File) bool { return f.Stem != "" && f.Stem[0] == 'x' })])
}

func TestLanguages(t *testing.T) {
	const (
		hip, device, region = "#include <hip/hip_runtime.h>\n", "__device__ int f() { return 1; }\n", "void g() {\n#pragma omp target\n{}\n}\n"
		callsOpenMP         = "int n() { return omp_get_num_devices(); }"
		plain               = "cc; nothing in it needs a GPU compiler"
	)
	Check(t, Classify, func(r *Run) []string { return []string{subject(r).Language().String(), subject(r).WhyLanguage} }, []Case{
		{"directive before rule", one("x.cu", Kernel).Build("cuda_library x x.cu").Treat("x.cu", "hip"), "hip; a directive says so"},
		{"rule before suffix", one("x.cu", Kernel).Build("hip_library x x.cu"), "hip; its rule says so"},
		{"rule with a select", one("x.cc", "").Build("offload_library x x.cc language=select({':a':'cc',':b':'hip'})"), "hip; its rule says so"},
		{"HIP in a .cu file", one("x.cu", hip), "hip; it is named as CUDA, but includes a HIP header"},
		{".cu.cc", one("x.cu.cc", ""), "cuda; of its suffix"},
		{".hip", one("x.hip", ""), "hip; of its suffix"},
		{".cl", one("x.cl", ""), "opencl; of its suffix"},
		{"kernel", one("x.cc", Kernel), "cuda; it has a kernel or a launch"},
		{"launch with a HIP header", one("x.cc", hip+"void f() { k<<<1, 1>>>(); }"), "hip; it has a kernel or a launch"},
		{"kernel beside HIP", Of(Files{"x.cc": Kernel, "a.hip": ""}), "hip; it has device code that names no vendor, and the nearest GPU sources have that language"},
		{"launch with a call of HIP", one("x.cc", "void f() { k<<<1, 1>>>(); hipDeviceSynchronize(); }"), "hip; it has a kernel or a launch"},
		{"target region", one("x.c", region), "openmp; it has a target region"},
		{"target region in a C++ rule", one("x.cc", region).Build("cc_library x x.cc"), "openmp; it has a target region"},
		{"device code in a C++ rule", one("x.cc", device).Build("cc_library x x.cc"), "cc; a C++ rule builds it, and a host compiler can"},
		{"device function", one("x.cc", device), "cuda; it has or includes device code"},
		{"device-only header", one("x.cc", Include("<cub/cub.cuh>")), "cuda; it has or includes device code"},
		{"guarded kernel", one("x.cc", IfDefined("__HIPCC__", Kernel)), "hip; it has or includes device code"},
		{"guarded target region", one("x.cc", IfDefined("_OPENMP", region)), "openmp; it has a target region for an OpenMP compiler"},
		{"OpenMP call beside a region", Of(Files{"x.c": callsOpenMP, "a.c": region}), "openmp; it must reach the OpenMP runtime that the target regions beside it use"},
		{"OpenMP call alone", one("x.c", callsOpenMP), plain},
		{"runtime call", one("x.cc", Include("<cuda_runtime.h>")+"void f() { cudaFree(0); }"), plain},
		{"kernel in a comment", one("x.cc", "// "+Kernel), plain},
		{"C with a header of device code", Of(Files{"x.c": Include("a.h"), "a.h": device}), plain},
	})
}

func TestDeviceCodeFollowsItsUsers(t *testing.T) {
	const (
		hip, declares, defines = "#include <hip/hip_runtime.h>\n", "__host__ __device__ int f();\n", "__host__ __device__ int f() { return 1; }\n"
		calls, inKernel        = "int main() { return f(); }\n", "__global__ void k() { f(); }\n"
		usedByHIP              = "hip; it has device code that names no vendor, and app/a.cc uses it"
	)
	lib := Of(Files{"lib/x.cc": Include("f.h") + defines, "lib/f.h": declares, "lib/near.cu": ""})
	user := func(code string) Files { return Files{"app/a.cc": hip + Kernel + code} }
	Check(t, Classify, func(r *Run) []string {
		return []string{subject(r).Language().String() + Flags(map[string]bool{"and hip": subject(r).ForBothVendors}), subject(r).WhyLanguage}
	}, []Case{
		{"a call", lib.With(user(declares + calls)), usedByHIP},
		{"its header alone, through another", lib.With(user(Include("lib/g.h"))).With(Files{"lib/g.h": Include("f.h")}), usedByHIP},
		{"through plain code", lib.With(user("int g(); int main() { return g(); }")).With(Files{"m/g.cc": "int f(); int g() { return f(); }"}), usedByHIP},
		{"through more such code", lib.With(user("int g(); int main() { return g(); }")).With(Files{"m/g.cc": declares + Kernel + "int g() { return f(); }"}), usedByHIP},
		{
			"both vendors", lib.With(user(declares + calls)).With(Files{"b.cu": declares + calls}),
			"cuda and hip; it has device code that names no vendor, and both b.cu (CUDA) and app/a.cc (HIP) use it",
		},
		{
			"HIP has its own", lib.With(user(Include("lib/f.h") + calls)).With(Files{"lib/f.hip": Include("f.h") + defines, "b.cu": Include("lib/f.h") + calls}),
			"cuda; it has device code that names no vendor, and b.cu uses it",
		},
		{"what it uses", Of(Files{"p/x.cc": declares + inKernel + Main, "p/near.cu": "", "f.hip": defines}), "hip; it has device code that names no vendor, and uses f.hip"},
		{"a .cu file that a HIP kernel calls", Of(Files{"x.cu": defines}).With(user(declares + inKernel)), usedByHIP},
		{"a .cu file that launches for HIP's host code", Of(Files{"x.cu": Kernel + "int f() { kernel<<<1, 1>>>(); }"}).With(user("int f();" + calls)), "cuda; of its suffix"},
		{"a rule stays", lib.With(user(declares + calls)).Build("cuda_library x lib/x.cc"), "cuda; its rule says so"},
	})
}

func TestDormantCodeIsReported(t *testing.T) {
	hidden := IfDefined("HAVE_CUDA", Kernel)
	Check(t, Classify, func(r *Run) (all []string) {
		for _, text := range report.All(r.Classes.Warnings) {
			all = append(all, text[strings.LastIndex(text, " ")+1:])
		}
		return all
	}, []Case{
		{"once for all", Of(Files{"a/a.cc": hidden, "b/b.cu": hidden}), "HAVE_CUDA"},
		{"in an #else", one("a.cc", "#if !defined(GPU)\n#else\n"+Kernel+"#endif\n"), "GPU"},
		{"a vendor's header", one("a.cc", IfDefined("GPU", Include("<cuda_runtime.h>"))), "GPU"},
		{"a qualifier, by way of another macro", Of(Files{"a.cc": Include("a.h"), "a.h": IfDefined("GPU", "#define NATIVE\n") + IfDefined("NATIVE", "#define HD __device__\n")}), "GPU"},
		{"the source sets it", Of(Files{"a.cc": "#define GPU\n" + Include("a.h"), "b.cc": Include("a.h"), "a.h": IfDefined("GPU", Kernel)}), ""},
		{"a compiler sets it", Of(Files{"a.c": IfDefined("__CUDACC__", "#define HD __device__\n")}), ""},
		{"other kernels are built", one("a.cu", Kernel+hidden), ""},
		{"it has a rule", one("a.cc", hidden).Build("cc_library a a.cc"), ""},
	})
}

func TestRoles(t *testing.T) {
	roles := [...]string{
		classify.Ignored: "Ignored", classify.Library: "Library", classify.Binary: "Binary", classify.Test: "Test",
		classify.TestMain: "TestMain", classify.Text: "Text", classify.Image: "Image", classify.Data: "Data",
	}
	const (
		gtest, clKernel, defines, uses = "#include <gtest/gtest.h>\n", "__kernel void k() {}", "int f() { return 1; }\n", "int f(); int g() { return f(); }\n"
		library, test, text            = "Library; it is neither a program nor an input", "Test; it has test cases, or is named as a test", "Text; it is included, and not compiled"
		opened                         = "Data; code names it, and nothing compiles it"
	)
	names := func(file string) Input { return one("a.cc", `auto p = "`+file+`";`) }
	Check(t, Classify, func(r *Run) []string {
		return append([]string{roles[subject(r).Role], subject(r).WhyRole}, Causes(r.Classes.Warnings)...)
	}, []Case{
		{"data directive", one("x.cu", Kernel).Treat("x.cu", "data"), "Data; a directive says so"},
		{"image directive", one("x.cu", Kernel).Treat("x.cu", "image"), "Image; a directive says so"},
		{"directive for a file that a glob compiles", one("x.cu", Kernel).Build("cuda_library a srcs=glob(['*.cu'])").Treat("x.cu", "data"), library},
		{"fragment that nothing includes", one("x.inl", ""), "Ignored; it is not code"},
		{"Lisp", one("x.cl", "(defun f ())"), "Ignored; it is not code"},
		{"output of protoc", Of(Files{"x.pb.cc": "", "x.proto": ""}), "Ignored; a .proto file beside it generates it"},
		{"damaged", one("x.cc", "/*"), "Ignored; it cannot be scanned; !BadFile"},
		{"damaged but listed", one("x.cc", "/*").Build("cc_library x x.cc"), library + "; !BadFile"},
		{"loaded", names("x.fatbin").With(Files{"x.cu": Kernel}), "Image; code loads its image, and nothing links it"},
		{"loaded but linked", names("x.fatbin").With(Files{"x.cu": defines, "b.cc": uses}), library},
		{"opened", names("x.cu").With(Files{"x.cu": Kernel}), opened},
		{"opened OpenCL", names("x.cl").With(Files{"x.cl": clKernel}), opened},
		{"opened but compiled", names("x.cu").With(Files{"x.cu": Kernel}).Build("cuda_library x x.cu"), library},
		{"exported", one("x.cc", Main).Build("exports_files(['x.cc'])"), "Ignored; its package's BUILD file has another use for it"},
		{"BUILD file with an error", one("x.cc", Main).Build("fail('no')"), "Ignored; what its package's BUILD file owns is unknown"},
		{"included source", Of(Files{"x.cu": defines, "a.cu": Include("x.cu")}), text},
		{"included file of any name", Of(Files{"x.def": "", "a.cc": Include("x.def")}), text},
		{"included by a test and linked by others", Of(Files{"x.cc": defines, "a_test.cc": Include("x.cc") + Main, "b.cc": uses}), library},
		{"included, in a rule with options", Of(Files{"x.cc": defines, "a.cc": Include("x.cc")}).Build("cc_library x x.cc copts=['-O3']", "cc_library a a.cc"), library},
		{"OpenCL kernel", one("x.cl", clKernel), "Image; it has OpenCL kernels"},
		{"main of tests", Of(Files{"x.cc": gtest + Main, "a.cc": gtest + "TEST(A, B) {}"}), "TestMain; it has a main for the tests beside it"},
		{"test cases", one("x.cc", gtest+"TEST(A, B) {}"), test},
		{"named as a test", one("x_test.cu", Main), test},
		{"program in a folder of tests", one("tests/x.cc", Main), test},
		{"helper named as a test", one("x_test.cc", defines), library},
		{"name that only ends in test", one("x_latest.cc", Main), "Binary; it has main"},
		{"header", one("x.h", ""), library},
	})
}
