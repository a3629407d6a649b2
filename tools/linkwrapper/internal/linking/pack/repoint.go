package pack

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// placeholderSection is the name that a placeholder's section takes. The rules' clang_cuda_guard.h puts it in the object.
const placeholderSection = ".rodata.offload_placeholder"

// Repoint makes a CUDA host object of clang's register the fatbin that an undefined symbol names, and not the
// placeholder that it was compiled around.
//
// It overwrites one relocation and one section's name, so that no offset or index in the object changes. Replacing
// the placeholder's bytes would not do: a sanitizer has recorded their size, and poisons what lies after them.
func Repoint(j *job.Job, path, symbol, output string) error {
	file, err := j.Store.Open(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var data bytes.Buffer
	if err := blob.Copy(&data, file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := repoint(data.Bytes(), symbol); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return j.OutputData(output, blob.Of(data.Bytes()))
}

func repoint(data []byte, symbol string) error {
	const sectionTableAt, sectionSize, relocationSize, fatbinField = 40, 64, 24, 8
	le := binary.LittleEndian
	f, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return err
	}
	if f.Type != elf.ET_REL || f.Class != elf.ELFCLASS64 || f.Data != elf.ELFDATA2LSB {
		return errors.New("not a 64-bit little-endian object")
	}
	if f.Section(input.FatbinWrapperSection) == nil {
		return nil // the source has nothing to register
	}
	symbols, err := f.Symbols()
	if err != nil {
		return err
	}
	wanted := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == symbol })
	newName := slices.Index(f.Sections, f.Section(placeholderSection))
	if wanted < 0 || newName < 0 {
		return fmt.Errorf("it must declare the symbol %s and the section %s", symbol, placeholderSection)
	}
	table := f.Section(".rela" + input.FatbinWrapperSection)
	if table == nil || table.Size != relocationSize || table.Offset > uint64(len(data)-relocationSize) || le.Uint64(data[table.Offset:]) != fatbinField {
		return fmt.Errorf("section %s does not have the one plain relocation that clang gives it: compile without --crel", input.FatbinWrapperSection)
	}
	relocation := data[table.Offset:]
	le.PutUint32(relocation[12:], uint32(wanted+1)) // debug/elf leaves out symbol 0
	le.PutUint64(relocation[16:], 0)

	// Under its old name the placeholder would lie among the program's fatbins, where the vendor's tools would read it.
	headers := data[le.Uint64(data[sectionTableAt:]):]
	for i, section := range f.Sections {
		if section.Name == input.FatbinSection || section.Name == input.RelocatableFatbinSection {
			copy(headers[i*sectionSize:][:4], headers[newName*sectionSize:])
		}
	}
	return nil
}
