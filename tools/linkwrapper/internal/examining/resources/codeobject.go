package resources

import (
	"debug/elf"
	"errors"
	"fmt"
	"strings"

	"rules_offload/tools/linkwrapper/internal/formats/elf64"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// The metadata and the kernel descriptor are described in https://llvm.org/docs/AMDGPUUsage.html.
const (
	metadataNote     = 32
	descriptorSuffix = ".kd"
	descriptorSize   = 64
	resourcesAt      = 48 // COMPUTE_PGM_RSRC1
	registerBlocks   = 0x3f
	pairedUnitsBit   = 1 << 29
)

// metadata is one kernel's part of the note.
type metadata map[string]any

func (m metadata) figure(key string) Figure {
	if value, ok := m[key].(int64); ok {
		return Of(value)
	}
	return Unknown(notRecorded)
}

type codeObject struct {
	*reader
	info     *image.Info
	symbols  map[string]elf64.Symbol
	constant int64
}

func readCodeObject(f *elf64.File, info *image.Info) (map[string]Kernel, error) {
	c := codeObject{reader: newReader(f), info: info, symbols: map[string]elf64.Symbol{}}
	if err := f.Symbols(func(s elf64.Symbol) { c.symbols[s.Name] = s }); err != nil {
		return nil, err
	}
	var all []metadata
	for _, s := range f.Sections {
		if s.Name == ".rodata" {
			c.constant += size(s.Size)
		} else if s.Type == elf.SHT_NOTE {
			notes, err := c.part(s, 0, s.Size)
			if err == nil {
				all, err = appendMetadata(all, notes)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	c.constant = max(0, c.constant-descriptorSize*int64(len(all)))
	kernels := map[string]Kernel{}
	for _, m := range all {
		descriptor, _ := m[".symbol"].(string)
		name := strings.TrimSuffix(descriptor, descriptorSuffix)
		k, err := c.kernel(m, name)
		if err != nil {
			return nil, fmt.Errorf("the kernel %.100q: %w", name, err)
		}
		kernels[name] = k
	}
	return kernels, nil
}

// appendMetadata reads each note, since a link of several code objects keeps the note of each.
func appendMetadata(all []metadata, notes []byte) ([]metadata, error) {
	const headerSize = 12
	padded := func(n uint32) uint64 { return (uint64(n) + 3) &^ 3 }
	for len(notes) >= headerSize {
		start, length := headerSize+padded(le.Uint32(notes)), le.Uint32(notes[4:])
		if start+uint64(length) > uint64(len(notes)) {
			return nil, errors.New("truncated or corrupt: a note runs past the end of its section")
		}
		if le.Uint32(notes[8:]) == metadataNote {
			value, err := unpack(notes[start:][:length])
			if err != nil {
				return nil, err
			}
			top, _ := value.(map[string]any)
			kernels, _ := top["amdhsa.kernels"].([]any)
			for _, kernel := range kernels {
				m, _ := kernel.(map[string]any)
				all = append(all, m)
			}
		}
		notes = notes[min(start+padded(length), uint64(len(notes))):]
	}
	return all, nil
}

func (c *codeObject) kernel(m metadata, name string) (Kernel, error) {
	function, defined := c.symbols[name]
	descriptor, err := c.contents(c.symbols[name+descriptorSuffix])
	if err != nil {
		return Kernel{}, err
	}
	if !defined || len(descriptor) != descriptorSize {
		return Kernel{}, errors.New("corrupt: the metadata lists it, but it has no code or no descriptor")
	}
	k := Kernel{
		Usage: Usage{
			Registers: m.figure(".vgpr_count"), Stack: m.figure(".private_segment_fixed_size"), Shared: m.figure(".group_segment_fixed_size"),
			Constant: m.figure(".kernarg_segment_size"), Code: Of(size(function.Size)),
		},
		MaxThreads: m.figure(".max_flat_workgroup_size").Value, ExactThreads: m[".reqd_workgroup_size"] != nil,
		ScalarRegisters: m.figure(".sgpr_count").Value, WaveSize: m.figure(".wavefront_size").Value,
		PairedUnits: le.Uint32(descriptor[resourcesAt:])&pairedUnitsBit != 0,
	}
	// The processors with one file for both kinds of vector register count in larger blocks, as do waves of 32.
	block := int64(4)
	if processor := c.info.Arch.Processor; k.WaveSize == 32 || processor == "gfx90a" || isCDNA3(processor) {
		block = 8
	}
	k.AllocatedRegisters = max(k.Registers.Value, block*int64(le.Uint32(descriptor[resourcesAt:])&registerBlocks+1))
	if !c.info.Linked {
		k.Constant = Unknown(notLinked)
	} else if k.Constant.Known {
		k.Constant.Value += c.constant
	}
	if m.figure(".uses_dynamic_stack") == Of(1) {
		k.Stack = Unknown("it recurses, calls through a pointer or allocates on its stack, so the stack has no fixed size")
	}
	k.Spills, err = c.spills(m, function, k.Stack)
	return k, err
}

func isCDNA3(processor string) bool {
	return strings.HasPrefix(processor, "gfx94") || strings.HasPrefix(processor, "gfx95") || processor == "gfx9-4-generic"
}

// spills takes the metadata's counts, which leave out what a called function spills to the kernel's stack.
func (c *codeObject) spills(m metadata, function elf64.Symbol, stack Figure) (Figure, error) {
	vector, scalar := m.figure(".vgpr_spill_count"), m.figure(".sgpr_spill_count")
	if !vector.Known || !scalar.Known {
		return Unknown(notRecorded), nil
	}
	own := Of(vector.Value + scalar.Value)
	if stack == Of(0) {
		return own, nil
	}
	code, err := c.contents(function)
	if err == nil && hasCall(code, c.info.Arch.Processor) {
		return Unknown(fmt.Sprintf("it has a stack and calls functions, whose spills are not recorded; its own are %d", own.Value)), nil
	}
	return own, err
}

// hasCall looks for s_swappc_b64 s[30:31]. A constant that looks the same only makes a figure unknown.
func hasCall(code []byte, processor string) bool {
	const call, operandBits = 0xbe9e00, 8
	opcode := uint32(0x49) // from gfx11 on
	switch {
	case strings.HasPrefix(processor, "gfx8"), strings.HasPrefix(processor, "gfx9"):
		opcode = 0x1e
	case strings.HasPrefix(processor, "gfx7"), strings.HasPrefix(processor, "gfx10"):
		opcode = 0x21
	}
	for ; len(code) >= 4; code = code[4:] {
		if le.Uint32(code)>>operandBits == call|opcode {
			return true
		}
	}
	return false
}
