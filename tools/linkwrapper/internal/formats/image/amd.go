package image

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/bitcode"
	"rules_offload/tools/linkwrapper/internal/formats/elf64"
)

// The triples of device code.
const (
	AMDTriple    = "amdgcn-amd-amdhsa"
	NVIDIATriple = "nvptx64-nvidia-cuda"
)

const (
	hsaOSABI         = 64
	ldsSection       = 0xff00 // SHN_AMDGPU_LDS
	ldsAddressSpace  = 3
	amdKernelCall    = 91
	ptxKernelCall    = 71
	descriptorSuffix = ".kd" // each kernel has a descriptor of its own name and this suffix
)

// Parts of the metadata note, which is in MessagePack.
const (
	targetIDKey = "\xadamdhsa.target"
	shortString = 0xa0
	byteString  = 0xd9
)

// amdCompilerData starts the names of visible data that no host registers.
var amdCompilerData = []string{"__hip_cuid_", "__oclc_", "__omp_rtl_", "llvm.", "_ZTV", "_ZTT", "_ZTC"}

func readCodeObject(f *elf64.File) (*Info, error) {
	info := &Info{Format: CodeObject, Linked: f.Type != elf.ET_REL, Version: int(f.ABIVersion) + 2}
	if f.OSABI != hsaOSABI || info.Version < 3 {
		return nil, fmt.Errorf("an AMDGPU file of OS ABI %d, version %d; only HSA code objects of version 3 or later are read", f.OSABI, f.ABIVersion)
	}
	var known bool
	if info.Arch, known = gpu.FromEFlags(f.Flags, info.Version); !known {
		var err error
		if info.Arch, err = archInNote(f); err != nil {
			return nil, err
		}
	}
	kernels := map[string]bool{}
	err := f.Symbols(func(s elf64.Symbol) {
		if name, ok := strings.CutSuffix(s.Name, descriptorSuffix); ok && s.Type == elf.STT_OBJECT {
			kernels[name] = true
		}
	})
	if err != nil {
		return nil, err
	}
	return info, info.addELFSymbols(f, func(s elf64.Symbol) (Role, bool) {
		switch name, descriptor := strings.CutSuffix(s.Name, descriptorSuffix); {
		case kernels[name]:
			return Kernel, !descriptor
		case s.Type != elf.STT_OBJECT, s.Section == ldsSection, s.Bind == elf.STB_LOCAL,
			elf.ST_VISIBILITY(s.Other) == elf.STV_HIDDEN, hasPrefix(s.Name, amdCompilerData):
			return Plain, true
		}
		return Variable, true
	})
}

// archInNote names a processor that is newer than our table, from the MessagePack string in the metadata note.
func archInNote(f *elf64.File) (gpu.Arch, error) {
	for _, section := range f.Sections {
		if section.Type != elf.SHT_NOTE {
			continue
		}
		data, err := f.Data(section)
		if err != nil {
			return gpu.Arch{}, err
		}
		// The key follows the list of kernels, so it is near the end.
		note, err := blob.Head(blob.Tail(data, max(0, data.Size()-4096)), 4096)
		if err != nil {
			return gpu.Arch{}, err
		}
		if _, value, _ := bytes.Cut(note, []byte(targetIDKey)); len(value) > 2 {
			size, text := int(value[0]&^shortString), value[1:]
			if value[0] == byteString {
				size, text = int(value[1]), value[2:]
			}
			return gpu.Parse(strings.TrimPrefix(string(text[:min(size, len(text))]), AMDTriple+"--"))
		}
	}
	return gpu.Arch{}, fmt.Errorf("an AMD code object for no known processor (e_flags %#x)", f.Flags)
}

func readBitcode(r *io.SectionReader) (*Info, error) {
	module, err := bitcode.Read(r)
	if err != nil {
		return nil, err
	}
	info := &Info{Format: Bitcode}
	if info.Arch, err = bitcodeArch(module); err != nil {
		return nil, err
	}
	if info.Arch.Kind == gpu.CPU {
		info.Format = HostObject
	}
	for _, g := range module.Globals {
		if strings.HasPrefix(g.Name, "llvm.embedded.object") || strings.HasPrefix(g.Name, "__fatbinwrap") {
			info.EmbedsDeviceCode = true
		}
		s := Symbol{Defined: g.Defined, Weak: g.Linkage == bitcode.Weak, Local: g.Linkage == bitcode.Local}
		switch shared := g.Variable && g.AddressSpace == ldsAddressSpace; {
		case strings.HasPrefix(g.Name, "llvm."), shared && !g.Defined:
			continue
		case g.CallingConvention == amdKernelCall || g.CallingConvention == ptxKernelCall:
			s.Role = Kernel
		case s.Local:
			continue
		case g.Variable && !shared && (g.SetByHost || !g.Hidden) && !hasPrefix(g.Name, amdCompilerData):
			s.Role = Variable
		}
		s.Name = strings.Clone(g.Name)
		info.Symbols = append(info.Symbols, s)
	}
	return info, nil
}

// bitcodeArch gives the narrowest architecture that a module's functions ask for.
func bitcodeArch(module *bitcode.Module) (gpu.Arch, error) {
	var arch gpu.Arch
	switch architecture, _, _ := strings.Cut(module.Triple, "-"); architecture {
	case "amdgcn":
		arch.Kind = gpu.AMDGPU
	case "nvptx64":
		arch.Kind = gpu.Cubin
	case "spirv64", "spir64":
		return gpu.Arch{Kind: gpu.SPIRV}, nil
	case "x86_64", "aarch64":
		return gpu.Arch{Kind: gpu.CPU}, nil
	default:
		return arch, fmt.Errorf("LLVM bitcode for %.100q, which is not x86-64, AArch64, or a GPU of NVIDIA or AMD; rebuild it, or leave it out", module.Triple)
	}
	for _, p := range module.Processors {
		name := p.CPU
		for feature := range strings.SplitSeq(p.Features, ",") {
			if len(feature) > 1 && (feature[1:] == "xnack" || feature[1:] == "sramecc") {
				name += ":" + feature[1:] + feature[:1]
			}
		}
		function, err := gpu.Parse(name)
		switch {
		case err != nil:
			return arch, err
		case function.Kind != arch.Kind:
			return arch, fmt.Errorf("bitcode for %s holds a function for %s", module.Triple, function)
		case arch == gpu.Arch{Kind: arch.Kind}, function.Accepts(arch):
			arch = function
		case !arch.Accepts(function):
			return arch, fmt.Errorf("bitcode that mixes functions for %s and %s", arch, function)
		}
	}
	return arch, nil
}
