package prebuilt

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed loader.c.in
var loaderBody string

// A Fallback says what some functions do when their library is absent.
type Fallback struct {
	pattern string
	// standIn is the C function that is called in their place, and definition its text, unless loaderBody has that.
	standIn, definition string
}

// ParseFallback reads PATTERN=RESULT.
func ParseFallback(text string) (Fallback, error) {
	pattern, result, _ := strings.Cut(text, "=")
	if _, err := path.Match(pattern, ""); err != nil {
		return Fallback{}, fmt.Errorf("when_absent: %q is not a pattern of names", pattern)
	}
	if result == "text" || result == "text_in_second" {
		return Fallback{pattern: pattern, standIn: "give_" + result}, nil
	}
	code, err := strconv.ParseInt(result, 0, 64)
	if err != nil {
		return Fallback{}, fmt.Errorf("when_absent: %q gives %q, which is not an integer, text or text_in_second", pattern, result)
	}
	name := fmt.Sprintf("give_%x", uint64(code))
	return Fallback{pattern, name, fmt.Sprintf("static unsigned long long %s(void) { return %#xULL; }\n", name, uint64(code))}, nil
}

var cName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Loader returns C source that defines the functions of some libraries, and opens those at the first call.
// A function takes the longest pattern that matches it. One with none is left out, since a library may
// export what is not its own, such as parts of the C++ library.
func Loader(libraries, below []Library, fallbacks []Fallback) (string, error) {
	fallbacks = slices.SortedStableFunc(slices.Values(fallbacks), func(a, b Fallback) int { return cmp.Compare(len(b.pattern), len(a.pattern)) })
	standIns, definitions := map[string]string{}, map[string]bool{}
	for _, library := range libraries {
		for _, name := range library.Functions {
			i := slices.IndexFunc(fallbacks, func(f Fallback) bool { matches, _ := path.Match(f.pattern, name); return matches })
			if i >= 0 && cName.MatchString(name) && name != "_init" && name != "_fini" {
				standIns[name], definitions[fallbacks[i].definition] = fallbacks[i].standIn, true
			}
		}
	}
	if len(standIns) == 0 {
		return "", errors.New("no pattern of when_absent matches a function that the library exports")
	}
	var out strings.Builder
	out.WriteString("#define LIBRARIES")
	for _, library := range slices.Concat(below, libraries) {
		fmt.Fprintf(&out, " %s,", cString(library.Name))
	}
	fmt.Fprintf(&out, "\n#define FIRST_OWN %d\n#define FUNCTIONS(F)", len(below))
	for i, name := range slices.Sorted(maps.Keys(standIns)) {
		fmt.Fprintf(&out, " \\\n  F(%d, \"%s\", %s)", i, name, standIns[name])
	}
	return out.String() + "\n" + strings.Join(slices.Sorted(maps.Keys(definitions)), "") + loaderBody, nil
}

var needsEscape = regexp.MustCompile(`[^\w.+-]`)

func cString(text string) string {
	return `"` + needsEscape.ReplaceAllStringFunc(text, func(odd string) (escaped string) {
		for _, b := range []byte(odd) {
			escaped += fmt.Sprintf(`\%03o`, b)
		}
		return escaped
	}) + `"`
}
