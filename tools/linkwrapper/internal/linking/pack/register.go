package pack

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"strings"
	"unicode"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/formats/elf64"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// DeviceLinkMark is defined by every registration object. The rules make RDC host objects refer to it,
// so that a program that lacks its device link fails with a symbol that says what to add.
const DeviceLinkMark = "offload_rdc_library_needs_device_link_or_offload_binary"

// overlapMark names a strong symbol for one module of a library. Two device links over that module cannot share a
// program, and nothing of ours sees the host link. So this is the first duplicate that the linker reports.
func overlapMark(library, module string) string {
	words := strings.FieldsFunc(library, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return "offload_library_is_in_two_device_links_use_one_over_both__" + strings.Join(words, "_") + "_" + module
}

// Register describes the host side of one vendor's device link.
type Register struct {
	Contents
	Output       string
	SourceOutput string   // for NVIDIA, C++ that is compiled against the toolkit's link.stub
	Hosts        []string // objects and archives, all of whose members are in the program
	Lazy         []string // archives whose members count only if a report has them
	Reports      []string
	Labels       map[string]string // the library that each input belongs to, by path
}

// Run writes the outputs.
func (r Register) Run(j *job.Job) error {
	vendor := r.vendor()
	if vendor == "" {
		// With PTX architectures alone there is nothing to link. As with nvcc -dlink, the fatbin is then empty.
		vendor = gpu.NVIDIA
	}
	if vendor == gpu.NVIDIA && r.SourceOutput == "" {
		return args.Usagef("--source-out is required, unless the images are for AMD")
	}
	hosts, err := r.readHosts(j, vendor)
	if err != nil {
		return err
	}
	data, err := r.pack(j, false)
	if err != nil {
		return err
	}
	if err := checkSize(j, data.Size()); err != nil {
		return err
	}
	var object elf64.Object
	source := generatedNotice
	if vendor == gpu.AMD {
		object = hipObject(data, hosts)
	} else {
		// A program may hold several device links, each over its own libraries.
		hash := sha256.Sum256(fmt.Append(nil, j.Label, hosts.modules, hosts.entries))
		symbol := fmt.Sprintf("offload_linked_fatbin_%x", hash[:8])
		object.Blocks = []elf64.Block{containerBlock(vendor, data, symbol)}
		source += cudaSource(symbol, hosts)
	}
	if r.SourceOutput != "" {
		if err := j.OutputData(r.SourceOutput, blob.Of([]byte(source))); err != nil {
			return err
		}
	}
	object.Header = r.CPU.header()
	object.Blocks = append(object.Blocks, elf64.Block{
		Name: ".rodata", Flags: elf.SHF_ALLOC, Align: 1, Data: blob.Of([]byte{0}), Symbols: []string{DeviceLinkMark}, Weak: true,
	})
	return j.OutputData(r.Output, object.Encode())
}

// hipObject gives every source the same bundle and the same handle. The first constructor to run registers the
// bundle and stores the handle; the others find it set.
func hipObject(bundle *io.SectionReader, hosts hostCode) elf64.Object {
	var fatbins, handles []string
	for _, id := range hosts.modules {
		fatbins, handles = append(fatbins, input.HIPFatbin+id), append(handles, input.HIPHandle+id)
	}
	return elf64.Object{Wanted: hosts.anchors, Blocks: []elf64.Block{
		{Name: ".rodata.marks", Flags: elf.SHF_ALLOC, Align: 1, Data: blob.Of([]byte{0}), Symbols: hosts.marks},
		containerBlock(gpu.AMD, bundle, fatbins...),
		{Name: ".hip_gpubin_handle", Flags: elf.SHF_ALLOC | elf.SHF_WRITE, Align: 8, Data: blob.Of(make([]byte, 8)), Symbols: handles},
	}}
}

const generatedNotice = "// Written by linkwrapper register.\n"

// markSource defines an overlapMark. It is in the same object as the symbols that clash, and as assembly comes before them.
const markSource = `__asm__(".pushsection .rodata; .globl %[1]s; .hidden %[1]s; %[1]s: .byte 0; .popsection");
`

// stubSource fills in NVIDIA's link.stub. The stub would include two generated files; it is given a harmless
// header for each, and their contents follow it, so that this file stands alone.
const stubSource = `#pragma GCC diagnostic ignored "-Wunused-parameter"
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#define __NV_EXTRA_INITIALIZATION
#define __NV_EXTRA_FINALIZATION
#define FATBINFILE <stddef.h>
#define REGISTERLINKBINARYFILE <stddef.h>
#define NUM_PRELINKED_OBJECTS %[1]d

#include <stdlib.h>
#include <fatbinary_section.h>
namespace {
extern const __fatBinC_Wrapper_t __fatDeviceText;
}
#include <link.stub>

#pragma GCC visibility push(hidden)
extern "C" {
extern const unsigned long long %[2]s[];
%[3]s}
#pragma GCC visibility pop

namespace {
const __fatBinC_Wrapper_t __fatDeviceText __attribute__((aligned(8), section(FATBIN_CONTROL_SECTION_NAME))) = {
    FATBINC_MAGIC, FATBINC_LINK_VERSION, %[2]s, __cudaPrelinkedFatbins};
}
`

// entriesSource is one more module for the stub. It registers what clang's new driver lists in a table
// and leaves to its own linker wrapper. The layout is that of llvm/Frontend/Offloading/Utility.h.
const entriesSource = `
extern "C" void __cudaRegisterFunction(void**, const char*, char*, const char*, int, void*, void*, void*, void*, int*);
extern "C" void __cudaRegisterVar(void**, char*, char*, const char*, int, size_t, int, int);

struct OffloadEntry {
  unsigned long long reserved;
  unsigned short version, kind;
  unsigned flags;
  char *address, *name;
  unsigned long long size, data;
  void* auxiliary;
};

#pragma GCC visibility push(hidden)
%[2]s#pragma GCC visibility pop

static void RegisterEntries(void** handle) {
  static const OffloadEntry* const entries[] = {%[3]s};
  for (size_t i = 0; i < sizeof entries / sizeof *entries; ++i) {
    const OffloadEntry& e = *entries[i];
    if (e.size == 0) {
      __cudaRegisterFunction(handle, e.address, e.name, e.name, -1, NULL, NULL, NULL, NULL, NULL);
    } else {
      __cudaRegisterVar(handle, e.address, e.name, e.name, /*extern=*/e.flags >> 3 & 1, e.size, /*constant=*/e.flags >> 4 & 1, 0);
    }
  }
}

__attribute__((constructor)) static void RegisterEntriesModule() {
  static const __fatBinC_Wrapper_t wrapper = {FATBINC_MAGIC, FATBINC_VERSION, %[1]s, NULL};
  __cudaRegisterLinkedBinary(&wrapper, RegisterEntries, NULL);
}
`

// cudaSource registers the fatbin once every module's constructor has called in, so the count must be exact.
func cudaSource(fatbinSymbol string, hosts hostCode) string {
	count := len(hosts.modules) + min(1, len(hosts.entries))
	if count == 0 {
		return ""
	}
	var modules, entries, addresses strings.Builder
	for _, id := range hosts.modules {
		fmt.Fprintf(&modules, "DEFINE_REGISTER_FUNC(%s)\n", id)
	}
	var marks strings.Builder
	for _, mark := range hosts.marks {
		fmt.Fprintf(&marks, markSource, mark)
	}
	source := marks.String() + fmt.Sprintf(stubSource, count, fatbinSymbol, modules.String())
	if len(hosts.entries) == 0 {
		return source
	}
	for i, name := range hosts.entries {
		fmt.Fprintf(&entries, "extern const OffloadEntry entry%d __asm__(%q);\n", i, name)
		fmt.Fprintf(&addresses, "&entry%d, ", i)
	}
	return source + fmt.Sprintf(entriesSource, fatbinSymbol, entries.String(), addresses.String())
}
