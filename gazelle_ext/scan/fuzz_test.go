package scan

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

// vocabulary is what random sources are made of: whatever some part of the scanner looks for.
var vocabulary = append(strings.Fields(`( ) { } [ ] < > , ; : :: . -> = ? * & ~ ... # ## <<< >>> 0 1 / % ! " ' "C" R"( )" /* */ // \
	a b main F G A namespace using typedef class struct enum template operator extern static inline const void int virtual friend public
	__global__ __device__ __host__ __constant__ __shared__ __attribute__ __launch_bounds__ __VA_ARGS__ __VA_OPT__ defined
	__CUDA_ARCH__ __CUDACC__ _Pragma "omp omp target declare end begin __kernel
	requires auto for decltype final && __CUDACC_RDC__ LAMBDA device`),
	"\n", "\n", "\n", "\n#define ", "\n#define F(a, ...) ", "\n#define G ", "\n#undef ", "\n#include ", "\n#include \"h\"\n", "\n--- h\n",
	"\n#if ", "\n#endif\n", "\n#else\n", "\n#pragma ", "\n#if A\n#else\n#endif\n", "\n#elif ", "__device__ int a(int);", "__global__ void k() {")

// check holds for any text: no panic, only our own errors, and the same result whatever the line ends.
func check(t *testing.T, text string) {
	for lang := range Languages {
		u, err := translate(text, lang)
		if err != nil && !errors.As(err, new(*Error)) {
			t.Fatalf("%q: %v", text, err)
		}
		if err != nil || strings.ContainsAny(text, "\r\ufeff") || strings.Contains("\n"+text, "\n--- ") {
			continue
		}
		saved, err := translate("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"), lang)
		if err != nil || !reflect.DeepEqual(u.Kernels, saved.Kernels) || !reflect.DeepEqual(u.Needs, saved.Needs) || len(u.Includes) != len(saved.Includes) {
			t.Fatalf("%q reads otherwise with a BOM and CRLF (%v)", text, err)
		}
	}
}

func spell(picks []byte) string {
	var text strings.Builder
	for _, pick := range picks {
		text.WriteString(vocabulary[int(pick)%len(vocabulary)] + " ")
	}
	return text.String()
}

func FuzzBytes(f *testing.F) {
	f.Add("#include \"h\"\n#if A > 1 ? 2 : 3\n#endif\nK(a) { f<<<1, 1>>>(R\"(x)\"); }\n--- h\n#define K(n, ...) __global__ void n##_k(#n)\n")
	f.Add("template <class T> struct S : B<T> { __device__ S() : a{1} {} T operator()(int) const; }; extern __device__ int v[], (*p)();")
	f.Fuzz(check)
}

// FuzzWords gets deeper into the parser than random bytes do.
func FuzzWords(f *testing.F) {
	f.Add([]byte("some words"))
	f.Fuzz(func(t *testing.T, picks []byte) { check(t, spell(picks)) })
}

func TestRandomWords(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for n := range 800 {
		picks := make([]byte, n%40)
		random.Read(picks)
		check(t, spell(picks))
	}
}

// Damage to real code reaches more of the parser than random words do.
func TestDamagedPrograms(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := regexp.MustCompile(`\w+|::|\n|\S`)
	for seed := range 30 * len(constructs) {
		files := generate(seed).files
		text := words.FindAllString(files["lib.h"]+files["lib.cu"]+files["route.h"]+files["user.cu"], -1)
		for range 1 + random.IntN(4) {
			text[random.IntN(len(text))] = []string{"", text[random.IntN(len(text))], vocabulary[random.IntN(len(vocabulary))]}[random.IntN(3)]
		}
		damaged := strings.Join(text[:len(text)-random.IntN(2)*random.IntN(len(text))], " ")
		if _, err := translate(damaged, CUDA); err != nil && !errors.As(err, new(*Error)) {
			t.Fatalf("%q: %v", damaged, err)
		}
	}
}
