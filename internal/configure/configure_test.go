package configure

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/testtools"
)

var (
	lines = []string{
		"#define A @A@", "#define B \"${B}\"", "#cmakedefine A", "#cmakedefine B @B@", "#  cmakedefine C \"@A@.${C}\" // why", "#cmakedefine01 C",
		"  #cmakedefine01 D", "@C@@D@", "// mail@example, $5, caf\xe9", "", "#cmakedefine\tD ${D}",
	}
	values = []string{"", "1", "0", "OFF", "x-NOTFOUND", "yes", "a b", "two\nlines"}
)

// TestAgreesWithCMake fills in random templates, and finds values for what CMake made of them.
func TestAgreesWithCMake(t *testing.T) {
	const cases = 200
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	var script string
	templates, chosen := make([]string, cases), make([]map[string]string, cases)
	for i := range cases {
		var text []string
		for range 1 + random.IntN(6) {
			text = append(text, lines[random.IntN(len(lines))])
		}
		templates[i], chosen[i] = []string{"", "\ufeff"}[i%2]+strings.Join(text, []string{"\n", "\r\n"}[random.IntN(2)]), map[string]string{}
		for _, name := range strings.Fields("A B C D") {
			chosen[i][name] = values[random.IntN(len(values))]
			script += fmt.Sprintf("set(%s %q)\n", name, chosen[i][name])
		}
		script += fmt.Sprintf("configure_file(%d.in %[1]d.h)\n", i)
		write(t, filepath.Join(dir, fmt.Sprint(i, ".in")), templates[i])
	}
	write(t, filepath.Join(dir, "fill.cmake"), script)
	command := exec.Command(filepath.Join(testtools.CMake(t), "cmake"), "-P", "fill.cmake")
	command.Dir = dir
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for i, text := range templates {
		made, err := os.ReadFile(filepath.Join(dir, fmt.Sprint(i, ".h")))
		if err != nil {
			t.Fatal(err)
		}
		want, template := strings.TrimPrefix(string(made), "\ufeff"), Parse(text)
		if got := template.Fill(chosen[i]); got != want {
			t.Errorf("%q with %q gives %q, and under CMake %q", text, chosen[i], got, want)
		}
		if found, ok := template.Match(want); !ok || template.Fill(found) != want {
			t.Errorf("%q does not match %q, which %q gave", text, want, chosen[i])
		}
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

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
