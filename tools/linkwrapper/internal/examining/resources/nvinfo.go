package resources

import (
	"errors"
	"fmt"
	"strings"

	"rules_offload/tools/linkwrapper/internal/formats/elf64"
)

// NVIDIA does not publish the sections .nv.info and .nv.callgraph. These are the attributes that `cuobjdump -elf` names.
const (
	attrMaxThreads      = 0x05
	attrRequiredThreads = 0x10
	attrFrameSize       = 0x11
	attrMinStackSize    = 0x12
	attrCallStackSize   = 0x1e
	attrRegisterCount   = 0x2f
	attrToolkitVersion  = 0x37
	attrBarrierCount    = 0x4c
	attrAnnotations     = 0x55

	sizedFormat     = 4
	spillAnnotation = 1
	undetermined    = 0xffffffff
)

// function is what a cubin says of a kernel, or of a device function that has a section of its own.
type function struct {
	elf64.Symbol
	registers, frame, stack Figure
	unboundedStack          bool
	toolkit                 uint32 // 129 for CUDA 12.9
	spills                  int64
	otherAnnotations        bool // of a kind whose length is not known, so that spills may follow
	threads                 int64
	exactThreads            bool
	barriers                int64
	shared, constant        int64
	calls                   []*function
	// firstHelper is the offset of the first function that ptxas put in a kernel's own section, or 0.
	firstHelper uint64
}

// cubin is the functions of a cubin.
type cubin struct {
	*reader
	symbols  []*function          // by index, and nil for other symbols
	sections map[uint32]*function // by the index of the section that holds the code
	constant int64                // the banks that all kernels share
	steps    int                  // how many more calls may be followed
}

func parseCubin(f *elf64.File) (*cubin, error) {
	c := &cubin{reader: newReader(f), sections: map[uint32]*function{}, steps: 1 << 26}
	var helpers []elf64.Symbol
	err := f.Symbols(func(s elf64.Symbol) {
		c.symbols = append(c.symbols, nil)
		switch {
		case s.Type != functionType:
		case s.Section != 0 && s.Value != 0:
			helpers = append(helpers, s)
		default:
			one := &function{Symbol: s}
			if c.symbols[len(c.symbols)-1] = one; s.Section != 0 {
				c.sections[uint32(s.Section)] = one
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for _, s := range helpers {
		if owner := c.sections[uint32(s.Section)]; owner != nil && (owner.firstHelper == 0 || s.Value < owner.firstHelper) {
			owner.firstHelper = s.Value
		}
	}
	for index, s := range f.Sections {
		if err := c.addSection(uint32(index), s); err != nil {
			return nil, fmt.Errorf("section %.100q: %w", s.Name, err)
		}
	}
	return c, nil
}

func (c *cubin) addSection(index uint32, s elf64.Section) error {
	const barriersAt, barriersMask = 20, 0x7f // in the flags of a section of code, up to ELF ABI version 7
	owner := c.sections[s.Info]
	var parse func([]byte, *function) error
	switch {
	case c.sections[index] != nil:
		c.sections[index].barriers = max(c.sections[index].barriers, int64(s.Flags>>barriersAt&barriersMask))
	case strings.HasPrefix(s.Name, ".nv.shared.") && owner != nil:
		owner.shared += size(s.Size)
	case strings.HasPrefix(s.Name, ".nv.constant") && owner != nil:
		owner.constant += size(s.Size)
	case strings.HasPrefix(s.Name, ".nv.constant") && s.Info == 0:
		c.constant += size(s.Size)
	case s.Name == ".nv.info", strings.HasPrefix(s.Name, ".nv.info.") && owner != nil:
		parse = c.addRecords
	case s.Name == ".nv.callgraph":
		parse = c.addCalls
	}
	if parse == nil {
		return nil
	}
	data, err := c.part(s, 0, s.Size)
	if err != nil {
		return err
	}
	return parse(data, owner)
}

func (c *cubin) function(index uint32) *function {
	if int(index) >= len(c.symbols) {
		return nil
	}
	return c.symbols[index]
}

// addRecords reads records of a format, an attribute and 16 bits, which in the sized format count the bytes that follow.
// Those of the whole cubin, which has no owner, start with a function's index.
func (c *cubin) addRecords(data []byte, owner *function) error {
	for len(data) > 0 {
		if len(data) < 4 || data[0] == sizedFormat && int(le.Uint16(data[2:])) > len(data)-4 {
			return errors.New("truncated or corrupt: a record runs past its end")
		}
		format, attribute, short := data[0], data[1], le.Uint16(data[2:])
		var value []byte
		if data = data[4:]; format == sizedFormat {
			value, data = data[:short], data[short:]
		}
		if owner != nil {
			owner.addOwn(attribute, short, value)
		} else if len(value) == 8 && c.function(le.Uint32(value)) != nil {
			c.function(le.Uint32(value)).addListed(attribute, le.Uint32(value[4:]))
		}
	}
	return nil
}

func (f *function) addListed(attribute byte, value uint32) {
	switch attribute {
	case attrRegisterCount:
		f.registers = Of(int64(value))
	case attrFrameSize:
		f.frame = Of(int64(value))
	case attrMinStackSize:
		f.stack, f.unboundedStack = Of(int64(value)), f.unboundedStack || value == undetermined
	}
}

func (f *function) addOwn(attribute byte, short uint16, value []byte) {
	switch {
	case attribute == attrToolkitVersion && len(value) == 4:
		f.toolkit = le.Uint32(value)
	case attribute == attrCallStackSize && len(value) == 4:
		f.unboundedStack = f.unboundedStack || le.Uint32(value) == undetermined
	case attribute == attrBarrierCount:
		f.barriers = int64(short)
	case (attribute == attrMaxThreads || attribute == attrRequiredThreads) && len(value) == 12:
		f.threads, f.exactThreads = 1, attribute == attrRequiredThreads
		for ; len(value) > 0; value = value[4:] {
			f.threads *= int64(min(le.Uint32(value), 1<<16))
		}
	case attribute == attrAnnotations:
		for ; len(value) >= 8 && le.Uint32(value) == spillAnnotation; value = value[8:] {
			f.spills++
		}
		f.otherAnnotations = f.otherAnnotations || len(value) > 0
	}
}

// addCalls reads lists of pairs, each list after a pair of 0 and its negative number.
func (c *cubin) addCalls(data []byte, _ *function) error {
	const direct, addressTaken, indirect = -1, -2, -3
	// A call through a pointer goes to a stand-in for its prototype, which calls each function that it may be.
	prototypes := map[uint32]*function{}
	prototype := func(id uint32) *function {
		if prototypes[id] == nil {
			prototypes[id] = &function{}
		}
		return prototypes[id]
	}
	for list := int32(0); len(data) >= 8; data = data[8:] {
		first, second := c.function(le.Uint32(data)), le.Uint32(data[4:])
		switch {
		case le.Uint32(data) == 0:
			list = int32(second)
		case first == nil:
		case list == direct && c.function(second) != nil:
			first.calls = append(first.calls, c.function(second))
		case list == addressTaken:
			prototype(second).calls = append(prototype(second).calls, first)
		case list == indirect:
			first.calls = append(first.calls, prototype(second))
		}
	}
	return nil
}
