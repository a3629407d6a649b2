package scan

// The parts that the differential test makes programs of. DEV stands for some spelling of __device__,
// and EITHER for that or __host__ __device__.

// construct is one way to declare device code in a header, define it in a source, and use it in another.
type construct struct {
	header, definition string
	// use is statements of device code, which has "int *p". Some constructs need a top, which comes
	// before that in the user's source. One with no use brings its own kernel there.
	use, top string
}

const (
	declareF = "EITHER int f(int);"
	defineF  = "EITHER int f(int x) { return x; }"
	callF    = "*p = f(*p);"
	declareM = "struct S { int n; EITHER int m(int); };"
	defineM  = "EITHER int S::m(int x) { return x; }"
	callM    = "S s; *p = s.m(1);"
)

// usesF is a construct whose header has more than f, or whose user has a top.
func usesF(header, use, top string) construct {
	return construct{declareF + "\n" + header, defineF, use, top}
}

func usesM(header, use, top string) construct {
	return construct{declareM + "\n" + header, defineM, use, top}
}

var constructs = map[string]construct{
	"call":               usesF("", callF, ""),
	"address":            usesF("", "int (*q)(int) = &f; *p = q(1);", ""),
	"parenthesized call": usesF("", "*p = (f)(1);", ""),
	"template argument":  usesF("template <int (*F)(int)> DEV int via() { return F(1); }", "*p = via<f>();", ""),
	"macro":              usesF("#define CALL(x) f(x)", "*p = CALL(1);", ""),
	"pasted name":        {"EITHER int f_fast(int);\n#define PICK(n) f_##n", "EITHER int f_fast(int x) { return x; }", "*p = PICK(fast)(1);", ""},
	"default argument":   usesF("inline DEV int g(int x = f(1)) { return x; }", "*p = g();", ""),
	"member initializer": usesF("struct S { int n; DEV S() : n{f(1)} {} };", "S s; *p = s.n;", ""),
	"default member":     usesF("struct S { int n = f(1); };", "S s; *p = s.n;", ""),
	"constant pointer":   usesF("constexpr int (*q)(int) = f;", "*p = q(1);", ""),
	"constexpr caller":   usesF("constexpr int g(int x) { return x ? f(x) : 0; }", "*p = g(*p);", ""),
	"after a local":      usesF("", "{ int f = 1; *p = f; } auto q = f; *p = q(1);", ""),
	"after a loop":       usesF("", "for (int f = 0; f < 2; f++) *p += f; auto q = f; *p = q(1);", ""),
	"less than":          usesF("template <int N, enable_if_t<N < 4, int> = 0> DEV int g(int x) { return f(x); }", "*p = g<2>(1);", ""),
	"less than in type":  usesF("template <int N> DEV enable_if_t<N < 4, int> g(int x) { return f(x); }", "*p = g<2>(1);", ""),
	"braces in head":     usesF("template <class T, int N = T{}> DEV int g(T x) { return f(x); }", "*p = g(1);", ""),
	"requires":           usesF("template <class T> requires requires(T t) { t + 1; } DEV int g(T x) { return f(x); }", "*p = g(1);", ""),
	"trailing requires":  usesF("template <class T> DEV int g(T x) requires requires { x + 1; } { return f(x); }", "*p = g(1);", ""),
	"auto parameter":     usesF("DEV int g(auto x) { return f(x); }", "*p = g(1);", ""),
	"after a try block":  {"inline int h() try { return 1; } catch (...) { return 0; }\n" + declareF, defineF, callF, ""},
	"after a macro call": {"OUTSIDE(1)\n" + declareF, "OUTSIDE(2)\n" + defineF, callF, ""},
	"cleanup":            {"DEV void f(int *);", "DEV void f(int *) {}", "int x __attribute__((cleanup(f))) = 1;", ""},
	"table":              usesF("", "", "__device__ int (*table[])(int) = {f};"),
	"kept function":      usesF("", "", "__attribute__((used)) static __device__ int g() { return f(1); }"),

	"parenthesized name":   {"EITHER int (f)(int);", "EITHER int (f)(int x) { return x; }", callF, ""},
	"parenthesized member": {"struct S { EITHER S (m)(int); int n; };", "EITHER S (S::m)(int) { return *this; }", "S s; *p = s.m(1).n;", ""},
	"trailing return":      {"EITHER auto f(int) -> int;", "EITHER auto f(int x) noexcept(false) -> decltype(x) { return x; }", callF, ""},
	"returns a pointer":    {"EITHER int (*f(int))(int);", "EITHER int (*f(int))(int) { return nullptr; }", "*p = f(1)(2);", ""},
	"returns an array":     {"EITHER int (&f(int *))[2];", "EITHER int (&f(int *q))[2] { return *(int (*)[2])q; }", "*p = f(p)[0];", ""},
	"returns a struct":     {"struct R { int n; };\nEITHER struct R f(int);", "EITHER struct R f(int x) { return {x}; }", "*p = f(1).n;", ""},
	"attributes":           {"[[nodiscard]] EITHER int f(int) __attribute__((const));", "__attribute__((noinline)) EITHER int f [[gnu::hot]] (int x) { return x; }", callF, ""},
	"late qualifier":       {"int EITHER f(int);", "int EITHER f(int x) { return x; }", callF, ""},
	"two in a line":        {"EITHER int e(int), f(int);", defineF, callF, ""},
	"function type":        {"typedef int Fn(int);\nEITHER Fn f;", defineF, callF, ""},
	"c block":              {"extern \"C\" {\n" + declareF + "\n}", defineF, callF, ""},
	"c linkage":            {`extern "C" ` + declareF, "namespace inner { extern \"C\" " + defineF + " }", callF, ""},
	"generated":            {"#define EACH(X) X(e) X(f)\n#define D(n) EITHER int n(int);\nEACH(D)", "#define B(n) EITHER int n(int x) { return x; }\nEACH(B)", callF, ""},
	"other spelling":       {"typedef unsigned U;\nEITHER int f(U);\ninline EITHER int f(float) { return 0; }", "EITHER int f(unsigned int x) { return x; }", "*p = f(1u);", ""},
	"const overload":       {"EITHER int f(const int *);\ninline EITHER int f(int *) { return 0; }", "EITHER int f(int const q[]) { return *q; }", "*p = f((const int *)p);", ""},
	"host overload":        {"__device__ int f(int);\ninline int f(int) { return 0; }", "__device__ int f(int x) { return x; }", callF, ""},
	"variadic template":    {"template <class... T> EITHER int f(T...);", "template <class... T> EITHER int f(T...) { return 0; }\ntemplate EITHER int f(int, int);", "*p = f(1, 2);", ""},
	"in a block":           {"", "__device__ int f(int x) { return x; }", "__device__ int f(int); *p = f(1);", ""},
	"own prototype":        {"", defineF, callF, declareF},

	"lookup by argument":   {"namespace a { struct V {}; EITHER int f(V); }\nusing W = a::V;", "EITHER int a::f(V) { return 0; }", "*p = f(W());", ""},
	"lookup by enumerator": {"namespace a { enum E { one }; EITHER int f(E); }\nconstexpr auto e = a::one;", "namespace a { EITHER int f(E) { return 0; } }", "*p = f(e);", ""},
	"using declaration":    {"namespace a { EITHER int f(int); }\nusing a::f;", "EITHER int a::f(int x) { return x; }", callF, ""},
	"namespace alias":      {"namespace a { EITHER int f(int); }\nnamespace z = a;", "EITHER int z::f(int x) { return x; }", "*p = z::f(1);", ""},
	"inline namespace":     {"inline namespace v1 { EITHER int f(int); }", "EITHER int v1::f(int x) { return x; }", callF, ""},
	"same inner namespace": {"namespace a::d { EITHER int f(int); }\nnamespace b::d { inline EITHER int f(int) { return 0; } }", "EITHER int a::d::f(int x) { return x; }", "*p = a::d::f(1);", ""},

	"member":                usesM("", callM, ""),
	"member by pointer":     usesM("", "S s; auto q = &S::m; *p = (s.*q)(1);", ""),
	"member of a base":      usesM("struct D : S { using S::m; };", "D d; *p = (&d)->m(1);", ""),
	"member of a member":    usesM("struct O { S s[2]; };", "O o; *p = o.s[0].m(1);", ""),
	"member of a result":    usesM("inline DEV auto make() -> S { return {}; }", "*p = make().m(1);", ""),
	"member of a default":   usesM("template <class T = S> struct W { T t; };", "W<> w; *p = w.t.m(1);", ""),
	"member by alias":       {declareM + "\nusing A = S;", "EITHER int A::m(int x) { return x; }", callM, ""},
	"member of a typedef":   {"typedef struct Tag { int n; EITHER int m(int); } S;", defineM, callM, ""},
	"after a label":         {"class S { OUTSIDE(1) public: EITHER int m(int); };", defineM, callM, ""},
	"const member":          {"struct S { EITHER int m() const; EITHER int m(); };\ninline EITHER int S::m() { return 0; }", "EITHER int S::m() const { return 1; }", "const S s{}; *p = s.m();", ""},
	"static member":         {"struct S { static EITHER int m(int); };", defineM, "*p = S::m(1);", ""},
	"nested class":          {"struct O { struct S; };\nstruct O::S final { EITHER int m(int); };", "EITHER int O::S::m(int x) { return x; }", "O::" + callM, ""},
	"friend":                {"struct S { friend EITHER int f(S); };", "EITHER int f(S) { return 0; }", "*p = f(S());", ""},
	"constructor":           {"struct S { EITHER explicit S(int); int n; };", "EITHER S::S(int x) : n(x) {}", "S s(1); *p = s.n;", ""},
	"implicit constructor":  {"struct S { EITHER S(int); };\ninline DEV int g(S) { return 0; }", "EITHER S::S(int) {}", "*p = g(1);", ""},
	"inherited constructor": {"struct S { EITHER S(int); };\nstruct D : S { using S::S; };", "EITHER S::S(int) {}", "D d(1);", ""},
	"defaulted":             {"struct S { EITHER S(); int n = 1; };", "EITHER S::S() = default;", "S s; *p = s.n;", ""},
	"capitals":              {"struct RGB { EITHER RGB(int); int n; };", "EITHER RGB::RGB(int x) : n{x} {}", "*p = RGB(1).n;", ""},
	"destructor":            {"struct S { EITHER ~S(); };\nstruct O { S s; };", "EITHER S::~S() {}", "O o;", ""},
	"pure destructor":       {"struct B { virtual EITHER ~B() = 0; };\nstruct D : B { EITHER ~D() {} };", "EITHER B::~B() {}", "D d;", ""},
	"virtual":               {"struct S { virtual EITHER int m(int); };", defineM, "S s; *p = sizeof s;", ""},
	"silent override":       {"struct B { virtual EITHER int m(int) { return 0; } };\nstruct S : B { EITHER int m(int); };", defineM, "S s; *p = sizeof s;", ""},
	"conversion":            {"struct S { EITHER operator unsigned int() const; };", "EITHER S::operator unsigned int() const { return 1; }", "*p = S();", ""},
	"conversion by alias":   {"typedef unsigned U;\nstruct S { EITHER operator U() const; };", "EITHER S::operator unsigned() const { return 1; }", "*p = S();", ""},
	"call operator":         {"struct S { EITHER int operator()(int); };", "EITHER int S::operator()(int x) { return x; }", "*p = S()(1);", ""},
	"subscript":             {"struct S { EITHER int operator[](int); };", "EITHER int S::operator[](int x) { return x; }", "*p = S()[1];", ""},
	"arrow":                 usesM("struct P { S s; DEV auto operator->() -> S * { return &s; } };", "*p = P()->m(1);", ""),
	"allocation":            {"struct S { static EITHER void *operator new[](unsigned long, int *); };", "EITHER void *S::operator new[](unsigned long, int *q) { return q; }", "new (p) S[1];", ""},
	"range":                 {"struct S { EITHER int *begin(); EITHER int *end(); };", "EITHER int *S::begin() { return 0; }\nEITHER int *S::end() { return 0; }", "for (int x : S()) *p += x;", ""},
	"free range":            {"struct S {};\nEITHER int *begin(S);\nEITHER int *end(S);", "EITHER int *begin(S) { return 0; }\nEITHER int *end(S) { return 0; }", "for (auto &x : S()) x = 0;", ""},

	"operator":              {"struct S {};\nEITHER bool operator<(S, S);", "EITHER bool operator<(S, S) { return true; }", "*p = S() < S();", ""},
	"shift":                 {"struct S {};\nEITHER int operator>>(const S &, int);", "EITHER int (operator>>)(const S &, int x) { return x; }", "*p = S() >> 1;", ""},
	"toolkit operand":       {"EITHER float3 operator+(float3, float3);", "EITHER float3 operator+(float3 a, float3) { return a; }", "auto v = make_float3(1); *p = (v + v).x;", ""},
	"enumerator operand":    {"enum E { one, two };\nEITHER E operator|(E, E);", "EITHER E operator|(E a, E) { return a; }", "*p = one | two;", ""},
	"converted operand":     {"struct T {};\nstruct S { EITHER S(T) {} };\nEITHER int operator-(S);", "EITHER int operator-(S) { return 0; }", "*p = -T();", ""},
	"literal":               {`EITHER int operator""_k(unsigned long long);`, `EITHER int operator""_k(unsigned long long x) { return x; }`, "*p = 1000_k;", ""},
	"instantiated operator": {"template <class T> struct S {};\ntemplate <class T> EITHER int operator*(S<T>);", "template <class T> EITHER int operator*(S<T>) { return 0; }\ntemplate EITHER int operator*<int>(S<int>);", "*p = *S<int>();", ""},

	"instantiation":        {"template <class T> EITHER T f(T);", "template <class T> EITHER T f(T x) { return x; }\ntemplate EITHER int f<int>(int);", callF, ""},
	"instantiation by use": {"template <class T> EITHER T f(T);", "template <class T> EITHER T f(T x) { return x; }\n__global__ void own(int *p) { *p = f(*p); }", callF, ""},
	"instantiated class":   {"template <class T> struct S { EITHER T m(T); };", "template <class T> EITHER T S<T>::m(T x) { return x; }\ntemplate struct S<int>;", "S<int> s; *p = s.m(1);", ""},
	"extern function":      {"template <class T> EITHER T f(T x) { return x; }\nextern template EITHER int f<int>(int);", "template EITHER int f<int>(int);", callF, ""},
	"extern class":         {"template <class T> struct S { EITHER T m(T x) { return x; } };\nextern template struct S<int>;", "template struct S<int>;", "S<int> s; *p = s.m(1);", ""},
	"specialization":       {"template <int N> EITHER int f(int) { return 0; }\ntemplate <> inline EITHER int f<1>(int) { return 1; }\ntemplate <> EITHER int f<2>(int);", "template <> EITHER int f<2>(int x) { return x; }", "*p = f<2>(1);", ""},
	"specialized class":    {"template <class T> struct S { EITHER int m(int); };\ntemplate <class T> EITHER int S<T>::m(int) { return 0; }\ntemplate <> struct S<int> { EITHER int m(int); };", "EITHER int S<int>::m(int x) { return x; }", "S<int> s; *p = s.m(1);", ""},
	"specialized member":   {"template <class T> struct S { EITHER int m(int) { return 0; } };\ntemplate <> EITHER int S<int>::m(int);", "template <> EITHER int S<int>::m(int x) { return x; }", "S<int> s; *p = s.m(1);", ""},

	"variable":             {"extern DEV int v;", "DEV int v = 1;", "*p = v;", ""},
	"constant array":       {"extern __constant__ const int u[2], v[];", "__constant__ const int u[2] = {1, 2}, v[]{3, 4};", "*p = v[*p];", ""},
	"c variable":           {`extern "C" DEV int v;`, `extern "C" { DEV int v; }`, "*p = v;", ""},
	"pointer variable":     {"extern DEV int (*v)(int);", "DEV int (*u)(int), (*v)(int);", "*p = v(1);", ""},
	"constructed variable": {"constexpr int one = 1;\nextern DEV int v;", "DEV int v(one);", "*p = v;", ""},
	"struct variable":      {"struct R { int n; };\nextern DEV struct R v;", "DEV struct R v{1};", "*p = v.n;", ""},
	"qualified variable":   {"namespace a { extern DEV int v; }", "DEV int a::v;", "*p = a::v;", ""},
	"variable in a block":  {"", "__device__ int v;", "extern __device__ int v; *p = v;", ""},
	"hidden variable":      {"extern DEV int v;", "DEV int v;", "if (int v = *p) { *p = v; } *p += v;", ""},

	"kernel of a type":       usesM("template <class T> __global__ void run(T t) { t.m(1); }", "", "void launch() { run<<<1, 1>>>(S()); }"),
	"kernel of a function":   usesF("template <int (*F)(int)> __global__ void run() { F(1); }", "", "void launch() { run<f><<<1, 1>>>(); }"),
	"kernel of an alias":     usesM("template <class T> __global__ void run() { T().m(1); }\nusing A = S;", "", "template __global__ void run<A>();"),
	"kernel never launched":  usesF("template <int N> __global__ void run() { f(N); }\ninline void unused() { run<1><<<1, 1>>>(); }", "", ""),
	"captured object":        usesM("", "", "void launch(S s) { outside::each([=] __device__ (int *p) mutable { s.m(1); }); }"),
	"operator for a library": {"struct S { EITHER bool operator<(S); };", "EITHER bool S::operator<(S) { return true; }", "", "void launch(S *s) { outside::sort(s); }"},
}

// routes lead from a kernel to USE. A part before a line "--" goes in a header.
var routes = map[string]string{
	"kernel":          "__global__ void k(int *p) {\nUSE\n}",
	"static function": "static DEV void step(int *p) {\nUSE\n}\n__global__ void k(int *p) { step(p); }",
	"inline function": "inline DEV void step(int *p) {\nUSE\n}\n--\nextern \"C\" __global__ void k(int *p) { step(p); }",
	"member":          "struct Step { DEV void go(int *p) {\nUSE\n} };\n--\n__global__ void k(int *p) { Step().go(p); }",
	"kernel template": "template <int N> __global__ void k(int *p) {\nUSE\n}\n--\nvoid start() { k<1><<<1, 1>>>(nullptr); }",
	"inner lambda":    "__global__ void k(int *p) { [&] {\nUSE\n}(); }",
	"device lambda":   "void start() { outside::each([=] __device__ (int *p) {\nUSE\n}); }",
	"late qualifier":  "void start() { outside::each([=](int *p) __attribute__((device)) {\nUSE\n}); }",
	"plain lambda":    "template <class F> __global__ void k(F g) { g(nullptr); }\n--\nvoid start() { k<<<1, 1>>>([](int *p) {\nUSE\n}); }",
	"lambda by macro": "void start() { outside::each(OUTSIDE_LAMBDA(int *p) {\nUSE\n}); }",
	"global lambda":   "static auto step = [] __device__ (int *p) {\nUSE\n};\nvoid start() { outside::each(step); }",
	"functor":         "struct Step { DEV void operator()(int *p) {\nUSE\n} };\n--\nvoid start() { outside::each(Step()); }",
	"local functor":   "void start() { struct Step { __device__ void operator()(int *p) {\nUSE\n} }; outside::each(Step()); }",
	"exported":        "DEV void step(int *p) {\nUSE\n}",
}

// deadEnds hold USE where no kernel reaches it.
var deadEnds = map[string]string{
	"nowhere":        "__global__ void k(int *p) { *p = p[1] * 2; }",
	"unused inline":  "inline DEV void step(int *p) {\nUSE\n}\n--\n__global__ void k(int *p) { *p = 1; }",
	"unused member":  "struct Step { DEV void go(int *p) {\nUSE\n} DEV void stay() {} };\n--\n__global__ void k() { Step().stay(); }",
	"unused kernel":  "template <int N> __global__ void k(int *p) {\nUSE\n}\n--\n",
	"never compiled": "__global__ void k(int *p) {\n#if 0\nUSE\n#endif\n}",
	"host side":      "__global__ void k(int *p) {\n#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)\nUSE\n#endif\n}",
}

// condition puts USE under something that the build decides.
type condition struct {
	// prologue comes first in the user's source.
	prologue, text string
	// flags make the build that compiles USE.
	flags string
}

var conditions = map[string]condition{
	"debug":      {"", "#ifndef NDEBUG\nUSE\n#endif", ""},
	"release":    {"", "#ifdef NDEBUG\nUSE\n#endif", "-DNDEBUG"},
	"else":       {"", "#if !FEATURE\n*p = 0;\n#else\nUSE\n#endif", "-DFEATURE"},
	"chain":      {"#ifndef MODE\n#define MODE 0\n#endif", "#if MODE == 0\n#elif MODE == 1\n*p = 1;\n#elif MODE == 2\n#elif MODE == 3\nUSE\n#endif", "-DMODE=3"},
	"nested":     {"", "#ifdef ALPHA\n#ifndef BETA\n#if LEVEL > 1\nUSE\n#endif\n#endif\n#endif", "-DALPHA -DLEVEL=2"},
	"derived":    {"#ifdef ALPHA\n#define ON 1\n#else\n#define ON 0\n#endif", "#if ON\nUSE\n#endif", "-DALPHA"},
	"one GPU":    {"", "#if __CUDA_ARCH__ == 750 || defined(__gfx90a__)\nUSE\n#endif", ""},
	"by a macro": {"#ifdef CHECKS\n#define CHECKED(...) __VA_ARGS__\n#else\n#define CHECKED(...)\n#endif", "#ifndef NDEBUG\nCHECKED(USE)\n#endif", "-DCHECKS"},
}

// qualifiers for DEV. The macros are those of portable.h, and one that the tree does not define.
var deviceSpellings = []string{"__device__", "__device__", "__attribute__((device))", "PORTABLE", "WHEN_ASKED", "OUTSIDE_DEVICE"}

const portableHeader = `#ifndef PORTABLE_H
#define PORTABLE_H
#if defined(__CUDACC__) || defined(__HIPCC__)
#define PORTABLE __device__
#else
#define PORTABLE
#endif
#ifdef WITH_GPU
#define WHEN_ASKED PORTABLE
#else
#define WHEN_ASKED
#endif
#endif
`

// toolkitHeader is all that the programs need from outside the tree. The real headers would take
// nearly all of the time.
const toolkitHeader = `#define __CUDACC__ 1
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __constant__ __attribute__((constant))
#define OUTSIDE(x)
#define OUTSIDE_DEVICE __device__
#define OUTSIDE_LAMBDA [=] __device__
struct dim3 { dim3(unsigned = 1); };
extern "C" int cudaConfigureCall(dim3, dim3, unsigned long = 0, void * = 0), hipConfigureCall(dim3, dim3, unsigned long = 0, void * = 0);
extern "C" int __cudaPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = 0), __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = 0);
inline __device__ void operator delete(void *, unsigned long) noexcept {}
struct float3 { float x; };
inline __device__ float3 make_float3(float x) { return {x}; }
template <bool, class T> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool B, class T> using enable_if_t = typename enable_if<B, T>::type;
namespace outside {
template <class F> __global__ void each_kernel(F f) { f(nullptr); }
template <class F> void each(F f) { each_kernel<<<1, 1>>>(f); }
template <class T> __global__ void sort_kernel(T *t) { if (t[1] < t[0]) t[0] = t[1]; }
template <class T> void sort(T *t) { sort_kernel<<<1, 1>>>(t); }
}
`
