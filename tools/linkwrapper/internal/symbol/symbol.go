// Package symbol shows symbol names as their authors wrote them.
package symbol

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Under RDC, compilers make a static name unique to its source. nvcc puts a
// length and that many characters of module ID before it; clang puts a hash after it.
var (
	nvccPrefix  = regexp.MustCompile(`^__nv_static_([0-9]+)_`)
	clangSuffix = regexp.MustCompile(`(\.intern\.|\.static\.|__intern__|__static__)[0-9a-f]+$`)
)

// maxLengthLog bounds a demangled name at 16 KiB. Substitutions can otherwise make it exponentially long.
const maxLengthLog = 14

// Demangle returns a C++ name in source form, and any other name as it is.
func Demangle(name string) string {
	if match := nvccPrefix.FindStringSubmatch(name); match != nil {
		rest := name[len(match[0]):]
		if size, err := strconv.Atoi(match[1]); err == nil && size < len(rest)-1 {
			name = rest[size+1:]
		}
	}
	name = clangSuffix.ReplaceAllString(name, "")
	if !strings.HasPrefix(name, "_Z") || len(name) > 1<<16 {
		return name
	}
	return demangle.Filter(name, demangle.LLVMStyle, demangle.MaxLength(maxLengthLog))
}
