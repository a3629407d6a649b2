package link

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/ar"
	"rules_offload/tools/linkwrapper/internal/args"
	"rules_offload/tools/linkwrapper/internal/blob"
	"rules_offload/tools/linkwrapper/internal/container"
	"rules_offload/tools/linkwrapper/internal/image"
	"rules_offload/tools/linkwrapper/internal/target"
)

// vendor is what differs between nvlink and ld.lld.
type vendor interface {
	// check refuses an image that the linker cannot take, or would ignore.
	check(*image.Info) error
	// file returns a member in a form, and with a suffix, that the linker reads.
	file(*member) (suffix string, data *io.SectionReader, err error)
	// empty is file for an input with no code, since neither linker runs without an input.
	empty(target.Target) (suffix string, data *io.SectionReader, err error)
	options(*linker) []string
	responseFile(path string) []string
}

// maxDirectInputs is how many inputs go on the command line itself. More go in a response file.
const maxDirectInputs = 256

func (l *linker) runLinker() (output, messages string, err error) {
	inputs, err := l.stage()
	if err != nil {
		return "", "", err
	}
	if output, err = l.job.Scratch("linked"); err != nil {
		return "", "", err
	}
	words := slices.Concat(l.vendor.options(l), l.LinkerArgs, []string{"-o", output}, inputs)
	if l.Verbose || l.DryRun {
		fmt.Fprintln(l.job.Stderr, args.Join(append([]string{l.Linker}, words...), " "))
	}
	if !l.DryRun {
		messages, err = l.job.Run(l.job.Command(l.Linker, words...))
	}
	return output, messages, err
}

// stage writes the chosen members to numbered files, and returns the arguments that name them.
func (l *linker) stage() ([]string, error) {
	if len(l.chosen) == 0 {
		suffix, data, err := l.vendor.empty(l.Target)
		if err != nil {
			return nil, err
		}
		path, err := l.job.Stage("empty"+suffix, data)
		return []string{path}, err
	}
	var paths []string
	for _, m := range l.chosen {
		if m.staged == "" {
			suffix, data, err := l.vendor.file(m)
			if err == nil {
				m.staged, err = l.job.Stage(fmt.Sprintf("member-%d%s", m.position, suffix), data)
			}
			if err != nil {
				return nil, fmt.Errorf("extracting %s: %w", m.Origin, err)
			}
		}
		paths = append(paths, m.staged)
	}
	if len(paths) <= maxDirectInputs {
		return paths, nil
	}
	path, err := l.job.Stage("inputs", blob.Of([]byte(args.Join(paths, "\n")+"\n")))
	return l.vendor.responseFile(path), err
}

// inUserTerms replaces the names of staged files in a linker's messages.
func (l *linker) inUserTerms(messages string) string {
	if messages == "" {
		return ""
	}
	var pairs []string
	for _, m := range l.chosen {
		if m.staged != "" {
			pairs = append(pairs, m.staged, m.Origin.String(), filepath.Base(m.staged), m.Origin.String())
		}
	}
	return strings.NewReplacer(pairs...).Replace(messages)
}

type nvidia struct{}

func (nvidia) check(info *image.Info) error {
	switch {
	case info.Linked:
		return errors.New("a finished cubin, which cannot be linked again; compile it as relocatable code, with nvcc -rdc=true or ptxas -c")
	case info.Format == image.Bitcode:
		return errors.New("LLVM bitcode for NVIDIA GPUs, which nvlink cannot read; compile it without -flto and -foffload-lto")
	}
	return nil
}

// file minds that nvlink goes by suffix, and ignores bare PTX.
func (nvidia) file(m *member) (string, *io.SectionReader, error) {
	switch {
	case m.format == image.Cubin:
		return ".cubin", m.data, nil
	case m.format == image.LTOIR && m.stored == nil:
		return ".ltoir", m.data, nil
	case m.stored != nil:
		return ".fatbin", container.Fatbin(m.stored), nil
	}
	info, err := image.Read(m.data)
	if err != nil {
		return "", nil, err
	}
	return ".fatbin", container.Fatbin(container.StorePTX(info.Target.SM, m.data)), nil
}

func (nvidia) empty(target.Target) (string, *io.SectionReader, error) {
	return ".a", blob.Of([]byte(ar.Magic)), nil
}

func (nvidia) options(l *linker) []string {
	options := []string{"-arch", l.Target.String()}
	if !l.wantsLTO() && slices.ContainsFunc(l.chosen, (*member).opaque) {
		options = append(options, "-dlto")
	}
	return options
}

func (l *linker) wantsLTO() bool { return l.hasLinkerOption("dlto", "lto", "link-time-opt") }

func (nvidia) responseFile(path string) []string { return []string{"--options-file", path} }

type amd struct{}

func (amd) check(info *image.Info) error {
	if info.Linked {
		return errors.New("a finished code object, which cannot be linked again; compile it as relocatable code, with -fgpu-rdc")
	}
	return nil
}

func (amd) file(m *member) (string, *io.SectionReader, error) { return ".o", m.data, nil }

func (amd) empty(t target.Target) (string, *io.SectionReader, error) {
	data, err := image.EmptyCodeObject(t)
	return ".o", data, err
}

// options are those of clang's HIP driver, less its LTO partitions, each of which would get a metadata note of its own.
func (amd) options(l *linker) []string {
	options := []string{
		"-flavor", "gnu", // so that the program may be lld under any name
		"-m", "elf64_amdgpu", "-shared", "--no-undefined", "--no-demangle", "--error-limit=0",
		"-plugin-opt=-amdgpu-internalize-symbols", "-plugin-opt=mcpu=" + l.Target.Processor, "-plugin-opt=O3", "--lto-CGO3",
	}
	var attributes []string
	for _, feature := range l.Target.Features() {
		name, sign := feature[:len(feature)-1], feature[len(feature)-1:]
		attributes = append(attributes, sign+name)
	}
	if len(attributes) > 0 {
		options = append(options, "-plugin-opt=-mattr="+strings.Join(attributes, ","))
	}
	return options
}

func (amd) responseFile(path string) []string { return []string{"@" + path} }
