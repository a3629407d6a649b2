package openmp

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

const (
	// glibc 2.38 gave strtol, sscanf and their like new symbols that also read "0b" numbers, as C23 asks.
	c23Prefix  = "__isoc23_"
	c23Version = "GLIBC_2.38"

	debianHostRuntime = "libomp.so.5"
	llvmHostRuntime   = "libomp.so"
)

var le = binary.LittleEndian

// AdaptRuntime returns a copy of Debian's libomptarget that loads with glibc 2.34, beside libomp under LLVM's own name.
//
// No build of libomptarget 21 is published for an older glibc, and all that this one needs of 2.38 is the C23
// forms of two functions. Only names in the dynamic tables change; no code does.
func AdaptRuntime(library []byte) ([]byte, error) {
	f, err := elf.NewFile(bytes.NewReader(library))
	if err != nil {
		return nil, err
	}
	symbols, err := f.DynamicSymbols()
	if err != nil {
		return nil, err
	}
	adapted := bytes.Clone(library)
	section := func(name string) []byte {
		if s := f.Section(name); s != nil && s.Offset <= uint64(len(adapted)) && s.FileSize <= uint64(len(adapted))-s.Offset {
			return adapted[s.Offset : s.Offset+s.FileSize]
		}
		return nil
	}
	table, names, needs := section(".dynsym"), section(".dynstr"), section(".gnu.version_r")
	if f.Class != elf.ELFCLASS64 || f.Data != elf.ELFDATA2LSB || len(table) != (len(symbols)+1)*elf.Sym64Size {
		return nil, errors.New("not a 64-bit little-endian shared library")
	}
	for i, s := range symbols {
		if s.Version != c23Version {
			continue
		}
		if !strings.HasPrefix(s.Name, c23Prefix) {
			return nil, fmt.Errorf("it needs %s from %s, which has no older form; pin another build", s.Name, c23Version)
		}
		name := table[(i+1)*elf.Sym64Size:]
		le.PutUint32(name, le.Uint32(name)+uint32(len(c23Prefix)))
	}
	if err := needOldest(needs, names); err != nil {
		return nil, err
	}
	if at := bytes.Index(names, []byte(debianHostRuntime+"\x00")); at >= 0 {
		names[at+len(llvmHostRuntime)] = 0
	}
	return adapted, nil
}

// needOldest turns the need for c23Version into one for glibc's first version, which has the older functions.
// The records of the section are Elf64_Verneed and Elf64_Vernaux, of one size. The second holds a name's hash at 0
// and its offset at 8, where the first holds a small offset into the section.
func needOldest(needs, names []byte) error {
	const recordSize, nameAt = 16, 8
	find := func(version string) []byte {
		for record := needs; len(record) >= recordSize; record = record[recordSize:] {
			if at := le.Uint32(record[nameAt:]); int(at) < len(names) && bytes.HasPrefix(names[at:], []byte(version+"\x00")) {
				return record
			}
		}
		return nil
	}
	newest, oldest := find(c23Version), find("GLIBC_2.2.5")
	if newest == nil {
		return nil
	}
	if oldest == nil {
		return errors.New("it is not built for x86-64 glibc")
	}
	copy(newest[:4], oldest)
	copy(newest[nameAt:nameAt+4], oldest[nameAt:])
	return nil
}
