// Package pymodule checks that Python can import a linked extension module, and fits it for a wheel.
package pymodule

import (
	"debug/elf"
	"fmt"
	"io"
	"strings"
)

// initPrefixes start the names of the functions that Python looks for in a module's file.
var initPrefixes = []string{"PyInit_", "PyModExport_"}

// CheckInit fails unless a shared library exports the init function of the module of this name.
func CheckInit(data io.ReaderAt, name string) error {
	f, err := open(data)
	if err != nil {
		return err
	}
	symbols, err := f.DynamicSymbols()
	if err != nil {
		return err
	}
	other := ""
	for _, symbol := range symbols {
		for _, prefix := range initPrefixes {
			if module, found := strings.CutPrefix(symbol.Name, prefix); found && symbol.Section != elf.SHN_UNDEF {
				if module == name {
					return nil
				}
				other = module
			}
		}
	}
	if other == "TORCH_EXTENSION_NAME" {
		return fmt.Errorf("an import will look for PyInit_%s, but the module's source lacks the macro %s\n  Move that source to the module's own srcs, which get it", name, other)
	}
	if other != "" {
		return fmt.Errorf("an import will look for PyInit_%s, but the sources define the module %s\n  Rename the module in its source, or set module_name = %[2]q", name, other)
	}
	return fmt.Errorf("an import will look for PyInit_%s, and no source exports it\n"+
		"  Define the module with PYBIND11_MODULE, NB_MODULE or PyMODINIT_FUNC, in srcs or in a library that deps lists", name)
}

func open(data io.ReaderAt) (*elf.File, error) {
	f, err := elf.NewFile(data)
	if err != nil {
		return nil, fmt.Errorf("not a shared library: %w", err)
	}
	if f.Type != elf.ET_DYN || f.Class != elf.ELFCLASS64 || f.SectionByType(elf.SHT_DYNAMIC) == nil {
		return nil, fmt.Errorf("not a 64-bit shared library with a section table, but %s of %s", f.Type, f.Class)
	}
	return f, nil
}
