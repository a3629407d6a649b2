package explain_test

import (
	"strings"
	"testing"

	. "rules_offload/gazelle_ext/internal/plantest"
	"rules_offload/gazelle_ext/plan"
	"rules_offload/gazelle_ext/plan/tree"
)

// ask returns the answer for a name, or the error.
func ask(t *testing.T, in Input, name, here string) string {
	t.Helper()
	reader := in.Run(t, Sources).Reader
	text, err := plan.Explain(reader.Existing, reader.Catalogue).Explain(name, here)
	if err != nil {
		return "error: " + err.Error()
	}
	return text
}

var blur = Of(Files{
	"app/main.cu": "\n\n" + Include("main.h") + "__global__ void k() { blur::weight(); }\n" + Main,
	"app/main.h":  "\n" + Include("b/b.h"),
	"b/b.h":       "namespace blur { __device__ int weight(); }\n",
	"b/b.cu":      Include("b.h") + "__device__ int blur::weight() { return 1; }\n",
})

func TestABareTreeAndACurrentOneGiveTheSameReasons(t *testing.T) {
	const reasons = ` rdc, because kernel code in app/main.cu calls blur::weight, which b/b.cu defines.
  It depends on //b, because:
    app/main.cu:3 includes app/main.h, which at app/main.h:2 includes b/b.h, of //b
    kernel code in app/main.cu calls blur::weight, which b/b.cu defines
`
	current := blur.With(Files{"app/BUILD": Rules("cuda_binary app main.cu main.h //b rdc=True"), "b/BUILD": Rules("cuda_library b b.cu b.h rdc=True " + Public)})
	if got, want := ask(t, current, "//app", ""), "//app is a cuda_binary of app/main.cu and app/main.h.\n  It has"+reasons; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	want := "//app is a new cuda_binary of app/main.cu and app/main.h.\n  It is CUDA for app/main.cu, because of its suffix.\n  It gets" + reasons
	if got := ask(t, blur, "//app", ""); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestReasons(t *testing.T) {
	const f, g = "__device__ int f();\n", "__device__ int g();\n"
	relay := Of(Files{"a.cu": f + "__global__ void k() { f(); }", "b.cu": g + "__device__ int f() { return 1; } __device__ int h() { return g(); }", "c.cu": "__device__ int g() { return 1; }"})
	idle := Of(Files{"a.cc": Main, "b.h": "int other();", "b.cc": Include("b.h") + "int other() { return 1; }"})
	uses := idle.With(Files{"a.cc": Include("b.h") + Main})
	const a, b = "cc_binary a a.cc :b", "cc_library b b.cc b.h"
	for _, c := range []struct {
		in         Input
		name, want string
	}{
		{Of(Files{"x.cc": Include("y.h") + Kernel, "y.h": Include("<hip/hip_runtime.h>")}), "x.cc",
			"x.cc is HIP, because it has a kernel or a launch.\n  with its headers, it defines the kernel kernel\n" +
				"  x.cc:1 includes y.h, which at y.h:1 includes <hip/hip_runtime.h>, of the vendor's toolkit\n"},
		{Of(Files{"x.cc": Include("y.h"), "y.h": "__device__ int f() { return 1; }"}), "x.cc", "x.cc:1 includes y.h, which has device code"},
		{blur, "b/b.h", "as CUDA: app/main.cu:3 includes app/main.h, which at app/main.h:2 includes b/b.h\n"},
		{Of(Files{"k.cu": Kernel, "m.cc": `const char *s = "k.ptx";` + Main}), "k.cu", "It is built into an image, because code loads its image, and nothing links it.\n  m.cc names the image of k.cu"},
		{Of(Files{"k.cu": Kernel, "m.cc": `const char *s = "k.ptx";` + Main}), ":m", "It needs the image of k.cu as data"},
		{Of(Files{"a.cc": Main}).Build("cc_library a a.cc"), "a.cc", "It is a program, because it has main.\n  but a file stays in the rule"},

		{relay, ":c", "because a device function in b.cu calls g, which c.cu defines.\n    that function is kept since //:b has rdc, because kernel code in a.cu calls f, which b.cu defines\n"},
		{Of(Files{"a.cu": f + "__global__ void k() { f(); }"}), ":a", "calls f, which no scanned source defines"},
		{Of(Files{"a.cu": Kernel + "__global__ void k() { kernel<<<1, 1>>>(); }"}), ":a", "device code in a.cu launches a kernel"},
		{relay.Set("", func(d *tree.Folder) { d.Settings.RDC = "off" }), ":a", "It has no rdc, because an offload_rdc directive says so."},
		{relay.Build("# keep", "cuda_library a a.cu"), ":a", "It has no rdc, because Gazelle may not change all the rules that would need it, though a.cu uses f"},
		{Of(Files{"a.cu": Kernel}).Build("# keep", "cuda_library a a.cu rdc=True"), ":a", "It has rdc, because its rule says so"},
		{relay.Build("# keep", "cuda_library b b.cu rdc=True"), ":b", "It has rdc, because kernel code in a.cu calls f"},
		{Of(Files{"a.cu": Kernel + Main}).Build("cuda_binary a a.cu rdc=True"), ":a", "It loses rdc, because no kernel needs"},
		{relay.With(Files{"m.cc": Main}).Build("cc_binary m m.cc :all", "cc_library all :c", "cuda_library c c.cu"), ":m",
			"//:m becomes an offload_binary, from a cc_binary, of m.cc.\n  It needs a device link, because it depends on //:all, which depends on //:c, which has rdc."},

		{idle.Build(a, b), ":a", "It loses //:b, because no code here"},
		{idle.Build(a, b+" alwayslink=True"), ":a", "It keeps //:b, though none of its own includes or calls asks for it, because //:b has alwayslink."},
		{idle.Build(a, b+" linkopts=['-pthread']"), ":a", "because //:b passes on macros, options or constraints."},
		{idle.Build("cc_binary a a.cc @zlib//:z", b), ":a", "because Gazelle removes only the rules of this workspace."},
		{idle.With(Files{"a.cc": "// other()\n" + Main}).Build(a, b), ":a", "//:b has a header or a symbol that linked code names"},
		{uses.Build("cc_binary a a.cc", b), ":a", "It comes to depend on //:b, because:\n    a.cc:1 includes b.h, of //:b\n"},
		{uses.Build("cc_binary a a.cc :all", "cc_library all :b", b), ":a", "a.cc:1 includes b.h, of //:b; //:all passes on //:b\n"},
		{uses.With(Files{"a.cc": IfDefined("X", Include("b.h")) + Main}).Build(a, b), ":a", "under an #if that only some builds take"},
		{Of(Files{"a.cu": Include("<cublas_v2.h>")}), ":a", "a.cu:1 includes <cublas_v2.h>, of @rules_offload//rules/libs:cublas"},
		{uses.With(Files{"a.cc": "int other(); int main() { other(); }"}).Build(a, b), ":a", "\n    a.cc calls other, which b.cc defines\n"},
		{Of(Files{"x/BUILD": Rules("cc_library x x.cc")}).Exclude("x"), "//x", "//x is a cc_library in a folder that is excluded"},
		{idle.Build("cc_library old gone.cc"), ":old", "//:old is removed, because it has no files left."},
	} {
		if got := ask(t, c.in, c.name, ""); !strings.Contains(got, c.want) {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestNames(t *testing.T) {
	in := blur.With(Files{"b.cu": Kernel, "old/x.cu": ""}).Exclude("old")
	for _, c := range [][3]string{
		{"b.cu", "b", "b/b.cu is"}, {"b.cu", "app", "b.cu is"}, {"/b.cu", "b", "b.cu is"}, {"app/main.cu", "b", "app/main.cu is"},
		{"../b/./b.cu", "app", "b/b.cu is"}, {"//b:b.cu", "", "b/b.cu is"},
		{"//b:b", "app", "//b is"}, {":b", "b", "//b is"}, {"b:b", "", "//b is"}, {"app/", "", "//app is"}, {".", "app", "//app is"},
		{"@//app", "", "//app is"}, {"@@//app", "", "//app is"}, {"@ws//app:app", "", "//app is"},
		{"//b:nope", "", "error: no file or rule of this workspace has that name. //b has :b"},
		{"main.cu", "", "error: no file or rule of this workspace has that name. It has app/main.cu"},
		{"old/x.cu", "", "error: old/x.cu is not among the files that Gazelle reads"},
		{"@other//b", "", "error: that is in another repository"},
		{"../../x", "b", "error: no file"}, {"", "b", "error: "}, {"//", "", "error: no file"},
	} {
		if got := ask(t, in, c[0], c[1]); !strings.HasPrefix(got, c[2]) {
			t.Errorf("%q in %q: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
