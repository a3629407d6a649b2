package configure

import (
	"fmt"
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
