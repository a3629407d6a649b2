package libs

import (
	"path"
	"slices"
	"strings"
)

// The headers that come with a Linux C and C++ toolchain.
var (
	systemHeaders = set(".h", `aio alloca argp assert byteswap complex cpuid ctype cxxabi dirent dlfcn elf endian err
		errno error execinfo fcntl features fenv float fnmatch ftw getopt glob grp iconv ifaddrs inttypes iso646
		langinfo libgen limits link locale malloc math memory mm_malloc mntent mqueue netdb omp poll pthread pty pwd
		quadmath regex sched search semaphore setjmp signal spawn stdalign stdarg stdatomic stdbool stddef stdint
		stdio stdlib stdnoreturn string strings syscall sysexits syslog termios tgmath threads time uchar ucontext
		unistd unwind utime values wchar wctype wordexp arm_acle arm_neon arm_sve altivec`)
	cxxHeaders = set("", `algorithm any array atomic barrier bit bitset cassert ccomplex cctype cerrno cfenv cfloat
		charconv chrono cinttypes ciso646 climits clocale cmath codecvt compare complex concepts condition_variable
		coroutine csetjmp csignal cstdalign cstdarg cstdbool cstddef cstdint cstdio cstdlib cstring ctgmath ctime
		cuchar cwchar cwctype deque exception execution expected filesystem flat_map flat_set format forward_list
		fstream functional future generator initializer_list iomanip ios iosfwd iostream istream iterator latch
		limits list locale map mdspan memory memory_resource mutex new numbers numeric optional ostream print queue
		random ranges ratio regex scoped_allocator semaphore set shared_mutex source_location span spanstream
		sstream stack stacktrace stdexcept stdfloat stop_token streambuf string string_view strstream syncstream
		system_error thread tuple type_traits typeindex typeinfo unordered_map unordered_set utility valarray
		variant vector version`)
	systemFolders = strings.Fields("arpa asm bits experimental ext gnu linux net netinet parallel sanitizer sys tr1")
)

func set(suffix, words string) map[string]bool {
	all := map[string]bool{}
	for _, word := range strings.Fields(words) {
		all[word+suffix] = true
	}
	return all
}

// IsStandard reports whether a header is one of the C or C++ library's, or of the compiler's, by name.
func IsStandard(header string) bool {
	return systemHeaders[header] || cxxHeaders[header] || strings.HasSuffix(header, "intrin.h")
}

// IsSystem reports whether a header that the tree lacks can be expected of the toolchain.
func IsSystem(header string) bool {
	folder, _, nested := strings.Cut(header, "/")
	return IsStandard(header) || nested && slices.Contains(systemFolders, folder) || path.IsAbs(header)
}

// MayBeHidden reports whether a file of the tree that could be included by some name is likely to stand in
// front of the toolchain's. Projects often have a folder such as net/ or parallel/ that hides nothing.
func MayBeHidden(header string) bool {
	folder, _, nested := strings.Cut(header, "/")
	if nested {
		return slices.Contains([]string{"arpa", "asm", "bits", "netinet", "sys"}, folder)
	}
	return IsStandard(header)
}
