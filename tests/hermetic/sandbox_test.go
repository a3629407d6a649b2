package hermetic

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func inSandbox(t *testing.T) []string { return append(documented(t, "hermetic"), noCache) }

func TestProgramsBuildInTheHermeticSandbox(t *testing.T) {
	w := bazeltest.Shared(t).With("tiny")
	wantRunner(t, rebuild(t, w, inSandbox(t), "//tiny:cuda", "//tiny:hip"), "linux-sandbox")
	for _, program := range []string{"tiny/cuda", "tiny/hip"} {
		expect.Contains(t, bazeltest.Tool(t, w.Bin(program)), "tiny/main.cu")
		dump := bazeltest.Tool(t, "readelf", "--dynamic", "--version-info", "--string-dump=.comment", w.Bin(program))
		expect.Contains(t, dump, "clang version 21", "Linker: LLD 21")
		expect.Lacks(t, dump, "Debian", "libstdc++.so", "GLIBC_2.34")
	}
	w.Must("test", pinnedToolchain, noCache, "//tiny:cuda_check", "//tiny:hip_check")
}

func TestSandboxShowsOnlyTheDocumentedFiles(t *testing.T) {
	w := bazeltest.Shared(t).With("probe")
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	expect.NoError(t, err)
	defer listener.Close()
	socket := fmt.Sprintf("0100007F:%04X", listener.Addr().(*net.TCPAddr).Port)

	rebuild(t, w, inSandbox(t), "//probe:all")
	expect.Lacks(t, expect.File(t, w.Bin("probe/sockets.txt")), socket)
	var mounts []string
	for _, option := range inSandbox(t) {
		if path, ok := strings.CutPrefix(option, "--sandbox_add_mount_pair="); ok {
			mounts = append(mounts, path)
		}
	}
	visible := strings.Fields(expect.File(t, w.Bin("probe/files.txt")))
	if !slices.Equal(slices.Sorted(slices.Values(visible)), slices.Sorted(slices.Values(mounts))) {
		t.Errorf("an action sees %s, and the documented mounts are %s", visible, mounts)
	}

	rebuild(t, w, []string{"//probe:all"}, noCache, "--spawn_strategy=linux-sandbox")
	expect.Contains(t, expect.File(t, w.Bin("probe/sockets.txt")), socket)
	expect.Contains(t, expect.File(t, w.Bin("probe/files.txt")), "/usr/bin/gcc", "/usr/include/stdio.h")
}

func TestSandboxRefusesTheMachinesFiles(t *testing.T) {
	w := bazeltest.Shared(t).With("tiny")
	library := []string{"build", "//tiny:relocatable_cuda"}

	// Not under /tmp, which bazelw mounts in the sandbox when the clone or the cache folder is there.
	outside, err := os.MkdirTemp("/var/tmp", "machine")
	expect.NoError(t, err)
	defer os.RemoveAll(outside)
	header := outside + "/machine.h"
	expect.NoError(t, os.WriteFile(header, []byte("#error the header was visible\n"), 0o666))
	leak := append(library, "--copt=-include"+header)
	expect.Contains(t, w.MustFail(append(leak, pinnedToolchain)...), "the header was visible")
	expect.Contains(t, w.MustFail(slices.Concat(leak, inSandbox(t))...), "machine.h' file not found")

	machineToolchain := slices.DeleteFunc(inSandbox(t), func(option string) bool { return option == pinnedToolchain })
	expect.Contains(t, w.MustFail(slices.Concat(library, machineToolchain)...), "gcc: No such file or directory")
}
