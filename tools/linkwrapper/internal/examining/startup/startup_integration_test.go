package startup

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"rules_offload/internal/testtools"
	"rules_offload/tools/linkwrapper/internal/base/blob"
)

func run(t *testing.T, stdin, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command(program, args...)
	command.Stdin, command.Stderr = strings.NewReader(stdin), &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return string(out)
}

func load(t *testing.T, path string) *Program {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p, err := Load(blob.Of(data))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestItComputesWhatTheProcessorDoes(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	run(t, `#include <stdio.h>
		void report(unsigned long mark, unsigned long value) { printf("%lx\n", value); }
		int main() {}`, "cc", "-o", out, "testdata/mix.c", "-x", "c", "-")
	want := run(t, "", out)

	clang := filepath.Join(testtools.LLVM(t), "bin/clang") + " --no-default-config -fuse-ld=lld --target="
	for _, compiler := range []string{"cc", "cc -Wl,-z,pack-relative-relocs", clang + "x86_64-linux-gnu", clang + "aarch64-linux-gnu -mbranch-protection=standard"} {
		for _, level := range []string{"-O0", "-O2", "-Os"} {
			words := strings.Fields(compiler + " " + level + " -fno-tree-vectorize -fPIC -shared -nostdlib testdata/mix.c -o " + out)
			run(t, "", words[0], words[1:]...)
			var got strings.Builder
			err := load(t, out).Run(func(arguments [6]uint64) (uint64, bool) {
				if arguments[0] == 0x5eed {
					fmt.Fprintf(&got, "%x\n", arguments[1])
				}
				return 0, arguments[0] == 0x5eed
			})
			if err != nil || got.String() != want {
				t.Errorf("%s %s: %v, and\n%.100s\nwant\n%.100s", compiler, level, err, &got, want)
			}
		}
	}
}

// The C library has code for every generation of vector instructions.
func TestEachX86InstructionEndsWhereObjdumpSays(t *testing.T) {
	library := strings.TrimSpace(run(t, "", "cc", "-print-file-name=libc.so.6"))
	lines := regexp.MustCompile(`(?m)^ *(\w+):\t((?:\w\w )+)\s*(.*)`).FindAllStringSubmatch(run(t, "", "objdump", "-d", "--insn-width=15", "-j", ".text", library), -1)
	if len(lines) < 100000 {
		t.Fatalf("objdump gave only %d instructions", len(lines))
	}
	m := machine{Program: load(t, library)}
	for _, line := range lines {
		address, _ := strconv.ParseUint(line[1], 16, 64)
		m.pc = m.base + address
		// objdump joins FWAIT to the instruction after it.
		if m.decodeX86(); m.pc != m.base+address+uint64(len(line[2])/3) && !strings.HasPrefix(line[2], "9b") {
			t.Fatalf("%d bytes for %s", m.pc-m.base-address, line[0])
		}
	}
}

// A large program has thousands of constructors, and must not spend its whole allowance on each that waits for another file.
func TestALoopThatWaitsIsLeftEarly(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	run(t, `int ready(long); void after(long);
		__attribute__((constructor)) static void wait(void) { while (!ready(1)) {} after(2); }`, "cc", "-fPIC", "-shared", "-nostdlib", "-fno-plt", "-o", out, "-x", "c", "-")
	calls := map[uint64]int{}
	err := load(t, out).Run(func(arguments [6]uint64) (uint64, bool) {
		calls[arguments[0]]++
		return 0, false
	})
	if err != nil || calls[1] > 2*maxRepeats || calls[2] != 1 {
		t.Errorf("%v, and the calls by argument are %v", err, calls)
	}
}
