package install

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/formats/ar"
	"rules_offload/tools/linkwrapper/internal/formats/container"
	"rules_offload/tools/linkwrapper/internal/formats/elf64"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
	"rules_offload/tools/linkwrapper/internal/linking/pack"
)

// excluded is SHF_EXCLUDE, which keeps a section out of the host link.
const excluded elf.SectionFlag = 0x80000000

// stockArchive makes the archive that `nvcc -dc` or `clang -fgpu-rdc` and `ar` would have: each object holds its own device code.
// nvlink refuses an object that lacks its fatbin, even one without RDC that it has no use for.
func (t *tree) stockArchive(a Archive) (*io.SectionReader, error) {
	var members []ar.Member
	var symbols [][]string
	for n, object := range a.Objects {
		data, err := t.stockObject(object, a.Archs)
		var defined []string
		if err == nil {
			defined, err = definedSymbols(data)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", object.Host, err)
		}
		// The number keeps sources of one file name apart.
		name := fmt.Sprintf("%d-%s", n, strings.ReplaceAll(path.Base(object.Host), "\n", "_"))
		members, symbols = append(members, ar.Member{Name: name, Data: data}), append(symbols, defined)
	}
	name := fmt.Sprint("archive-", len(t.files))
	staged, err := t.job.StageFrom(name, func(w io.Writer) error { return ar.WriteIndexed(w, members, symbols) })
	if err != nil {
		return nil, err
	}
	return t.job.Store.Open(staged)
}

func (t *tree) stockObject(o Object, archs []string) (*io.SectionReader, error) {
	host, err := t.job.Store.Open(o.Host)
	if err != nil || o.Fatbin == "" && len(o.Bitcode) == 0 {
		return host, err
	}
	var blocks []elf64.Block
	if o.Fatbin != "" {
		blocks, err = t.fatbinBlocks(o.Fatbin)
	} else {
		blocks, err = t.bundleBlocks(host, o.Bitcode, archs)
	}
	if err != nil {
		return nil, err
	}
	// The vendor's device link does not define the rules' mark. Without that link the vendor's own symbols are still undefined.
	mark := elf64.Block{Name: ".rodata", Flags: elf.SHF_ALLOC, Align: 1, Data: blob.Of([]byte{0}), Symbols: []string{pack.DeviceLinkMark}, Weak: true}
	return elf64.Extend(host, append(blocks, mark))
}

func (t *tree) fatbinBlocks(from string) ([]elf64.Block, error) {
	data, err := t.job.Store.Open(from)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	symbols, err := definedSymbols(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	f, _ := elf64.Open(data) // it has just been read
	i := slices.IndexFunc(f.Sections, func(s elf64.Section) bool {
		return s.Name == input.RelocatableFatbinSection || s.Name == input.FatbinSection
	})
	if i < 0 {
		return nil, fmt.Errorf("%s has no fatbin", from)
	}
	fatbin, err := f.Data(f.Sections[i])
	return []elf64.Block{{Name: f.Sections[i].Name, Flags: elf.SHF_ALLOC, Align: 8, Data: fatbin, Symbols: symbols}}, err
}

// bundleBlocks returns an offload bundle in the form of sections, in which one byte stands for the host's object.
func (t *tree) bundleBlocks(host *io.SectionReader, bitcode, archs []string) ([]elf64.Block, error) {
	if len(bitcode) != len(archs) {
		return nil, errors.New("it needs one bitcode file for each architecture")
	}
	f, err := elf64.Open(host)
	if err != nil {
		return nil, err
	}
	cpu := pack.X86_64
	if f.Machine == elf.EM_AARCH64 {
		cpu = pack.AArch64
	}
	section := func(id string, data *io.SectionReader) elf64.Block {
		return elf64.Block{Name: container.BundleMagic + id, Flags: excluded, Align: 1, Data: data}
	}
	var blocks []elf64.Block
	for i, from := range bitcode {
		data, err := t.job.Store.Open(from)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", from, err)
		}
		blocks = append(blocks, section("hip-"+image.AMDTriple+"--"+archs[i], data))
	}
	return append(blocks, section("host-"+string(cpu)+"-unknown-linux-gnu-", blob.Of([]byte{0}))), nil
}

func definedSymbols(object *io.SectionReader) (names []string, err error) {
	f, err := elf64.Open(object)
	if err != nil {
		return nil, err
	}
	err = f.Symbols(func(s elf64.Symbol) {
		if s.Bind != elf.STB_LOCAL && s.Section != elf.SHN_UNDEF {
			names = append(names, s.Name)
		}
	})
	return names, err
}
