package hip_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"go.starlark.net/starlark"

	"rules_offload/internal/bzl"
	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

// pinnedRuntime returns the library's path, whose name ends with its version.
func pinnedRuntime(t *testing.T) string {
	path, err := filepath.EvalSymlinks(filepath.Join(testtools.ROCm(t), "lib/libamdhip64.so"))
	expect.NoError(t, err)
	return path
}

// cannotLoad asks the rules' table.
func cannotLoad(t *testing.T, major, minor int, processor string) string {
	t.Helper()
	loader := bzl.Loader{Root: bazeltest.Checkout()}
	globals, err := loader.Load("rules/private/hip_runtimes.bzl")
	expect.NoError(t, err)
	version := starlark.Tuple{starlark.MakeInt(major), starlark.MakeInt(minor)}
	message, err := starlark.Call(&starlark.Thread{}, globals["cannot_load"], starlark.Tuple{version, starlark.String(processor)}, nil)
	expect.NoError(t, err)
	return string(message.(starlark.String))
}

func refusedByPinned(t *testing.T) func(processor string) bool {
	var major, minor int
	_, err := fmt.Sscanf(filepath.Base(pinnedRuntime(t)), "libamdhip64.so.%d.%d", &major, &minor)
	expect.NoError(t, err)
	return func(processor string) bool { return cannotLoad(t, major, minor, processor) != "" }
}

func compilersProcessors(t *testing.T) []string {
	list := bazeltest.Tool(t, "sh", "-c", `"$0" --target=amdgcn-amd-amdhsa -print-supported-cpus 2>&1`, filepath.Join(testtools.LLVM(t), "bin/clang"))
	processors := regexp.MustCompile(`gfx[-\w]+`).FindAllString(list, -1)
	if len(processors) < 40 {
		t.Fatalf("clang lists too few processors:\n%s", list)
	}
	return processors
}

// runtimesProcessors reads the table of ROCclr's Isa::supportedIsas out of the library, since only a GPU could make
// it consult that. A row starts with two names, whether Linux and Windows run the processor, and its generation.
func runtimesProcessors(t *testing.T) map[string]bool {
	f, err := elf.Open(pinnedRuntime(t))
	expect.NoError(t, err)
	defer f.Close()
	read := func(address uint64) []byte {
		data := make([]byte, 32)
		for _, segment := range f.Progs {
			if segment.Type == elf.PT_LOAD && address-segment.Vaddr < segment.Filesz {
				segment.ReadAt(data, int64(address-segment.Vaddr)) // what lies past the segment stays zero
			}
		}
		return data
	}
	const onLinuxAt, generationAt = 16, 20
	shape, runs := regexp.MustCompile(`^gfx(\d+)(\d\w|(-\d)?-generic)$`), map[string]bool{}
	for address, value := range pointers(t, f) {
		name, _, _ := bytes.Cut(read(value), []byte{0})
		if match := shape.FindSubmatch(name); match != nil {
			if row := read(address); string(match[1]) == strconv.Itoa(int(f.ByteOrder.Uint32(row[generationAt:]))) && row[onLinuxAt] == 1 {
				runs[string(name)] = true
			}
		}
	}
	return runs
}

func TestRefusalsAreThoseOfThePinnedRuntime(t *testing.T) {
	runs, refused := runtimesProcessors(t), refusedByPinned(t)
	for _, processor := range compilersProcessors(t) {
		if refused(processor) == runs[processor] {
			t.Errorf("%s: the rules refuse it: %t; the runtime runs it: %t", processor, refused(processor), runs[processor])
		}
	}
}

func TestRefusalsFollowTheVersion(t *testing.T) {
	for _, c := range []struct {
		major, minor int
		processor    string
		refused      bool
	}{
		{5, 7, "gfx1152", true}, {6, 4, "gfx1152", false}, {6, 4, "gfx11-generic", false},
		{6, 4, "gfx950", true}, {7, 0, "gfx950", false}, {6, 3, "gfx9900", false},
	} {
		if got := cannotLoad(t, c.major, c.minor, c.processor); (got != "") != c.refused {
			t.Errorf("%+v: %q", c, got)
		}
	}
}

func TestComgrDoesNotFindAFamilyForItsGPUs(t *testing.T) {
	bundle, c := filepath.Join(t.TempDir(), "family.hsaco"), newComgr(t)
	source := filepath.Join(t.TempDir(), "kernel.hip")
	expect.NoError(t, os.WriteFile(source, []byte(`extern "C" __attribute__((global)) void kernel() {}`), 0o666))
	bazeltest.Tool(t, filepath.Join(testtools.LLVM(t), "bin/clang"), "--no-default-config", "-nogpuinc", "-nogpulib", "--offload-device-only",
		"--offload-arch=gfx11-generic", "--offload-arch=gfx1101", "-O2", "-c", source, "-o", bundle)
	c.expect(t, bundle, "gfx1101", "gfx1101 kernel")
	c.expect(t, bundle, "gfx1100", "none")
}
