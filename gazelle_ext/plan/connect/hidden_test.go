package connect_test

import (
	"testing"

	. "rules_offload/gazelle_ext/internal/plantest"
)

// with adds files, given as paths and texts in turn.
func with(in Input, pairs ...string) Input {
	for i := 0; i < len(pairs); i += 2 {
		in = in.With(Files{pairs[i]: pairs[i+1]})
	}
	return in
}

// TestHiddenUsesChangeNothing holds builds that work for a reason that one scan of the sources does not show.
func TestHiddenUsesChangeNothing(t *testing.T) {
	Check(t, Edit, result, []Case{
		{"a select gives a header that a dependency also gives", with(app(Include("b.h", "c.h")), "c.cc", "", "c.h", "").Build(a+"deps=[':c']+select({':x':[':b'],'//conditions:default':[]})", b, "cc_library c c.cc c.h :b"), ""},
		{"one option holds -include and its file", app("").Build("cc_binary(name='a',srcs=['a.cc'],deps=[':b'],copts=['-Wall -include b.h'])", b), ""},
		{"--include", app("").Build(a+":b copts=['--include=b.h']", b), ""},
		{"an unknown macro gives an include", app("#include HDR\n").Build(a+":b", b), ""},
		{"a define gives an include", app("#include HDR\n").Build(a+`:b local_defines=['HDR=\\"b.h\\"']`, b), ""},
		{"a selected define gives an include", app("#ifdef HDR\n#include HDR\n#endif\n").Build(a+`:b local_defines=select({':x':['HDR=\\"b.h\\"'],':y':[]})`, b), ""},
		{"a condition chooses an include", with(app("#ifdef X\n#define H \"b.h\"\n#else\n#define H \"c.h\"\n#endif\n#include H\n"), "c.h", "").Build(a+`:b :c`, b, "cc_library c c.h"), ""},
		{"__has_include", app("#if __has_include(\"b.h\")\n#define HAVE 1\n#endif\n").Build(a+":b", b), ""},
		{"a stand-in for a C++ header", with(Of(Files{}), "a.cc", Include("<span>")+Main, "shim/span", "").Build(a+":s", "cc_library s hdrs=['shim/span'] includes=['shim']"), ""},
		{"a stand-in for a C header", with(Of(Files{}), "a.cc", Include("<stdint.h>")+Main, "shim/stdint.h", "").Build(a+":s", "cc_library s shim/stdint.h includes=['shim']"), ""},
		{"a stand-in behind an umbrella", with(Of(Files{}), "a.cc", Include("<getopt.h>")+Main, "t/shim/getopt.h", "").Build(a+":u", "cc_library u :s", "cc_library s t/shim/getopt.h includes=['t/shim']"), ""},
		{"a C declaration with no parameters", with(Of(Files{}), "a.c", "int f(); int main(){return f(1);}", "b.c", "int f(int x){return x;}", "b.h", "").Build("cc_binary a a.c :b", "cc_library b b.c b.h"), ""},
		{"a definition under a condition", with(app(callsF), "b.cc", IfDefined("X", definesF)).Build(a+":b", b), ""},
		{"a use under a condition", with(app("int f();\n"+IfDefined("X", "int g(){return f();}\n")), "b.cc", definesF).Build(a+":b", b), ""},
		{"a use on another system", with(app("int f();\n"+IfDefined("__APPLE__", "int g(){return f();}\n")), "b.cc", definesF).Build(a+":b", b), ""},
		{"a system header declares the symbol", with(Of(Files{}), "a.c", Include("<string.h>")+"int main(){char d[2]; return strlcpy(d,\"a\",2);}", "b.c", Include("b.h")+"unsigned long strlcpy(char*d,const char*s,unsigned long n){return 0;}", "b.h", "").Build("cc_binary a a.c :b", "cc_library b b.c b.h"), ""},
		{"a typedef spells a parameter", with(Of(Files{}), "a.cc", "typedef int id; int f(id); int main(){return f(1);}", "p/b.cc", Include("b.h")+"int f(int x){return 1;}", "p/b.h", "int f(int);", "p/BUILD", Rules(b+Public)).Build(a + "//p:b"), ""},
		{"a variable", with(app("extern int v; int g(){return v;}"), "b.cc", "int v=1;").Build(a+":b", b), ""},
		{"a declaration in a function", with(app("int g(){extern int f(); return f();}"), "b.cc", definesF).Build(a+":b", b), ""},
		{"a test runs an initializer", with(app(""), "b.cc", "static int r = puts(\"x\");").Build("cc_test a a.cc :b", b), ""},
		{"two dependencies have a header", with(Of(Files{}), "a.cc", Include("x.h")+Main, "b/include/x.h", "", "c/include/x.h", "").Build(a+":c :b", "cc_library b b/include/x.h includes=['b/include']", "cc_library c c/include/x.h includes=['c/include']"), ""},
		{"an alias chooses a header", with(Of(Files{}), "a.cc", Include("x.h")+Main, "b/x.h", "", "c/x.h", "").Build(a+":u", "alias u actual=select({':p':':b',':q':':c'})", "cc_library b b/x.h includes=['b']", "cc_library c c/x.h includes=['c']"), ""},
		{"a tool would close a cycle", with(Of(Files{}), "a.h", Include("b.h"), "b.h", "", "t.cc", Main).Build("cc_library a a.h", "cc_binary t t.cc :a tags=['x'] linkshared=False", "genrule g outs=['g.cc'] tools=[':t']", "cc_library b b.h g.cc"), ""},
		{"data would close a cycle", with(Of(Files{}), "a.h", Include("b.h"), "b.h", "", "t.cc", Main).Build("cc_library a a.h", "# keep", "cc_binary t t.cc :a", "cc_library b b.h data=[':t']"), ""},
		{"a library needs a constrained one", with(Of(Files{}), "a.h", Include("b.h"), "b.h", Include("c.h"), "c.h", "").Build("cc_library a a.h", "cc_library b b.h :c", "cc_library c c.h target_compatible_with=['@platforms//os:windows']"), ""},
		{"a dependency's define hides an include", with(Of(Files{}), "a.cc", Include("c.h")+"#ifndef USE_C\n"+Include("b.h")+"#endif\n"+Main, "b.h", "", "c.h", "").Build(a+":c", "cc_library c c.h defines=['USE_C']", "cc_library b b.h target_compatible_with=['@platforms//os:windows']"), ""},
		{"-D and its macro are two options", with(Of(Files{}), "a.cc", "#ifdef CPU\n#else\n"+Include("<cublas_v2.h>")+"#endif\n"+Main).Build(a + "copts=['-D','CPU']"), ""},
		{"a dependency's define hides a kernel", with(Of(Files{}), "a.cc", Include("c.h")+"#ifndef CPU\n"+Kernel+"#endif\n"+Main, "c.h", "").Build(a+":c", "cc_library c c.h defines=['CPU']"), ""},
		{"deps are a tuple", app(Include("b.h")).Build(a+"deps=(':c',)", b, "cc_library c b.cc"), ""},
		{"deps come to None", app(Include("b.h")).Build("D=None", a+"deps=D", b), ""},
		{"linkopts give a main", with(Of(Files{}), "t.cc", Include("<gtest/gtest.h>")+"TEST(A,B){}", "m.cc", Main).Build("cc_test t t.cc linkopts=['-lgtest_main']", "cc_library m m.cc"), ""},
		{"linkopts give a vendor library", with(Of(Files{}), "a.cc", Include("<cublas_v2.h>")+Main).Build(a + "linkopts=['-lcublas']"), ""},
		{"an option names a dependency", app("").Build("cc_test(name='a',srcs=['a.cc'],deps=[':b'],linkopts=['$(location :b)'])", b), ""},
		{"a shared library is above", with(app(""), "c.cc", "", "c.h", "").Build(a+":c linkshared=True", "cc_library c c.cc c.h :b", b), ""},
		{"a library of headers bundles another", with(Of(Files{}), "a.h", "", "b.h", "").Build("cc_library a a.h :b "+Public, "cc_library b b.h"), ""},
		{"a static vendor library may call back", Of(Files{"a.cu": Include("<cufft.h>") + Main}).Build("cuda_binary a a.cu rdc=True @rules_offload//rules/libs:cufft_static"), "a rdc"},
	})
}
