// Package hip_test has the pinned HIP runtime and its library comgr judge what the rules build for AMD GPUs.
package hip_test

import (
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestMain(m *testing.M) { bazeltest.Main(m) }

// comgr is the path of testdata/comgr/lookup.c as a program.
type comgr string

func newComgr(t *testing.T) comgr {
	rocm, program := testtools.ROCm(t), filepath.Join(t.TempDir(), "lookup")
	bazeltest.Tool(t, "gcc", "testdata/comgr/lookup.c", "-o", program, "-I"+rocm+"/include",
		"-L"+rocm+"/lib", "-lamd_comgr", "-Wl,-rpath,"+rocm+"/lib,--allow-shlib-undefined")
	return comgr(program)
}

const triple = "amdgcn-amd-amdhsa--"

// find returns what a GPU gets from each bundle of a file, in sorted order: an architecture and its kernels, or "none".
// A GPU has a setting for each feature of its processor, as in gfx90a:sramecc+:xnack-.
func (c comgr) find(t *testing.T, file, gpu string) []string {
	t.Helper()
	section, offsets := file, []string{"0"}
	if filepath.Ext(file) != ".hsaco" {
		section, offsets = registeredBundles(t, file)
	}
	var found []string
	for line := range strings.Lines(bazeltest.Tool(t, string(c), append([]string{section, triple + gpu}, offsets...)...)) {
		words := strings.Fields(strings.TrimPrefix(line, triple))
		slices.Sort(words[1:])
		found = append(found, strings.Join(words, " "))
	}
	slices.Sort(found)
	return found
}

func (c comgr) expect(t *testing.T, file, gpu string, want ...string) {
	t.Helper()
	if got := c.find(t, file, gpu); !slices.Equal(got, want) {
		t.Errorf("in %s, %s gets %q, want %q", filepath.Base(file), gpu, got, want)
	}
}

// registeredBundles copies out the section of a program's bundles, and finds in it those that the runtime is given.
func registeredBundles(t *testing.T, program string) (section string, offsets []string) {
	t.Helper()
	f, err := elf.Open(program)
	expect.NoError(t, err)
	defer f.Close()
	bundles, wrappers := f.Section(".hip_fatbin"), f.Section(".hipFatBinSegment")
	if bundles == nil || wrappers == nil {
		t.Fatalf("%s has no HIP code", program)
	}
	data, err := bundles.Data()
	expect.NoError(t, err)
	section = filepath.Join(t.TempDir(), "bundles")
	expect.NoError(t, os.WriteFile(section, data, 0o666))

	// A wrapper is a magic number, a version, the bundle's address and a null.
	const wrapperSize, addressAt = 24, 8
	for at := wrappers.Addr; at < wrappers.Addr+wrappers.Size; at += wrapperSize {
		offsets = append(offsets, strconv.FormatUint(pointers(t, f)[at+addressAt]-bundles.Addr, 10))
	}
	slices.Sort(offsets)
	return section, slices.Compact(offsets)
}

// pointers maps the address of each pointer that a position-independent file has to itself, to its value.
func pointers(t *testing.T, f *elf.File) map[uint64]uint64 {
	t.Helper()
	table, err := f.Section(".rela.dyn").Data()
	expect.NoError(t, err)
	values := map[uint64]uint64{}
	for row := range slices.Chunk(table, 24) {
		if elf.R_X86_64(f.ByteOrder.Uint32(row[8:])) == elf.R_X86_64_RELATIVE {
			values[f.ByteOrder.Uint64(row)] = f.ByteOrder.Uint64(row[16:])
		}
	}
	return values
}
