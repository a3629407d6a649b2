package rules

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

// The property: a check passes only if the vendor's tools find, in the files that ship, every kernel that may be launched.
func TestRandomGraphs(t *testing.T) { testRandomGraph(t, 1, "cuda") }

var graphArchs = map[string][]string{"cuda": {"sm_80", "sm_90"}, "hip": {"gfx90a", "gfx1100"}}

// node is a library or a program. Each has a function of its own name, which launches its kernel and calls some of its deps'.
type node struct {
	name        string
	deps, calls []*node
	kernel      bool
	enrols      bool     // a static initializer hands its function to the program
	archs       []string // on which its kernel must run
	shared      bool
}

func (n *node) reach(edges func(*node) []*node, found map[*node]bool) map[*node]bool {
	if !found[n] {
		found[n] = true
		for _, next := range edges(n) {
			next.reach(edges, found)
		}
	}
	return found
}

func (n *node) below() map[*node]bool {
	return n.reach(func(n *node) []*node { return n.deps }, map[*node]bool{})
}

// launched lists what a program may run: all that it calls, that enrols itself, or that a shared library offers.
func (n *node) launched() map[*node]bool {
	found := map[*node]bool{}
	for other := range n.below() {
		if other == n || other.enrols || n.shared {
			other.reach(func(n *node) []*node { return n.calls }, found)
		}
	}
	return found
}

type graph struct {
	*rand.Rand
	t         *testing.T
	w         *bazeltest.Workspace
	language  string
	libraries []*node
	build     strings.Builder
}

func (g *graph) chance(percent int) bool { return g.IntN(100) < percent }

func (g *graph) rule(kind, name, format string, values ...any) {
	fmt.Fprintf(&g.build, "%s(name = %q, %s)\n", kind, name, fmt.Sprintf(format, values...))
}

func labels(nodes []*node) string {
	var quoted []string
	for _, n := range nodes {
		quoted = append(quoted, fmt.Sprintf("%q", n.name))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func (g *graph) newNode(name string, deps int) *node {
	n := &node{name: name, archs: graphArchs[g.language]}
	for _, i := range g.Perm(len(g.libraries))[:min(deps, len(g.libraries))] {
		if n.deps = append(n.deps, g.libraries[i]); g.chance(70) {
			n.calls = append(n.calls, g.libraries[i])
		}
	}
	return n
}

// write makes the node's source, whose function ends with some further statements, and returns the file's name.
func (g *graph) write(n *node, statements, after string) string {
	text, file := "", n.name+".cc"
	for _, callee := range n.calls {
		text += "void " + callee.name + "();\n"
		statements = callee.name + "();\n" + statements
	}
	if n.kernel {
		text += fmt.Sprintf("#include \"gpu/gpu.h\"\ntemplate <int> __global__ void %s_kernel() {}\n", n.name)
		file = n.name + ".cu"
	}
	text += fmt.Sprintf("void %s() {\n%s\n}\n%s\n", n.name, statements, after)
	if n.enrols {
		text += fmt.Sprintf("inline void (*volatile registry)();\nstatic bool enrolled = (registry = %s);\n", n.name)
	}
	g.w.Write("graph/"+file, text)
	return file
}

func (g *graph) addLibrary(i int) {
	n := g.newNode(fmt.Sprint("library", i), g.IntN(3))
	launch, some := n.name+"_kernel<1><<<1, 1>>>();", n.archs[g.IntN(2):][:1]
	switch i % 5 {
	case 1:
		// A prebuilt archive, which may lack a GPU.
		n.kernel, n.deps, n.calls = true, nil, nil
		source, object := g.w.Path("graph/"+g.write(n, launch, "")), filepath.Join(g.t.TempDir(), n.name+".o")
		if i > 5 {
			some = n.archs
		}
		g.compile(source, object, some)
		bazeltest.Tool(g.t, "ar", "rcs", g.w.Path("graph/lib"+n.name+".a"), object)
		g.rule("cc_import", n.name, `static_library = "lib%s.a", deps = ["@rules_offload//rules/libs:%s_runtime"]`, n.name, g.language)
	case 3:
		g.rule("cc_library", n.name, "srcs = [%q], deps = %s", g.write(n, "", ""), labels(n.deps))
	default:
		n.kernel, n.enrols = true, g.chance(25)
		attributes := fmt.Sprintf("rdc = %d == 1, alwayslink = %d == 1", g.IntN(3), g.IntN(4))
		// Below a narrowed library, code that lacks the other GPU is excused, so only leaves are narrowed.
		if len(n.deps) == 0 && g.chance(50) {
			n.archs, attributes = some, attributes+fmt.Sprintf(", only_archs = %q", some)
		}
		if i == 9 {
			launch = "#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)\n" + launch + "\n#endif"
		}
		g.rule(g.language+"_library", n.name, `srcs = [%q], deps = %s + ["//gpu"], %s`, g.write(n, launch, ""), labels(n.deps), attributes)
	}
	g.libraries = append(g.libraries, n)
}

func (g *graph) compile(source, object string, archs []string) {
	words := []string{filepath.Join(testtools.CUDA(g.t), "bin/nvcc"), "-Xcompiler=-fPIC"}
	format := "-gencode=arch=compute_80,code=%s"
	if g.language == "hip" {
		words = []string{filepath.Join(testtools.LLVM(g.t), "bin/clang++"), "--no-default-config", "-fPIC", "-O2", "-x", "hip", "-D__HIP_PLATFORM_AMD__", "--rocm-path=" + testtools.ROCm(g.t)}
		format = "--offload-arch=%s"
	}
	for _, arch := range archs {
		words = append(words, fmt.Sprintf(format, arch))
	}
	bazeltest.Tool(g.t, words[0], append(words[1:], "-I"+g.w.Dir, "-c", source, "-o", object)...)
}

// addProgram returns the program, and the name of its file.
func (g *graph) addProgram(i int) (n *node, file string) {
	n = g.newNode(fmt.Sprint("program", i), 1+g.IntN(2))
	main, deps := fmt.Sprintf("int main(int argc, char**) { if (argc > 1) %s(); }", n.name), labels(n.deps)
	switch i % 6 {
	case 0, 1:
		g.rule("offload_binary", n.name, "srcs = [%q], deps = %s", g.write(n, "", main), deps)
	case 2:
		g.rule("offload_binary", n.name, "srcs = [%q], deps = %s, linkstatic = False", g.write(n, "", main), deps)
	case 3:
		inner := &node{name: n.name + "_inner", deps: n.deps, calls: n.calls}
		n.deps, n.calls = []*node{inner}, []*node{inner}
		g.rule("offload_shared_library", inner.name, "srcs = [%q], deps = %s", g.write(inner, "", ""), deps)
		g.rule("offload_binary", n.name, `srcs = [%q], deps = ["%s.lib"], dynamic_deps = [%[2]q]`, g.write(n, "", main), inner.name)
	case 4:
		n.shared, file = true, "lib"+n.name+".so"
		g.rule("offload_shared_library", n.name, "srcs = [%q], deps = %s", g.write(n, "", ""), deps)
	case 5:
		n.shared, file = true, "lib"+n.name+".so"
		g.rule("offload_binary", n.name, "srcs = [%q], deps = %s, linkshared = True", g.write(n, "", ""), deps)
	}
	g.rule("offload_check_test", n.name+"_check", "deps = [%q]", n.name)
	if file == "" {
		file = n.name
	}
	return n, file
}

var loadedFromTheBuild = regexp.MustCompile(`(?m)^\s*\S*(?:graph|inner)\S* => (\S+)`)

// shippedKernels returns, for each architecture, the symbols in a file's images and in those of the build's libraries that it loads.
func shippedKernels(t *testing.T, file string) map[string]string {
	files, found := []string{file}, map[string]string{}
	for _, match := range loadedFromTheBuild.FindAllStringSubmatch(bazeltest.Tool(t, "ldd", file), -1) {
		files = append(files, match[1])
	}
	for _, file := range files {
		if strings.Contains(llvm(t, "llvm-readelf", "-S", file), "_fatbin ") {
			for arch, defined := range symbols(t, file) {
				found[arch] += defined
			}
		}
	}
	return found
}

func testRandomGraph(t *testing.T, seed uint64, language string) {
	const libraries, programs = 10, 24
	g := graph{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, w: workspace(t).Copy("graph", t.TempDir()), language: language}
	fmt.Fprintf(&g.build, `load("@rules_cc//cc:defs.bzl", "cc_import", "cc_library")
load("@rules_offload//rules:defs.bzl", "%s_library", "offload_binary", "offload_check_test", "offload_shared_library")
`, language)
	for i := range libraries {
		g.addLibrary(i)
	}
	files := map[*node]string{}
	for i := range programs {
		n, file := g.addProgram(i)
		files[n] = file
	}
	g.w.Write("graph/BUILD.bazel", g.build.String())

	passed := verdicts(t, g.w, bazeltest.Flag("archs="+strings.Join(graphArchs[language], ",")), "//graph:all")
	sound, caught := 0, 0
	for n, file := range files {
		found := shippedKernels(t, g.w.Bin("graph/"+file))
		var missing []string
		for library := range n.launched() {
			for _, arch := range library.archs {
				if library.kernel && !strings.Contains(found[arch], library.name+"_kernel<1>") {
					missing = append(missing, library.name+" for "+arch)
				}
			}
		}
		switch ok, ran := passed[n.name]; {
		case !ran:
			t.Errorf("%s has no verdict", n.name)
		case ok && missing != nil:
			t.Errorf("%s passes, but lacks %v:\n%s", n.name, missing, &g.build)
		case ok:
			sound++
		case missing != nil:
			caught++
		}
	}
	t.Logf("of %d programs, %d are whole and pass, and %d lack a kernel and fail", programs, sound, caught)
	if sound == 0 || caught == 0 {
		t.Errorf("this seed does not try both verdicts: %v", slices.Collect(maps.Values(passed)))
	}
}
