package link

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
)

const declareTarget = `Put its definition between "#pragma omp declare target" and "#pragma omp end declare target", in an openmp_library in deps.`

// hostLibrary is a part of the host's C and C++ libraries. Its names match one of the regular expressions in patterns.
type hostLibrary struct{ part, patterns, cure string }

var hostLibraries = []hostLibrary{
	{
		"streams or files",
		`std(in|out|err) (__)?v?(f|s|sn|as|d)printf(_chk)? __v?printf_chk (__isoc\d+_)?v?[fs]?scanf
		 f(open|reopen|close|flush|read|write|puts|putc|gets|getc|seek|tell|eof|error|ileno)(64|_unlocked)?
		 putc putchar getc getchar getline ungetc perror rewind setvbuf remove rename open read write close
		 _ZSt4(cout|cerr|clog|endl).* _ZSt3cin _ZNK?S[oi].* _ZSt(ls|rs|16__ostream_insert).*`,
		"Use printf, or do this on the host.",
	},
	{
		"allocator but malloc and free",
		`calloc realloc aligned_alloc posix_memalign strn?dup _Z(nw|na|dl|da).*`,
		"Use those, or include <new> for a new and delete that do, or map memory from the host.",
	},
	{
		"exceptions",
		`__cxa_.*(throw|catch|exception).* _Unwind_.* __gxx_personality_v0 _ZSt\d+__throw_.*`,
		"Call nothing that may throw, such as at() of a container.",
	},
	{
		"such maths function",
		`c?(a?(sin|cos|tan)h?|atan2|exp(2|10|m1)?|log(2|10|1p|b)?|pow|sqrt|cbrt|hypot|erfc?|[lt]gamma)[fl]?
		 (ceil|floor|trunc|l{0,2}(round|rint)|nearbyint|fmod|remainder|fabs|fmin|fmax|fma|frexp|ldexp|modf|[jy][01n])[fl]?
		 c(abs|arg|proj)[fl]?`,
		"Take it from <math.h> or <cmath>, which have a GPU's forms for float and double.",
	},
	{
		"such function",
		`(__)?(str(n?(len|cpy|cat|cmp|casecmp)|r?chr|str|c?spn|pbrk|tok|error|coll)|stpn?cpy|memr?chr)(_chk)? __mem(cpy|move|set)_chk
		 (__isoc\d+_)?strto(u?ll?|[fd]|ld) ato(i|ll?|f) l{0,2}(abs|div) qsort bsearch s?rand(om)? rand_r [sdl]rand48
		 is(alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit) to(lower|upper) __ctype_.* __errno_location
		 _?[eE]xit atexit getenv system raise signal time clock clock_gettime gettimeofday u?sleep nanosleep getpid
		 pthread_.* __cxa_.* _ZN?K?St.* _ZNK?S[sa].*`,
		`Do this on the host, or write the function yourself between "#pragma omp declare target" and "#pragma omp end declare target".`,
	},
}

// openMPCure is the cure for an undefined symbol in OpenMP code.
func (l *linker) openMPCure(name string) string {
	i := slices.IndexFunc(hostLibraries, func(library hostLibrary) bool {
		return regexp.MustCompile("^(" + strings.Join(strings.Fields(library.patterns), "|") + ")$").MatchString(name)
	})
	switch {
	case l.Arch.Kind == gpu.CPU:
		return declareTarget
	case i < 0:
		return declareTarget + "\n  If it comes from a library of the host's, a GPU cannot call it."
	}
	return fmt.Sprintf("It is part of the host's C or C++ library, and OpenMP's runtime for GPUs has no %s.\n"+
		"  That runtime has printf, puts, assert, abort, malloc, free, memcpy, memmove, memset, memcmp and most of <math.h>.\n  %s",
		hostLibraries[i].part, hostLibraries[i].cure)
}
