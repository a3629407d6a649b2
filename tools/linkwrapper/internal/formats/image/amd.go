package image

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/target"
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
	targetKey   = "\xadamdhsa.target"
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
	if info.Target, known = target.FromEFlags(f.Flags, info.Version); !known {
		var err error
		if info.Target, err = targetInNote(f); err != nil {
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

// targetInNote names a processor that is newer than our table, from the MessagePack string in the metadata note.
func targetInNote(f *elf64.File) (target.Target, error) {
	for _, section := range f.Sections {
		if section.Type != elf.SHT_NOTE {
			continue
		}
		data, err := f.Data(section)
		if err != nil {
			return target.Target{}, err
		}
		// The key follows the list of kernels, so it is near the end.
		note, err := blob.Head(blob.Tail(data, max(0, data.Size()-4096)), 4096)
		if err != nil {
			return target.Target{}, err
		}
		if _, value, _ := bytes.Cut(note, []byte(targetKey)); len(value) > 2 {
			size, text := int(value[0]&^shortString), value[1:]
			if value[0] == byteString {
				size, text = int(value[1]), value[2:]
			}
			return target.Parse(strings.TrimPrefix(string(text[:min(size, len(text))]), AMDTriple+"--"))
		}
	}
	return target.Target{}, fmt.Errorf("an AMD code object for no known processor (e_flags %#x)", f.Flags)
}

func readBitcode(r *io.SectionReader) (*Info, error) {
	module, err := bitcode.Read(r)
	if err != nil {
		return nil, err
	}
	info := &Info{Format: Bitcode}
	if info.Target, err = bitcodeTarget(module); err != nil {
		return nil, err
	}
	if info.Target.Kind == target.CPU {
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

// bitcodeTarget gives the narrowest target that a module's functions ask for.
func bitcodeTarget(module *bitcode.Module) (target.Target, error) {
	var t target.Target
	switch architecture, _, _ := strings.Cut(module.Triple, "-"); architecture {
	case "amdgcn":
		t.Kind = target.AMDGPU
	case "nvptx64":
		t.Kind = target.Cubin
	case "spirv64", "spir64":
		return target.Target{Kind: target.SPIRV}, nil
	case "x86_64", "aarch64":
		return target.Target{Kind: target.CPU}, nil
	default:
		return t, fmt.Errorf("LLVM bitcode for %.100q, which is not x86-64, AArch64, or a GPU of NVIDIA or AMD; rebuild it, or leave it out", module.Triple)
	}
	for _, p := range module.Processors {
		name := p.CPU
		for feature := range strings.SplitSeq(p.Features, ",") {
			if len(feature) > 1 && (feature[1:] == "xnack" || feature[1:] == "sramecc") {
				name += ":" + feature[1:] + feature[:1]
			}
		}
		function, err := target.Parse(name)
		switch {
		case err != nil:
			return t, err
		case function.Kind != t.Kind:
			return t, fmt.Errorf("bitcode for %s holds a function for %s", module.Triple, function)
		case t == target.Target{Kind: t.Kind}, function.Accepts(t):
			t = function
		case !t.Accepts(function):
			return t, fmt.Errorf("bitcode that mixes functions for %s and %s", t, function)
		}
	}
	return t, nil
}
