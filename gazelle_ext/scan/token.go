package scan

import (
	"slices"
	"strings"

	"rules_offload/internal/csource"
)

// token is an interned spelling: an index into names.
type token uint32

// class says what a spelling means to the scanner.
type class uint16

const (
	identifier  class = 1 << iota // any word, keywords too
	keyword                       // never the name of a function, a variable or a type
	builtinType                   // a keyword that is a type or part of one
	attribute                     // followed by parentheses that are not parameters
	literal
	shouting    // all in capitals: likely a macro from a header outside the tree
	testCase    // a macro that opens a test case
	runtimeAPI  // a CUDA runtime function that needs the device runtime when device code calls it
	launcher    // a function or macro that launches a kernel
	aboutRDC    // a macro that tells code that it is compiled with RDC
	moduleMacro // a macro that opens a Python extension module
)

// name is what the scanner knows of one spelling.
type name struct {
	text string
	// hash stands for the text in signatures, since a token depends on the order of lexing.
	hash  uint32
	class class
	// operator is its bit in a set of operators, if it is one.
	operator operatorSet
	// history is its index in Scanner.histories, and 0 until some pass binds it. unwatched is set when
	// an outline was made of it before then.
	history   int32
	unwatched bool
	// hidden counts the local variables of this name that are in scope, while mentions are listed.
	hidden int32
	// listedAt is its place in a list of mentions, watches or premises, and slot its place in a program. Neither is ever
	// cleared: each is valid when that place holds this name.
	listedAt, slot int32
}

type names struct {
	byText map[string]token
	all    []name
}

// fixedSpellings are interned first and in order, so that their tokens are the same in every Scanner.
var fixedSpellings = []string{""}

func fixed(text string) token {
	fixedSpellings = append(fixedSpellings, text)
	return token(len(fixedSpellings) - 1)
}

const none token = 0

var (
	lParen, rParen     = fixed("("), fixed(")")
	lBrace, rBrace     = fixed("{"), fixed("}")
	lBracket, rBracket = fixed("["), fixed("]")
	less, greater      = fixed("<"), fixed(">")
	comma, semicolon   = fixed(","), fixed(";")
	colon, scopeOp     = fixed(":"), fixed("::")
	dot, arrow         = fixed("."), fixed("->")
	assign, question   = fixed("="), fixed("?")
	star, ampersand    = fixed("*"), fixed("&")
	tilde, ellipsis    = fixed("~"), fixed("...")
	hash, paste        = fixed("#"), fixed("##")
	chevrons           = fixed("<<<")
	zero, anyString    = fixed("0"), fixed(`""`)
	stringC            = fixed(`"C"`)

	kwNamespace, kwUsing, kwTypedef = fixed("namespace"), fixed("using"), fixed("typedef")
	kwClass, kwStruct, kwUnion      = fixed("class"), fixed("struct"), fixed("union")
	kwEnum, kwTemplate, kwOperator  = fixed("enum"), fixed("template"), fixed("operator")
	kwExtern, kwStatic, kwInline    = fixed("extern"), fixed("static"), fixed("inline")
	kwConst, kwConstexpr, kwVoid    = fixed("const"), fixed("constexpr"), fixed("void")
	kwVirtual, kwFriend, kwOverride = fixed("virtual"), fixed("friend"), fixed("override")
	kwPublic, kwPrivate             = fixed("public"), fixed("private")
	kwProtected, kwTrue             = fixed("protected"), fixed("true")
	kwGlobal, kwDevice, kwHost      = fixed("__global__"), fixed("__device__"), fixed("__host__")
	kwConstant, kwManaged           = fixed("__constant__"), fixed("__managed__")
	kwShared, kwForceInline         = fixed("__shared__"), fixed("__forceinline__")
	kwGNUInline, kwAttribute        = fixed("__inline__"), fixed("__attribute__")

	kwFinal, kwVolatile, kwMutable = fixed("final"), fixed("volatile"), fixed("mutable")
	kwAuto, kwFor, kwNoexcept      = fixed("auto"), fixed("for"), fixed("noexcept")
	kwTypename, kwInt, kwSizeof    = fixed("typename"), fixed("int"), fixed("sizeof")
	kwRequires, kwDecltype         = fixed("requires"), fixed("decltype")
	kwUnsigned, kwLong, kwShort    = fixed("unsigned"), fixed("long"), fixed("short")
	logicalAnd, logicalNot         = fixed("&&"), fixed("!")
	logicalOr                      = fixed("||")

	kwPragma, kwOpenCLKernel = fixed("_Pragma"), fixed("__opencl_kernel")

	// No source can spell these.
	kwUsed              = fixed("attribute used")
	ompLine, ompLineEnd = fixed("#pragma omp"), fixed("#pragma end")

	idOmp                 = fixed("omp")
	idMain, idDefined     = fixed("main"), fixed("defined")
	idVaArgs, idVaOpt     = fixed("__VA_ARGS__"), fixed("__VA_OPT__")
	idBegin, idEnd, idGet = fixed("begin"), fixed("end"), fixed("get")
	idUnnamed, idCleanup  = fixed("unnamed class"), fixed("cleanup")
	idCallOperator        = fixed("operator()")
)

var wordClasses = map[class]string{
	keyword: `namespace using typedef class struct union enum template typename operator extern static inline
		const constexpr consteval constinit volatile mutable register thread_local virtual friend explicit
		override final public private protected true false nullptr this return if else for while do switch
		case default break continue goto try catch new delete static_cast const_cast reinterpret_cast
		dynamic_cast and or not xor bitand bitor compl not_eq and_eq or_eq xor_eq
		restrict __restrict __restrict__ __global__ __device__ __host__ __constant__ __managed__
		__shared__ __forceinline__ __noinline__ __inline__ __grid_constant__ __opencl_kernel`,
	keyword | builtinType: `void bool char short int long float double signed unsigned auto wchar_t`,
	keyword | attribute: `__attribute__ __declspec alignas alignof decltype typeof __typeof__ sizeof noexcept
		throw requires static_assert asm __asm__ _Pragma __pragma __align__ __launch_bounds__ __cluster_dims__
		__maxnreg__ __block_size__`,
	testCase: `TEST TEST_F TEST_P TYPED_TEST TYPED_TEST_P TEST_CASE TEST_CASE_METHOD TEST_CASE_FIXTURE
		TEST_CASE_TEMPLATE TEMPLATE_TEST_CASE SCENARIO BOOST_AUTO_TEST_CASE BOOST_FIXTURE_TEST_CASE`,
	moduleMacro: `PYBIND11_MODULE NB_MODULE`,
	runtimeAPI: `cudaMalloc cudaFree cudaMemcpyAsync cudaMemcpy2DAsync cudaMemcpy3DAsync cudaMemsetAsync
		cudaMemset2DAsync cudaMemset3DAsync cudaStreamCreateWithFlags cudaStreamDestroy cudaStreamWaitEvent
		cudaEventCreateWithFlags cudaEventRecord cudaEventDestroy cudaGetLastError cudaPeekAtLastError
		cudaGetErrorString cudaGetDevice cudaGetDeviceCount cudaDeviceGetAttribute cudaDeviceGetLimit
		cudaLaunchDevice cudaGetParameterBuffer`,
	launcher: `hipLaunchKernelGGL hipExtLaunchKernelGGL`,
}

func newNames() names {
	n := names{byText: map[string]token{}}
	for _, text := range fixedSpellings {
		n.intern(text)
	}
	for c, words := range wordClasses {
		for _, word := range strings.Fields(words) {
			t := n.intern(word)
			n.all[t].class |= c
		}
	}
	n.all[kwUsed].class |= keyword
	return n
}

func (n *names) intern(text string) token {
	if t, ok := n.byText[text]; ok {
		return t
	}
	text = strings.Clone(text) // or the table would keep every file's text alive
	t := token(len(n.all))
	n.byText[text] = t
	sum := uint32(len(text))
	for i := range len(text) {
		sum = mix(sum, uint32(text[i]))
	}
	n.all = append(roomy(n.all), name{text: text, hash: sum, class: classify(text), operator: operatorOf(text)})
	return t
}

func classify(text string) class {
	switch {
	case text == "":
		return 0
	case csource.IsDigit(text[0]) || text[0] == '"' || text[0] == '\'':
		return literal
	case !csource.IsWordByte(text[0]):
		return 0
	case len(text) > 2 && text == strings.ToUpper(text):
		if namesRDC(text) {
			return identifier | shouting | aboutRDC
		}
		return identifier | shouting
	}
	return identifier
}

// namesRDC recognizes __CUDACC_RDC__, __CLANG_RDC__, and the macros that libraries keep in step with them.
func namesRDC(text string) bool {
	return strings.Contains("_"+text+"_", "_RDC_") || strings.Contains(text, "RELOCATABLE_DEVICE") || strings.Contains(text, "SEPARABLE_COMPILATION")
}

// operatorSet is a set of operators. Those that start alike, as + and += do, share a bit.
type operatorSet uint16

const allOperators = ^operatorSet(0)

// operatorOf returns the bit of a token. C++20 derives != from ==, and > from <=>, so those share one too.
func operatorOf(text string) operatorSet {
	switch text {
	case "", "=", "->":
		return 0
	case "new", "delete":
		return 1
	case "and", "or", "not", "xor", "bitand", "bitor", "compl", "not_eq", "and_eq", "or_eq", "xor_eq":
		return allOperators
	}
	for i, starts := range [...]string{"+", "-", "*", "/", "%", "^", "&", "|", "~", ",", "!=", "<>"} {
		if strings.IndexByte(starts, text[0]) >= 0 {
			return 2 << i
		}
	}
	return 0
}

// mix is one step of the FNV hash.
func mix(sum, next uint32) uint32 { return (sum ^ next) * 16777619 }

// hashOf adds some tokens to a hash.
func (n *names) hashOf(sum uint32, tokens ...token) uint32 {
	for _, t := range tokens {
		sum = mix(sum, n.all[t].hash)
	}
	return sum
}

func (n *names) text(t token) string { return n.all[t].text }

func (n *names) is(t token, c class) bool { return n.all[t].class&c != 0 }

// isName reports whether t can name a function, a variable or a type.
func (n *names) isName(t token) bool { return n.all[t].class&(identifier|keyword) == identifier }

// roomy doubles the capacity of a list that is full. append would add only a quarter to a long one,
// and so leave four times its size in garbage.
func roomy[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, len(list)+1)
}

// at returns tokens[i], or none when i is out of range.
func at(tokens []token, i int) token {
	if i < 0 || i >= len(tokens) {
		return none
	}
	return tokens[i]
}

// closing returns the index of the bracket that closes the one at open, or the last index if none does.
func closing(tokens []token, open int) int {
	opener, closer := tokens[open], tokens[open]+1 // each pair is interned side by side
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i] {
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(tokens) - 1
}
