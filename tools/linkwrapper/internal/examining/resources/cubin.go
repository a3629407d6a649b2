package resources

import (
	"debug/elf"
	"errors"
	"fmt"

	"rules_offload/tools/linkwrapper/internal/formats/elf64"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

const (
	functionType = elf.STT_FUNC
	entryMark    = 0x10 // in st_other
	// marksSpills is the first toolkit whose ptxas is known to mark the instructions that spill.
	marksSpills = 126
	// firstToCountReserved is the first GPU whose sections of shared memory start with the driver's part.
	firstToCountReserved = 90
	noBound              = "it recurses or allocates on its stack, so the stack has no fixed size"
)

func readCubin(f *elf64.File, info *image.Info) (map[string]Kernel, error) {
	c, err := parseCubin(f)
	if err != nil {
		return nil, err
	}
	kernels := map[string]Kernel{}
	for _, one := range c.symbols {
		if one == nil || one.Other&entryMark == 0 || one.Section == elf.SHN_UNDEF {
			continue
		}
		if kernels[one.Name], err = c.kernel(one, info); err != nil {
			return nil, err
		}
	}
	return kernels, nil
}

func (c *cubin) kernel(f *function, info *image.Info) (k Kernel, err error) {
	k = Kernel{Usage: unknownUsage(notLinked), MaxThreads: f.threads, ExactThreads: f.exactThreads, Barriers: f.barriers}
	k.Code = Of(size(f.Size))
	switch {
	case info.Linked:
		k.Shared, k.Constant = Of(f.shared), Of(f.constant+c.constant)
		k.SharedHasReserved = info.Arch.SM.Number >= firstToCountReserved && f.shared > 0
		k.Stack, err = c.stack(f, info.Arch.SM.Number)
	case len(f.calls) == 0:
		k.Stack = recorded(f.frame)
	default:
		return k, nil
	}
	if err != nil {
		return k, err
	}
	k.Registers = recorded(f.registers)
	k.Spills, err = c.spills(f, k.Stack)
	return k, err
}

func recorded(f Figure) Figure {
	if !f.Known {
		return Unknown(notRecorded)
	}
	return f
}

func (c *cubin) stack(f *function, sm int) (Figure, error) {
	const firstWithLongInstructions = 70
	if f.unboundedStack {
		return Unknown(noBound), nil
	}
	if !f.stack.Known || f.firstHelper == 0 || sm < firstWithLongInstructions {
		return recorded(f.stack), nil
	}
	// Without RDC, a recent ptxas leaves a recursive function's frame out of the stack size, and records nothing.
	code, err := c.contents(f.Symbol)
	if err != nil {
		return Figure{}, err
	}
	split := min(f.firstHelper, uint64(len(code)))
	if largestFrame(code[:split])+largestFrame(code[split:]) > f.stack.Value {
		return Unknown(noBound), nil
	}
	return f.stack, nil
}

// largestFrame finds the most that one instruction takes off R1, the stack pointer.
func largestFrame(code []byte) (bytes int64) {
	const instructionSize, opcodeMask, iadd3, iadd, viadd, stackPointer = 16, 0xfff, 0x810, 0x835, 0x836, 1
	for ; len(code) >= instructionSize; code = code[instructionSize:] {
		switch le.Uint16(code) & opcodeMask {
		case iadd3, iadd, viadd:
			if code[2] == stackPointer && code[3] == stackPointer {
				bytes = max(bytes, -int64(int32(le.Uint32(code[4:]))))
			}
		}
	}
	return bytes
}

// spills counts the marked instructions of a kernel, and of all that it may call.
func (c *cubin) spills(kernel *function, stack Figure) (Figure, error) {
	var count int64
	why := ""
	seen := map[*function]bool{kernel: true}
	for queue := []*function{kernel}; len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		count += f.spills
		switch {
		case f.Section == elf.SHN_UNDEF: // the driver's own, such as vprintf
		case f.otherAnnotations:
			why = "the image marks its instructions in a way that is not known"
		case f.toolkit < marksSpills && stack != Of(0) && (f == kernel || f.frame != Of(0)):
			why = fmt.Sprintf("it has a stack, and ptxas does not mark spills before CUDA %d.%d", marksSpills/10, marksSpills%10)
		}
		if c.steps -= len(f.calls); c.steps < 0 {
			return Figure{}, errors.New("its kernels make too many calls to follow")
		}
		for _, callee := range f.calls {
			if !seen[callee] {
				seen[callee], queue = true, append(queue, callee)
			}
		}
	}
	if why != "" {
		return Unknown(why), nil
	}
	return Of(count), nil
}
