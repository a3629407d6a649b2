package link

import (
	"errors"
	"io"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

type amd struct{}

func (amd) check(info *image.Info) error {
	if info.Linked {
		return errors.New("a finished code object, which cannot be linked again; compile it as relocatable code, with -fgpu-rdc")
	}
	return nil
}

func (amd) file(m *member) (string, *io.SectionReader, error) { return ".o", m.data, nil }

func (amd) empty(arch gpu.Arch) (string, *io.SectionReader, error) {
	data, err := image.EmptyCodeObject(arch)
	return ".o", data, err
}

// options are those of clang's HIP driver, less its LTO partitions, each of which would get a metadata note of its own.
func (amd) options(l *linker) []string {
	options := []string{
		"-flavor", "gnu", // so that the program may be lld under any name
		"-m", "elf64_amdgpu", "-shared", "--no-undefined", "--no-demangle", "--error-limit=0",
		"-plugin-opt=mcpu=" + l.Arch.Processor, "-plugin-opt=O3", "--lto-CGO3",
	}
	if l.OpenMP {
		// clang 21 gives a reduction's helpers their parent's line numbers, which the verifier refuses once they are inlined.
		options = append(options, "--disable-verify")
	} else {
		// This would drop the variables that only OpenMP's host runtime reads, such as each kernel's environment.
		options = append(options, "-plugin-opt=-amdgpu-internalize-symbols")
	}
	var attributes []string
	for _, feature := range l.Arch.Features() {
		name, sign := feature[:len(feature)-1], feature[len(feature)-1:]
		attributes = append(attributes, sign+name)
	}
	if len(attributes) > 0 {
		options = append(options, "-plugin-opt=-mattr="+strings.Join(attributes, ","))
	}
	return options
}

func (amd) responseFile(path string) []string { return []string{"@" + path} }

func (amd) inArchive(_ *linker, m *member) *io.SectionReader { return m.data }

func (amd) wholeArchive(path string) []string { return []string{"--whole-archive", path} }

func (amd) memberName(path, name string) string { return path + "(" + name + ")" }
