package prebuilt

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

const (
	// floor is the minor version of the oldest glibc that an adapted library loads with.
	floor = 34
	// glibc 2.38 gave strtol, sscanf and their like new symbols that also read "0b" numbers, as C23 asks.
	c23Prefix = "__isoc23_"
)

// firstVersions names glibc's first version on each processor, which has the older form of each function.
var firstVersions = map[elf.Machine]string{elf.EM_X86_64: "GLIBC_2.2.5", elf.EM_AARCH64: "GLIBC_2.17"}

// reissued lists the maths functions that got a new version only to drop System V's way of reporting errors.
var reissued = []string{"fmod", "fmodf", "sqrtf"}

var le = binary.LittleEndian

// ForOlderGlibc returns a shared library's content, changed to ask for the older forms of the functions that it takes
// from a glibc after 2.34. It fails if one has no older form. Only the dynamic tables change; no code does.
func ForOlderGlibc(library *io.SectionReader) (io.Reader, error) {
	f, err := elf.NewFile(library)
	if err != nil {
		return nil, err
	}
	if f.Class != elf.ELFCLASS64 || f.Data != elf.ELFDATA2LSB {
		return nil, errors.New("not a 64-bit little-endian shared library")
	}
	symbols, err := f.DynamicSymbols()
	if err != nil {
		return nil, err
	}
	tables := map[int64][]byte{}
	read := func(name string) []byte {
		s := f.Section(name)
		if s == nil || err != nil {
			return nil
		}
		tables[int64(s.Offset)], err = s.Data()
		return tables[int64(s.Offset)]
	}
	table, names, needs := read(".dynsym"), read(".dynstr"), read(".gnu.version_r")
	if err != nil {
		return nil, err
	}
	if len(table) != (len(symbols)+1)*elf.Sym64Size {
		return nil, errors.New("its table of dynamic symbols is damaged")
	}
	for i, s := range symbols {
		switch {
		case !isTooNew(s.Version) || slices.Contains(reissued, s.Name):
		case strings.HasPrefix(s.Name, c23Prefix):
			name := table[(i+1)*elf.Sym64Size:]
			le.PutUint32(name, le.Uint32(name)+uint32(len(c23Prefix)))
		default:
			return nil, fmt.Errorf("it needs %s from %s, which has no older form; pin another build", s.Name, s.Version)
		}
	}
	if err := needFirstVersion(needs, names, firstVersions[f.Machine]); err != nil {
		return nil, err
	}

	var parts []io.Reader
	var at int64
	for _, offset := range slices.Sorted(maps.Keys(tables)) {
		if offset < at {
			return nil, errors.New("its dynamic tables overlap")
		}
		parts = append(parts, io.NewSectionReader(library, at, offset-at), bytes.NewReader(tables[offset]))
		at = offset + int64(len(tables[offset]))
	}
	return io.MultiReader(append(parts, io.NewSectionReader(library, at, library.Size()-at))...), nil
}

func isTooNew(version string) bool {
	var minor int
	_, err := fmt.Sscanf(version, "GLIBC_2.%d", &minor)
	return err == nil && minor > floor
}

// needFirstVersion turns each need for a version that is too new into one for the first.
// The records of the section are Elf64_Verneed and Elf64_Vernaux, of one size. The second holds a name's hash at 0
// and its offset at 8, where the first holds a small offset into the section.
func needFirstVersion(needs, names []byte, first string) error {
	const recordSize, nameAt = 16, 8
	var oldest []byte
	var tooNew [][]byte
	for record := needs; len(record) >= recordSize; record = record[recordSize:] {
		name, _, _ := bytes.Cut(names[min(int(le.Uint32(record[nameAt:])), len(names)):], []byte{0})
		if version := string(name); version == first && first != "" {
			oldest = record
		} else if isTooNew(version) {
			tooNew = append(tooNew, record)
		} else if version == "GLIBC_ABI_DT_RELR" {
			return errors.New("its packed relocations need glibc 2.36; pin another build")
		}
	}
	for _, record := range tooNew {
		if oldest == nil {
			return errors.New("it is not built for the glibc of x86-64 or aarch64")
		}
		copy(record[:4], oldest)
		copy(record[nameAt:nameAt+4], oldest[nameAt:])
	}
	return nil
}
