package link

import (
	"errors"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/ar"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// cpu links OpenMP's image for the host's own processor, which is a shared library. The linker is clang, which runs
// lld with the C and C++ libraries: without them, a call of sin could not be told from a missing function.
type cpu struct{}

func (cpu) check(info *image.Info) error {
	if info.Linked {
		return errors.New("a finished image for cpu, which cannot be linked again")
	}
	return nil
}

func (cpu) file(m *member) (string, *io.SectionReader, error) { return ".o", m.data, nil }

func (cpu) empty(gpu.Arch) (string, *io.SectionReader, error) {
	return ".a", blob.Of([]byte(ar.Magic)), nil
}

// options bind the image's symbols within it, since the program has its own copy of each function and variable.
func (cpu) options(*linker) []string {
	return []string{"--driver-mode=g++", "-fuse-ld=lld", "-shared", "-Wl,-Bsymbolic,--no-undefined,--no-demangle,--error-limit=0,--as-needed"}
}

func (cpu) responseFile(path string) []string { return []string{"@" + path} }
