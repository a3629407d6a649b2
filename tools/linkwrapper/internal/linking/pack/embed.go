package pack

import (
	"crypto/md5"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/formats/container"
	"rules_offload/tools/linkwrapper/internal/formats/elf64"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// CPU is the host's architecture, as triples spell it.
type CPU string

// The host architectures.
const (
	X86_64  CPU = "x86_64"
	AArch64 CPU = "aarch64"
)

func (c CPU) header() elf64.Header {
	if c == AArch64 {
		return elf64.Header{Machine: elf.EM_AARCH64}
	}
	return elf64.Header{Machine: elf.EM_X86_64}
}

// Embed describes the packing of one source's images.
type Embed struct {
	Contents
	Output    string // a host object, or empty
	RawOutput string // the container alone, or empty
	Symbol    string // what the object calls the container
	CUID      string // clang's -cuid, from which HIP's symbol follows
	RDC       bool
	OnlyPTX   bool // whether to leave out the relocatable images that a device link replaces
}

// Run writes the outputs.
func (e Embed) Run(j *job.Job) error {
	switch amd := e.vendor() == gpu.AMD; {
	case len(e.Images) == 0:
		return args.Usagef("--image is required")
	case e.Output == "" && e.RawOutput == "":
		return args.Usagef("-o or --raw-out is required")
	case e.Output != "" && (e.Symbol == "") == (e.CUID == ""):
		return args.Usagef("-o needs either --symbol or --cuid")
	case e.CUID != "" && !amd:
		return args.Usagef("--cuid is for AMD images; give --symbol")
	case e.RDC && amd:
		return args.Usagef("--rdc is for NVIDIA images: HIP's relocatable code is embedded only once it is linked")
	case e.OnlyPTX && !e.RDC:
		return args.Usagef("--only-ptx needs --rdc, since no device link replaces other images")
	case e.OnlyPTX:
		e.Images = slices.DeleteFunc(slices.Clone(e.Images), func(i Image) bool { return i.Arch.Kind != gpu.PTX })
	}
	data, err := e.pack(j, e.RDC)
	if err != nil {
		return err
	}
	if e.RawOutput != "" {
		if err := j.OutputData(e.RawOutput, data); err != nil {
			return err
		}
	}
	if e.Output == "" {
		return nil
	}
	if err := checkSize(j, data.Size()); err != nil {
		return err
	}
	if e.CUID != "" {
		hash := md5.Sum([]byte(e.CUID))
		e.Symbol = fmt.Sprintf("%s_%x", input.HIPFatbin, binary.LittleEndian.Uint64(hash[:]))
	}
	block := containerBlock(e.vendor(), data, e.Symbol)
	if e.RDC {
		block.Name = input.RelocatableFatbinSection
	}
	object := elf64.Object{Header: e.CPU.header(), Blocks: []elf64.Block{block}}
	return j.OutputData(e.Output, object.Encode())
}

// containerBlock is the section in which the vendor's tools look for finished images.
func containerBlock(vendor gpu.Vendor, data *io.SectionReader, symbols ...string) elf64.Block {
	block := elf64.Block{Name: input.FatbinSection, Flags: elf.SHF_ALLOC, Align: 8, Data: data, Symbols: symbols}
	if vendor == gpu.AMD {
		block.Name, block.Align = input.HIPSection, container.BundleAlign
	}
	return block
}
