package symbol

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/ianlancetaylor/demangle"
)

// shortLength is the most characters in a short name.
const shortLength = 56

// Most runs of the link wrapper name no kernel, and need not wait for these.
var (
	region = lazily(`^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l([0-9]+)(?:_[0-9]+)?(?:_debug__)?$`)
	// A build's GPUs, its libraries' versions and its sources' IDs are in the names of these namespaces.
	changing   = lazily(`\b(?:(?:CUB|THRUST|ROCPRIM|HIPCUB)_[0-9]\w*|_V_[0-9]\w*|_INTERNAL_\w+|__[0-9]+)::`)
	regionLine = lazily(` at line [0-9]+$`)
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Kernel returns a kernel's name in full, and shortened to fit a table. An OpenMP target region is named for its function and line.
func Kernel(symbol string) (full, short string) {
	if strings.HasPrefix(symbol, "__omp") {
		if match := region().FindStringSubmatch(symbol); match != nil {
			return Demangle(match[1]) + " at line " + match[2], shorten(match[1]) + ":" + match[2]
		}
	}
	return Demangle(symbol), shorten(symbol)
}

// Lasting returns what stays the same from build to build of a kernel's full name.
func Lasting(full string) string {
	return regionLine().ReplaceAllString(changing().ReplaceAllString(full, ""), "")
}

func fits(name string) bool { return utf8.RuneCountInString(name) <= shortLength }

// shorten drops the parameters and then, as far as it must, nested template arguments, the first arguments, and the middle.
func shorten(symbol string) string {
	name := Original(symbol)
	if strings.HasPrefix(name, "_Z") && len(name) <= 1<<16 {
		name = demangle.Filter(name, demangle.LLVMStyle, demangle.NoParams, demangle.MaxLength(maxLengthLog))
		name = strings.ReplaceAll(name, "(anonymous namespace)::", "")
		whole := name
		for levels := 3; levels > 0 && (levels == 3 || !fits(name)); levels-- {
			name = outline(whole, levels)
		}
		// Libraries put their policies first, and the caller's types last.
		kernel, arguments, _ := strings.Cut(name, "<")
		for more := true; more && !fits(name); {
			if _, arguments, more = strings.Cut(arguments, ", "); more {
				name = kernel + "<…, " + arguments
			}
		}
	}
	if letters := []rune(name); len(letters) > shortLength {
		const head = shortLength * 5 / 8
		return string(letters[:head]) + "…" + string(letters[len(letters)-(shortLength-head-1):])
	}
	return name
}

// outline keeps so many levels of template arguments, without their namespaces.
func outline(name string, levels int) string {
	var out []byte
	depth := 0
	for i := 0; i < len(name); i++ {
		switch c := name[i]; {
		case c == '<':
			if depth++; depth <= levels {
				out = append(out, c)
			}
		case c == '>' && depth > 0:
			if depth--; depth < levels {
				out = append(out, c)
			}
		case depth > levels:
		case depth > 0 && strings.HasPrefix(name[i:], "::"):
			for i++; len(out) > 0 && inName(out[len(out)-1]); {
				out = out[:len(out)-1]
			}
		default:
			out = append(out, c)
		}
	}
	return strings.ReplaceAll(changing().ReplaceAllString(string(out), ""), "::detail::", "::")
}

func inName(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c >= utf8.RuneSelf
}
