package check

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/testtools"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

func TestOnlyInitializersThatReachOutCount(t *testing.T) {
	// What libstdc++'s <iostream> puts in each source, without the time that the header takes.
	const streams = `namespace std { struct ios_base { struct Init { Init(); ~Init(); }; }; static ios_base::Init __ioinit; }
		int enrol(); int used(int* p) { return *p; }`
	sources := map[string]bool{
		"int table[9]; int used(int* p) { return table[*p]; }": false,
		streams:                                false,
		"int enrol(); static int x = enrol();": true,
		streams + "static int x = enrol();":    true,
		streams + "__attribute__((noinline)) static int local() { return enrol(); } static int x = local();":            true,
		streams + "__attribute__((constructor)) static void early() { enrol(); }":                                       true,
		"int enrol(); __attribute__((constructor(101))) void early() { enrol(); }":                                      true,
		streams + "template <int> struct R { static inline int x = enrol(); }; template struct R<1>;":                   true,
		"#include <string>\n#include <vector>\nstatic const std::string name = \"blur\"; std::vector<int> sizes{1, 2};": false,
		"inline int& count() { static int n; return n; } struct R { R() { ++count(); } }; static R r;":                  true,
		"extern int count; static int x = ++count;":                                                                     true,
	}
	path := filepath.Join(t.TempDir(), "out.o")
	for _, compiler := range []string{"c++", filepath.Join(testtools.LLVM(t), "bin/clang++") + " --no-default-config"} {
		for _, options := range []string{"-O0", "-O2 -ffunction-sections -fdata-sections", "-O1 -fsanitize=address"} {
			for source, want := range sources {
				words := strings.Fields(compiler + " " + options + " -fPIC -x c++ -c - -o " + path)
				command := exec.Command(words[0], words[1:]...)
				command.Stdin = strings.NewReader(source)
				if out, err := command.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
				data, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				if got := initializesItself(input.Member{Data: blob.Of(data)}); got != want {
					t.Errorf("%s %s: %v for\n%s", filepath.Base(words[0]), options, got, source)
				}
			}
		}
	}
}
