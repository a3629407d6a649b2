// Package resources reads from machine code what each kernel takes of a GPU.
package resources

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/formats/elf64"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

var le = binary.LittleEndian

// Figure is a number that an image may not hold. The zero value is unknown, so nothing becomes 0 by being left out.
type Figure struct {
	Value int64
	Known bool
	Why   string // the reason why it is not known
}

// Of returns a known figure.
func Of(value int64) Figure { return Figure{Value: value, Known: true} }

// Unknown returns a figure that is not known, for a reason.
func Unknown(why string) Figure { return Figure{Why: why} }

func (f Figure) String() string {
	if !f.Known {
		return "?"
	}
	return strconv.FormatInt(f.Value, 10)
}

// MarshalJSON writes a number, or null.
func (f Figure) MarshalJSON() ([]byte, error) {
	if !f.Known {
		return []byte("null"), nil
	}
	return strconv.AppendInt(nil, f.Value, 10), nil
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (f *Figure) UnmarshalJSON(data []byte) error {
	f.Known = string(data) != "null"
	return json.Unmarshal(data, &f.Value)
}

// Usage is the figures that both vendors have. docs/kernel_report.md defines each.
type Usage struct {
	Registers Figure `json:"registers"`
	Spills    Figure `json:"spills"`
	Stack     Figure `json:"stack"`
	Shared    Figure `json:"shared"`
	Constant  Figure `json:"constant"`
	Code      Figure `json:"code"`
}

func unknownUsage(why string) Usage {
	f := Unknown(why)
	return Usage{f, f, f, f, f, f}
}

// Kernel is a kernel's usage, and what else decides how many of its threads run at once.
type Kernel struct {
	Symbol string
	Usage
	MaxThreads   int64 // the largest block that it can be launched with, or 0 if only the GPU limits that
	ExactThreads bool  // whether smaller blocks are refused too

	Barriers          int64 // NVIDIA's
	SharedHasReserved bool  // whether Shared counts the part of each block's memory that NVIDIA's driver keeps

	ScalarRegisters    int64 // the rest are AMD's
	AllocatedRegisters int64 // Registers, or more if the kernel asks to be run with few waves
	WaveSize           int64
	PairedUnits        bool // whether a block may spread over the two compute units of a workgroup processor
}

const (
	notRecorded = "the image does not record it"
	notLinked   = "the code is relocatable, and the device link decides it"
)

// Read returns the kernels of an image, in the order of its symbols. The data is read only if it is machine code.
func Read(data *io.SectionReader, info *image.Info) ([]Kernel, error) {
	var read func(*elf64.File, *image.Info) (map[string]Kernel, error)
	why := notRecorded
	switch info.Format {
	case image.Cubin:
		read = readCubin
	case image.CodeObject:
		read = readCodeObject
	case image.PTX:
		why = "the image is PTX, which the driver compiles when the program runs"
	default:
		why = fmt.Sprintf("the image is %s, and not yet machine code", info.Format)
	}
	var found map[string]Kernel
	if read != nil {
		f, err := elf64.Open(data)
		if err != nil {
			return nil, err
		}
		if found, err = read(f, info); err != nil {
			return nil, err
		}
	}
	var kernels []Kernel
	for _, s := range info.Symbols {
		if s.Defined && s.Role == image.Kernel {
			k, ok := found[s.Name]
			if !ok {
				k.Usage = unknownUsage(why)
			}
			k.Symbol = s.Name
			kernels = append(kernels, k)
		}
	}
	return kernels, nil
}

// reader reads parts of a file's sections. Honest parts overlap little, so a budget on their total size keeps the time linear.
type reader struct {
	*elf64.File
	budget int64
}

func newReader(f *elf64.File) *reader { return &reader{f, 4 * f.Length()} }

func (r *reader) part(s elf64.Section, offset, size uint64) ([]byte, error) {
	data, err := r.Data(s)
	if err != nil {
		return nil, err
	}
	part, err := blob.Read(data, offset, size, fmt.Sprintf("a part of section %.100q", s.Name))
	if r.budget -= int64(len(part)); r.budget < 0 {
		return nil, fmt.Errorf("corrupt: the parts of section %.100q overlap others too much", s.Name)
	}
	return part, err
}

// contents returns the bytes of a function or a variable.
func (r *reader) contents(s elf64.Symbol) ([]byte, error) {
	if int(s.Section) >= len(r.Sections) {
		return nil, fmt.Errorf("corrupt: the symbol %.100q is in section %d of %d", s.Name, s.Section, len(r.Sections))
	}
	section := r.Sections[s.Section]
	return r.part(section, s.Value-section.Address, s.Size)
}

// size makes a size from a file safe to add to others.
func size(bytes uint64) int64 { return int64(min(bytes, 1<<40)) }
