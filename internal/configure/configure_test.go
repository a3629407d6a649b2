package configure

import (
	"maps"
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		template, text string
		want           map[string]string
	}{
		{"#cmakedefine A\n#cmakedefine B\n#define V \"@V@\"\n", "#define A\r\n/* #undef B */\r\n#define V \"1.2\"\r\n", map[string]string{"A": "1", "V": "1.2"}},
		{"#mesondefine A\n#mesondefine B\n#mesondefine C\n#mesondefine D\n", "#define A\n#undef B\n#define C \"x\"\n/* #undef D */\n", map[string]string{"A": "true", "B": "false", "C": `"x"`}},
		{"@A@ @A@\n", "1 2\n", nil},
		{"#cmakedefine A @A@\n", "#define A 0\n", nil},
		{"@A@ @B@ @C@ @D@ @E@ @F@ @G@ @H@ end\n", strings.Repeat("x ", 500) + "\n", nil}, // it must give up
	} {
		if got, ok := Parse(c.template).Match(c.text); ok != (c.want != nil) || ok && !maps.Equal(got, c.want) {
			t.Errorf("%q against %q: %q, %v", c.template, c.text, got, ok)
		}
	}
}
