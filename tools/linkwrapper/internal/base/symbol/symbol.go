// Package symbol shows symbol names as their authors wrote them.
package symbol

import (
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// maxLengthLog bounds a demangled name at 16 KiB. Substitutions can otherwise make it exponentially long.
const maxLengthLog = 14

// Demangle returns a C++ name in source form, and any other name as it is.
func Demangle(name string) string {
	name = Original(name)
	if !strings.HasPrefix(name, "_Z") || len(name) > 1<<16 {
		return name
	}
	return demangle.Filter(name, demangle.LLVMStyle, demangle.MaxLength(maxLengthLog))
}

// Original undoes what compilers do under RDC to make a static name unique to its source.
// nvcc puts a length and that many characters of module ID before it; clang puts a hash after it.
func Original(name string) string {
	if rest, ok := strings.CutPrefix(name, "__nv_static_"); ok {
		digits, rest, _ := strings.Cut(rest, "_")
		if size, err := strconv.ParseUint(digits, 10, 16); err == nil && int(size) < len(rest)-1 {
			return rest[size+1:]
		}
	}
	stem := strings.TrimRight(name, "0123456789abcdef")
	for _, mark := range []string{".intern.", ".static.", "__intern__", "__static__"} {
		if original, ok := strings.CutSuffix(stem, mark); ok && stem != name {
			return original
		}
	}
	return name
}
