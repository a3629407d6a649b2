package offload

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"rules_offload/internal/expect"
)

// database writes a compilation database of some commands, each of which ends in its source. They ran in the
// database's folder, and ROOT stands for the workspace.
func (tr *testTree) database(name string, commands ...string) (flag string) {
	var entries []map[string]string
	for _, command := range commands {
		command = strings.ReplaceAll(command, "ROOT", tr.dir)
		entries = append(entries, map[string]string{"directory": tr.path(name + "/.."), "command": command, "file": command[strings.LastIndex(command, " ")+1:]})
	}
	text, err := json.Marshal(entries)
	expect.NoError(tr.t, err)
	tr.write(files{name: string(text)})
	return "-offload_from=" + name
}

// moveIn checks that neither the same command nor a plain run would change what a move has written.
func (tr *testTree) moveIn(flags ...string) (output string) {
	tr.t.Helper()
	output = tr.update(flags...)
	if diff, status := tr.run("-mode=diff"); status != 0 {
		tr.t.Errorf("a run with no database is not idle:\n%s", diff)
	}
	return output
}

const (
	justMain   = "int main() { return 0; }\n"
	justKernel = "__global__ void kernel() {}\n"
)

// cmakeTree has a build folder, so that the names of objects tell their targets.
func cmakeTree(t *testing.T, contents files) *testTree {
	return newTree(t, contents).write(files{"CMakeLists.txt": "", "build/CMakeCache.txt": "", "build/CMakeFiles/id.cc": justMain})
}

func TestMovingInFromADatabase(t *testing.T) {
	const cmake = "build/compile_commands.json"
	for _, c := range []struct {
		name     string
		files    files
		database string
		commands []string
		// has and lacks hold parts of the BUILD files, by package, and says parts of the output.
		has, lacks map[string][]string
		says       []string
	}{
		{
			name: "dead files and those of another processor are left out",
			files: files{
				"core.cc": "void core() {}", "core_arm.cc": "void core() {}", "old/old.cu": justKernel, "main.cc": "void core(); int main() { core(); }",
			},
			commands: []string{"g++ -o CMakeFiles/core.dir/a.o -c ../core.cc", "g++ -o CMakeFiles/app.dir/a.o -c ../main.cc"},
			has: map[string][]string{"": {
				`# gazelle:offload_skip ./core_arm.cc old/**`, `# gazelle:exclude build`,
				`cc_library(name = "core", srcs = ["core.cc"])`, `cc_binary(name = "app", srcs = ["main.cc"], deps = [":core"])`,
			}},
			lacks: map[string][]string{"old": {"old.cu"}, "build/CMakeFiles": {"id.cc"}},
		},
		{
			name:  "options become attributes, and the GPUs a line of .bazelrc",
			files: files{"k.cpp": "#ifdef HAVE_CUDA\n" + justKernel + "#endif\n" + justMain},
			commands: []string{`nvcc -DHAVE_CUDA "-DNAME=\"a $b\"" -std=c++20 -O3 -gencode arch=compute_80,code=sm_86 --use_fast_math -rdc=true -maxrregcount=32 ` +
				`-Xcompiler -fopenmp -x cu -o CMakeFiles/app.dir/a.o -c ../k.cpp`},
			has: map[string][]string{"": {
				`cuda_binary(name = "app", srcs = ["k.cpp"], copts = ["-std=c++20"], features = ["offload_fast_math"], host_copts = ["-fopenmp"], linkopts = ["-fopenmp"], ` +
					`local_defines = ["HAVE_CUDA", "NAME='\"a $$b\"'"], nvcc_copts = ["--maxrregcount=32"], rdc = True, # keep`,
			}},
			says: []string{"common --@rules_offload//rules:archs=sm_86:compute_80 --compilation_mode=opt\n"},
		},
		{
			name:  "a target in two languages is two rules, and a macro that all users have is passed on",
			files: files{"lib/k.cu": justKernel + "void launch() {}", "lib/host.cc": "void launch(); void run() { launch(); }", "main.cc": "void run(); int main() { run(); }", "lib/CMakeLists.txt": ""},
			commands: []string{
				"nvcc -DALL -DOWN -o lib/CMakeFiles/lib.dir/k.o -c ../lib/k.cu", "g++ -DALL -o lib/CMakeFiles/lib.dir/h.o -c ../lib/host.cc",
				"g++ -DALL -o CMakeFiles/app.dir/a.o -c ../main.cc",
			},
			has: map[string][]string{"lib": {
				`cc_library(name = "lib", srcs = ["host.cc"], deps = [":lib_cuda"], alwayslink = True)`,
				`cuda_library(name = "lib_cuda", srcs = ["k.cu"], defines = ["ALL"], local_defines = ["OWN"], alwayslink = True)`,
			}},
			says: []string{"The cuda build names no GPU"},
		},
		{
			name: "a template gives a header, and another generated file gets a genrule",
			files: files{
				"cmake/version.in": "#define VERSION \"@VERSION@\" // of the project\n#cmakedefine FAST\n#cmakedefine SLOW\n", "build/v.h": "#define VERSION \"2.1\" // of the project\n#define FAST\n/* #undef SLOW */\n",
				"main.cc": "#include <v.h>\n#include \"table.h\"\n" + justMain, "other.cc": "#include \"table.h\"\n",
			},
			commands: []string{"g++ -I. -o CMakeFiles/app.dir/a.o -c ../main.cc", "g++ -I. -o CMakeFiles/app.dir/b.o -c ../other.cc"},
			has: map[string][]string{"": {
				`configure_file(name = "v_h", out = "generated/v.h", template = "cmake/version.in", values = { "FAST": "1", "VERSION": "2.1", })`,
				`genrule(name = "table_h", outs = ["generated/table.h"]`, `includes = ["generated"]`,
			}},
			says: []string{"fill in its cmd:\n\t//:table_h\n"},
		},
		{
			name: "outside libraries are listed once",
			files: files{
				"a_test.cc": "#include <gtest/gtest.h>\n#include <mpi.h>\nTEST(a, b) {}", "b_test.cc": "#include <gtest/gtest.h>\n#include <mpi.h>\n#include <cublas_v2.h>\nTEST(a, c) {}",
			},
			commands: []string{"g++ -o CMakeFiles/a.dir/a.o -c ../a_test.cc", "g++ -o CMakeFiles/b.dir/a.o -c ../b_test.cc"},
			has: map[string][]string{"": {
				`cc_test(name = "a", srcs = ["a_test.cc"], deps = ["@googletest//:gtest", "@googletest//:gtest_main"])`, `"@rules_offload//rules/libs:cublas"`,
			}},
			says: []string{`bazel_dep(name = "googletest")`, "# gazelle:resolve cc mpi.h "},
		},
		{
			name: "an include folder that would mislead a dependent stays private",
			files: files{
				"lib/lib.cc": "#include <util.h>\nvoid lib() {}", "lib/detail/util.h": "", "lib/CMakeLists.txt": "",
				"main.cc": "#include <util.h>\nvoid lib(); int main() { lib(); }", "own/util.h": "",
			},
			commands: []string{"g++ -I../lib/detail -o CMakeFiles/lib.dir/a.o -c ../lib/lib.cc", "g++ -I../own -o CMakeFiles/app.dir/a.o -c ../main.cc"},
			has:      map[string][]string{"lib": {`copts = ["-Ilib/detail"]`}, "": {`includes = ["own"]`}},
			lacks:    map[string][]string{"lib": {"includes"}},
		},
		{
			name: "programs share a header, and a source of another package",
			files: files{
				"a/a.cc": "#include \"../common/c.cuh\"\n" + justMain, "a/x.cc": "", "a/y.cc": "", "b/b.cc": "#include \"../common/c.cuh\"\n" + justMain,
				"common/c.cuh": "", "common/c.cc": "", "a/CMakeLists.txt": "", "b/CMakeLists.txt": "",
			},
			commands: []string{
				"g++ -o CMakeFiles/a.dir/a.o -c ../a/a.cc", "g++ -o CMakeFiles/a.dir/x.o -c ../a/x.cc", "g++ -o CMakeFiles/a.dir/y.o -c ../a/y.cc",
				"g++ -o CMakeFiles/a.dir/c.o -c ../common/c.cc", "g++ -o CMakeFiles/b.dir/a.o -c ../b/b.cc",
			},
			has: map[string][]string{"": {`exports_files(["common/c.cc"])`, `cc_library(name = "headers", hdrs = ["common/c.cuh"])`}, "a": {`"//:common/c.cc"`, `deps = ["//:headers"]`}},
		},
		{
			name:  "libraries that call one another make no cycle",
			files: files{"a.cc": "void b(); void a() { b(); }", "b.cc": "void a(); void b() { a(); }", "main.cc": "void b(); int main() { b(); }"},
			commands: []string{
				"g++ -o CMakeFiles/a.dir/a.o -c ../a.cc", "g++ -o CMakeFiles/b.dir/a.o -c ../b.cc", "g++ -o CMakeFiles/app.dir/a.o -c ../main.cc",
			},
			has: map[string][]string{"": {`cc_library(name = "a", srcs = ["a.cc"], deps = [":b"], alwayslink = True)`, `cc_library(name = "b", srcs = ["b.cc"]`, `":a"`}},
		},
		{
			name:     "Make's sources of one folder are one program, once each though Bear saw a wrapper call clang",
			files:    files{"heat/src/Makefile": "", "heat/src/main.cpp": "#include <hip/hip_runtime.h>\n" + justMain, "heat/src/k.cpp": justKernel},
			database: "heat/src/compile_commands.json",
			commands: []string{"clang++ -cc1 main.cpp", "hipcc -c -o main.o main.cpp", "clang++ -x hip -c -o main.o main.cpp", "hipcc -c k.cpp", "gcc -c /tmp/tmpxft_1.cudafe1.cpp"},
			has:      map[string][]string{"heat/src": {`hip_binary(name = "heat", srcs = ["k.cpp", "main.cpp"])`}},
		},
		{
			name:     "Make's programs share a library, and one is built twice",
			files:    files{"util.c": "void util() {}", "a.c": "void util(); int main() { util(); }", "k.cu": justKernel},
			database: "compile_commands.json",
			commands: []string{"cc -c util.c", "cc -DF -c -o single.o a.c", "cc -c -o double.o a.c", "nvcc -ptx -arch=sm_86 k.cu"},
			has: map[string][]string{"": {
				`cc_binary(name = "single", srcs = ["a.c"], local_defines = ["F"], deps = [`, `cc_binary(name = "double"`,
				`device_image(name = "k", srcs = ["k.cu"], arch = "compute_86", format = "ptx", language = "cuda"`,
			}},
		},
		{
			name:     "Make's object that only registers itself is linked, and a source is compiled in two ways",
			files:    files{"a.cc": justMain, "b.cc": justMain, "reg.cu": justKernel, "t.cc": "void f(T) {}"},
			database: "compile_commands.json",
			commands: []string{"c++ -c a.cc", "c++ -c b.cc", "nvcc -arch=sm_80 -c reg.cu", "c++ -DT=int -c -o i.o t.cc", "c++ -DT=float -c -o f.o t.cc"},
			has:      map[string][]string{"": {`srcs = ["a.cc"], deps = [`, `srcs = ["reg.cu"]`, `"T=int"`, `"T=float"`}},
		},
		{
			name:     "a doubt about what is linked is told",
			files:    files{"real.cc": "void f() {}", "fake.cc": "void f() {}", "main.cc": "void f(); int main() { f(); }", "k.hip": justKernel},
			commands: []string{"g++ -o CMakeFiles/real.dir/a.o -c ../real.cc", "g++ -o CMakeFiles/fake.dir/a.o -c ../fake.cc", "g++ -o CMakeFiles/app.dir/a.o -c ../main.cc", "flang -c ../x.f90"},
			says:     []string{"real and fake define the same things", "No database has the GPU sources k.hip", "do not compile x.f90"},
		},
		{
			name:  "a target for newer GPUs is narrowed, and a source whose image is loaded is not skipped",
			files: files{"old.cu": justKernel, "new.cu": justKernel, "wgmma.cu": justKernel, "main.cc": `int main() { return *"jit.ptx"; }`, "jit.cu": justKernel},
			commands: []string{
				"nvcc -arch=sm_80 -o CMakeFiles/old.dir/a.o -c ../old.cu", "nvcc -arch=sm_90 -o CMakeFiles/new.dir/a.o -c ../new.cu",
				"nvcc -arch=sm_90a -o CMakeFiles/wgmma.dir/a.o -c ../wgmma.cu", "g++ -o CMakeFiles/app.dir/a.o -c ../main.cc",
			},
			has: map[string][]string{"": {`srcs = ["old.cu"])`, `only_archs = [">=sm_90"]`, `only_archs = ["sm_90a"]`, `device_image(name = "jit"`, `data = [":jit"]`}},
		},
		{
			name:     "one source in two shared libraries of a program is told of",
			files:    files{"f.cc": "void NAME() {}", "main.cc": "void a(); void b(); int main() { a(); b(); }"},
			commands: []string{"c++ -DNAME=a -o liba.so.p/f.o -c ../f.cc", "c++ -DNAME=b -o libb.so.p/f.o -c ../f.cc", "c++ -o app.p/m.o -c ../main.cc"},
			says:     []string{"//:a and //:b both compile f.cc"},
		},
		{
			name:     "a small header with no template starts as a copy",
			files:    files{"build/export.h": "#define API \"$x\"\n", "main.cc": "#include \"export.h\"\n" + justMain},
			commands: []string{"g++ -I. -o CMakeFiles/app.dir/a.o -c ../main.cc"},
			has:      map[string][]string{"": {`cmd = """cat >'$@' <<'END_OF_TEXT' #define API "$$x" END_OF_TEXT"""`}},
			says:     []string{"//:export_h"},
		},
		{
			name:     "the sources that a rule lacks get the old build's options",
			files:    files{"BUILD.bazel": `cc_library(name = "l", srcs = ["a.cc"])`, "a.cc": "", "b.cc": "void b() {}", "main.cc": "void b(); int main() { b(); }"},
			commands: []string{"g++ -DX -o CMakeFiles/l.dir/a.o -c ../a.cc", "g++ -DX -o CMakeFiles/l.dir/b.o -c ../b.cc", "g++ -o CMakeFiles/app.dir/a.o -c ../main.cc"},
			has:      map[string][]string{"": {`name = "l_lib", srcs = ["b.cc"], local_defines = ["X"]`, `deps = [":l"]`, `deps = [":l_lib"]`}},
			says:     []string{"Sources of l have rules already"},
		},
		{
			name: "Meson's build file says what is linked",
			files: files{
				"real.cc": "void f() {}", "fake.cc": "void f() {}", "main.cc": "void f(); int main() { f(); }", "third/lib/libv.a": "",
				"build/meson-info/intro-tests.json": `[{"cmd": ["sim"]}]`,
				"build/build.ninja":                 "build sim: cpp_LINKER sim.p/m.o | libfake.a\n LINK_ARGS = -Wl,--whole-archive libfake.a -Wl,--no-whole-archive ../third/lib/libv.a -lgomp\n",
			},
			commands: []string{"c++ -o libreal.a.p/r.o -c ../real.cc", "c++ -o libfake.a.p/f.o -c ../fake.cc", "c++ -o sim.p/m.o -c ../main.cc"},
			has: map[string][]string{"": {
				`cc_test(name = "sim", srcs = ["main.cc"], linkopts = ["-fopenmp"], deps = [":fake", ":v"])`, `srcs = ["fake.cc"], alwayslink = True`, `srcs = ["third/lib/libv.a"]`,
			}},
		},
		{
			name:     "Meson's objects name their targets",
			files:    files{"m.cc": "void m() {}", "main.cc": "void m(); int main() { m(); }"},
			commands: []string{"c++ -o libmaths.so.1.0.p/m.cc.o -c ../m.cc", "c++ -o tool.p/main.cc.o -c ../main.cc"},
			has:      map[string][]string{"": {`cc_library(name = "maths", srcs = ["m.cc"], alwayslink = True)`, `cc_binary(name = "tool"`}},
		},
		{
			name:     "a build that ran at another path",
			files:    files{"app/main.cc": "#include <x.h>\n" + justMain, "inc/x.h": ""},
			commands: []string{"g++ -I/src/project/inc -o CMakeFiles/tool.dir/a.o -c /src/project/app/main.cc"},
			has:      map[string][]string{"": {`srcs = ["app/main.cc", "inc/x.h"], includes = ["inc"]`}},
		},
		{
			name: "rules that exist are kept, and depended on",
			files: files{
				"lib/BUILD.bazel": `cc_library(name = "mine", srcs = ["l.cc"], hdrs = ["l.h"], visibility = ["//visibility:public"])`,
				"lib/l.cc":        "#include \"l.h\"\nvoid l() {}", "lib/l.h": "void l();", "main.cc": "#include <l.h>\nint main() { l(); }", "BUILD.bazel": `filegroup(name = "docs")`,
			},
			commands: []string{"g++ -o CMakeFiles/l.dir/a.o -c ../lib/l.cc", "g++ -I../lib -o CMakeFiles/app.dir/a.o -c ../main.cc"},
			has:      map[string][]string{"": {`filegroup(name = "docs")`, `includes = ["lib"], deps = ["//lib:mine"]`}},
			lacks:    map[string][]string{"": {"default_visibility", "l.cc"}},
			says:     []string{"Sources of l have rules already"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			tr := cmakeTree(t, c.files)
			if c.database == "" {
				c.database = cmake
			}
			output := tr.moveIn(tr.database(c.database, c.commands...))
			for _, text := range c.says {
				if strings.Count(output, text) != 1 {
					t.Errorf("it should say %q once:\n%s", text, output)
				}
			}
			if c.says == nil && strings.Count(output, "gazelle: ") > strings.Count(output, ".bazelrc")+strings.Count(output, "names no GPU") {
				t.Errorf("it should have no warning:\n%s", output)
			}
			for pkg, parts := range c.has {
				expect.Contains(t, tr.rules(pkg), parts...)
			}
			for pkg, parts := range c.lacks {
				expect.Lacks(t, tr.rules(pkg), parts...)
			}
		})
	}
}

func TestSeveralBuildsBecomeSelects(t *testing.T) {
	tr := newTree(t, files{"k.cc": "#ifdef GPU\n" + justKernel + "#endif\nvoid k() {}", "main.cc": "void k(); int main() { k(); }", "bench.cc": "void k(); int main() { k(); }"})
	const k, main = " -o CMakeFiles/k.dir/a.o -c k.cc", " -o CMakeFiles/app.dir/a.o -c main.cc"
	output := tr.moveIn(
		tr.database("cuda.json", "nvcc -DGPU -x cu -arch=sm_90"+k, "g++"+main, "g++ -o CMakeFiles/bench.dir/a.o -c bench.cc"),
		tr.database("hip.json", "clang++ -DGPU -x hip --offload-arch=gfx942"+k, "g++"+main),
		tr.database("threads.json", "g++ -fopenmp"+k, "g++"+main),
		tr.database("serial.json", "g++"+k, "g++"+main),
	)
	expect.Contains(t, strings.ReplaceAll(tr.rules(""), "@rules_offload//rules:", ""),
		`language = select({ "backend_is_cuda": "cuda", "backend_is_hip": "hip", "//conditions:default": "cc", })`,
		`copts = select({ "backend_is_cuda": [], "backend_is_hip": [], "backend_is_cpu": [], "//conditions:default": ["-fopenmp"], })`,
		`cc_binary(name = "app", srcs = ["main.cc"], deps = [":k"])`,
		`srcs = ["bench.cc"], target_compatible_with = select({ "backend_is_cuda": [], "//conditions:default": ["another_backend"], })`)
	expect.Contains(t, output, "common:hip --@rules_offload//rules:archs=gfx942 --@rules_offload//rules:backend=hip\n", "common:openmp ", "common:cpu ")
}

func TestLaterRunsFollowTheUser(t *testing.T) {
	tr := cmakeTree(t, files{"main.cc": "#include <mpi.h>\n" + justMain, "extra/e.h": "", "extra/e.cc": ""})
	tr.moveIn(tr.database("build/compile_commands.json", "g++ -std=c++20 -o CMakeFiles/app.dir/a.o -c ../main.cc"))
	tr.write(files{
		"BUILD.bazel": "# gazelle:resolve cc mpi.h @mpi\n" + tr.buildFiles()["BUILD.bazel"],
		"main.cc":     "#include <mpi.h>\n#include \"extra/e.h\"\n" + justMain, "tool/tool.cc": justMain,
	}).update()
	expect.Contains(t, tr.rules(""), `deps = ["//extra", "@mpi"]`)
	expect.Contains(t, tr.rules("tool"), "cc_binary")
	expect.Lacks(t, tr.rules("extra"), "e.cc")
}

func TestLaterRunsTellWhatTheyCannotKnow(t *testing.T) {
	tr := newTree(t, files{"k.cu": justKernel + justMain, "k.hip": justKernel + justMain})
	tr.moveIn(tr.database("cuda.json", "nvcc -DN=1 -o CMakeFiles/k.dir/a.o -c k.cu"), tr.database("hip.json", "hipcc -DN=1 -o CMakeFiles/k.dir/a.o -c k.hip"))
	output := tr.write(files{"k.hip": "#include <hipblas/hipblas.h>\n" + justKernel + justMain, "new.cu": justKernel}).update()
	expect.Contains(t, output, "k.hip needs @rules_offload//rules/libs:hipblas, but //:k lists that file in a select()", "new.cu gets a rule of its own, without the options of //:k")
	expect.Lacks(t, tr.rules(""), "hipblas")
}

func TestABadDatabaseChangesNothing(t *testing.T) {
	tr := newTree(t, files{"main.cc": justMain, "empty/x": "", "broken/CMakeCache.txt": "CMAKE_COMMAND:INTERNAL=false\n"})
	for text, want := range map[string]string{
		`{"a": 1}`:                          "it is not a compilation database",
		`[{"file": "main.cc", "command": "`: "it is not a compilation database",
		`[]`:                                "it compiles no C, C++ or GPU source",
		`[{"file": "main.cc"}]`:             `entry 1 needs a "file", and a "command" or "arguments"`,
		`[{"file": "main.cc", "command": "cc 'x"}]`:     "the command of main.cc: a ' is never closed",
		`[{"file": "/other/x.cc", "command": "cc -c"}]`: "its sources, such as /other/x.cc, are not in the workspace",
		`[{"file": "gone.cc", "command": "cc -c"}]`:     "gone.cc",
	} {
		output, status := tr.write(files{"db.json": text}).run("-offload_from=db.json")
		if status == 0 || !strings.Contains(output, want) {
			t.Errorf("%s: status %d, and no %q in:\n%s", text, status, want, output)
		}
	}
	for name, want := range map[string]string{"gone.json": "no such file", "empty": "it holds no compile_commands.json", "broken": "failed: exit status 1"} {
		if output, status := tr.run("-offload_from=" + name); status == 0 || !strings.Contains(output, want) {
			t.Errorf("%s: status %d, and no %q in:\n%s", name, status, want, output)
		}
	}
	diff, status := tr.run("-mode=diff", tr.database("db.json", "cc -DX -c main.cc"))
	if expect.Contains(t, diff, `+    local_defines = ["X"],`); status == 0 || len(tr.buildFiles()) > 0 {
		t.Errorf("status %d, and it wrote %v", status, maps.Keys(tr.buildFiles()))
	}
}
