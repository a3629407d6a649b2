package pack

import (
	"cmp"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/formats/container"
	"rules_offload/tools/linkwrapper/internal/formats/elf64"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// offloadingType is SHT_LLVM_OFFLOADING, by which llvm-objdump --offloading finds a program's images.
const offloadingType = 0x6fff4c0b

// openMPSource hands the images to libomptarget, whose structures are in offload/include/Shared/APITypes.h.
//
// Clang's own wrapper registers the whole section of entries. Naming each entry instead keeps two device links in
// one program apart, survives --gc-sections, and pulls the host objects out of their archives.
const openMPSource = `#include <stddef.h>
#include <stdlib.h>

struct OpenMPEntry {
  unsigned long long reserved;
  unsigned short version, kind;
  unsigned flags;
  void *address, *name;
  unsigned long long size, data;
  void* auxiliary;
};
struct OpenMPImage {
  const char *start, *end;
  OpenMPEntry *entries, *entries_end;
};
struct OpenMPDescriptor {
  int count;
  OpenMPImage* images;
  OpenMPEntry *entries, *entries_end;
};

extern "C" {
void __tgt_register_lib(OpenMPDescriptor*);
void __tgt_unregister_lib(OpenMPDescriptor*);
extern const char %[1]s[] __attribute__((visibility("hidden")));
%[2]s}

#define CODE %[1]s
static const size_t kCount = %[3]d;
static const OpenMPEntry* const kEntries[kCount] = {%[4]s};
static OpenMPEntry table[kCount];
static OpenMPImage images[] = {
%[5]s};
static OpenMPDescriptor descriptor = {sizeof images / sizeof *images, images, table, table + kCount};

static void Unregister() { __tgt_unregister_lib(&descriptor); }

// It runs before the program's own constructors, which may hold target regions.
__attribute__((constructor(101))) static void Register() {
  // Single words, which the compiler may not merge, so that a reader of the program can follow the copy.
  typedef unsigned long long __attribute__((may_alias)) Word;
  for (size_t i = 0; i < kCount; ++i) {
    const volatile Word* from = reinterpret_cast<const volatile Word*>(kEntries[i]);
    volatile Word* to = reinterpret_cast<volatile Word*>(&table[i]);
    for (size_t word = 0; word < sizeof(OpenMPEntry) / sizeof(Word); ++word) to[word] = from[word];
  }
  __tgt_register_lib(&descriptor);
  atexit(Unregister);
}
`

// RunOpenMP is Run for OpenMP, whose one registration holds images of every kind.
func (r Register) RunOpenMP(j *job.Job) error {
	if r.SourceOutput == "" || len(r.Images) == 0 {
		return args.Usagef("--openmp needs --source-out and --image")
	}
	entries, err := openMPEntries(j, slices.Concat(r.Hosts, r.Lazy))
	if err != nil {
		return err
	}
	data, table, err := r.openMPImages(j)
	if err != nil {
		return err
	}
	if err := checkSize(j, data.Size()); err != nil {
		return err
	}
	hash := sha256.Sum256(fmt.Append(nil, j.Label, entries))
	symbol := fmt.Sprintf("offload_openmp_images_%x", hash[:8])
	source := generatedNotice
	if len(entries) > 0 {
		var declarations, addresses strings.Builder
		for i, name := range entries {
			fmt.Fprintf(&declarations, "extern const OpenMPEntry entry%d __asm__(\"%s\");\n", i, name)
			fmt.Fprintf(&addresses, "&entry%d, ", i)
		}
		source += fmt.Sprintf(openMPSource, symbol, declarations.String(), len(entries), addresses.String(), table)
	}
	if err := j.OutputData(r.SourceOutput, blob.Of([]byte(source))); err != nil {
		return err
	}
	object := elf64.Object{Header: r.CPU.header(), Blocks: []elf64.Block{
		{Name: input.OffloadingSection, Type: offloadingType, Flags: elf.SHF_ALLOC, Align: 8, Data: data, Symbols: []string{symbol}},
		{Name: ".rodata", Flags: elf.SHF_ALLOC, Align: 1, Data: blob.Of([]byte{0}), Symbols: []string{DeviceLinkMark}, Weak: true},
	}}
	return j.OutputData(r.Output, object.Encode())
}

// openMPImages returns an offload binary for each image, and the rows of C++ that say where the images lie in them.
func (r Register) openMPImages(j *job.Job) (data *io.SectionReader, table string, err error) {
	var parts []*io.SectionReader
	var end int64
	for _, i := range slices.SortedStableFunc(slices.Values(r.Images), func(a, b Image) int { return mostSpecificFirst(a.Arch, b.Arch) }) {
		o, err := i.open(j)
		if err != nil {
			return nil, "", err
		}
		if !o.info.Linked {
			return nil, "", fmt.Errorf("%s is relocatable %s, which no device can load: link it first", i.Path, o.info.Format)
		}
		binary := container.OffloadBinary{OffloadKind: container.OffloadOpenMP, Data: o.data, Strings: map[string]string{
			container.KeyTriple: triple(o.Arch, o.host()), container.KeyArch: o.Arch.String(),
		}}.Encode(o.info.Format)
		parts, end = append(parts, binary), end+binary.Size()
		start := end - (o.data.Size()+7)&^7 // the image comes last, and is padded to 8 bytes
		table += fmt.Sprintf("    {CODE + %d, CODE + %d, table, table + kCount},  // %s\n", start, start+o.data.Size(), o.Arch)
	}
	return blob.Join(parts...), table, nil
}

// mostSpecificFirst orders the images. The runtime gives each device the first that fits it, and to the runtime an
// image fits every later GPU of its generation. It also numbers the devices in this order, so cpu comes last.
func mostSpecificFirst(a, b gpu.Arch) int {
	return cmp.Or(
		cmp.Compare(group(a), group(b)),
		cmp.Compare(b.SM.Number, a.SM.Number),
		cmp.Compare(suffixRank[a.SM.Suffix], suffixRank[b.SM.Suffix]),
		cmp.Compare(len(b.Features()), len(a.Features())),
		cmp.Compare(a.String(), b.String()),
	)
}

// suffixRank puts code for one NVIDIA GPU before code for its family, and both before the plain form.
var suffixRank = map[string]int{"a": 0, "f": 1, "": 2}

func group(arch gpu.Arch) int {
	switch {
	case arch.Kind == gpu.CPU:
		return 3
	case arch.Generic():
		return 2
	case arch.Vendor() == gpu.NVIDIA:
		return 1
	}
	return 0
}

func triple(arch gpu.Arch, host CPU) string {
	switch arch.Vendor() {
	case gpu.NVIDIA:
		return image.NVIDIATriple
	case gpu.AMD:
		return image.AMDTriple
	}
	return string(host) + "-unknown-linux-gnu"
}

// openMPEntries lists the symbols of the host objects' entries: one for each region, variable and requires directive.
func openMPEntries(j *job.Job, hosts []string) ([]string, error) {
	var entries []string
	for _, path := range hosts {
		err := input.Members(j.Store, input.Origin{File: path}, func(m input.Member) error {
			info, err := image.Read(m.Data)
			if m.InArchive && err == image.ErrUnknown {
				return nil
			}
			if err != nil {
				return err
			}
			for _, s := range info.Symbols {
				if strings.HasPrefix(s.Name, ".omp_offloading.entry.") {
					return errors.New("it comes from a clang older than 20, whose tables this OpenMP runtime cannot read; rebuild it with a newer one")
				}
				if !s.Defined || !strings.HasPrefix(s.Name, input.OffloadEntry) {
					continue
				}
				if strings.ContainsFunc(s.Name, func(r rune) bool { return r < 0x80 && !strings.ContainsRune(symbolCharacters, r) }) {
					return fmt.Errorf("its entry %q holds characters that no compiler puts there", s.Name)
				}
				entries = append(entries, s.Name)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries), nil
}

// host returns the processor that an image for cpu is built for.
func (o opened) host() CPU {
	if f, err := elf64.Open(o.data); err == nil && f.Machine == elf.EM_AARCH64 {
		return AArch64
	}
	return X86_64
}
