package link

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// vendor is what differs between nvlink and ld.lld.
type vendor interface {
	// check refuses an image that the linker cannot take, or would ignore.
	check(*image.Info) error
	// file returns a member in a form, and with a suffix, that the linker reads.
	file(*member) (suffix string, data *io.SectionReader, err error)
	// empty is file for an input with no code, since neither linker runs without an input.
	empty(gpu.Arch) (suffix string, data *io.SectionReader, err error)
	options(*linker) []string
	responseFile(path string) []string
}

// maxDirectInputs is how many inputs go on the command line itself. More go in a response file.
const maxDirectInputs = 256

// roomyHeap has glibc's malloc grow and shrink a linker's heap in steps of 16 MiB. With its usual steps ld.lld keeps
// giving back pages that it needs for the next function. Pages that are never touched cost nothing.
const roomyHeap = "MALLOC_TOP_PAD_=16777216"

func (l *linker) runLinker() (output, messages string, err error) {
	inputs, err := l.stage()
	if err != nil {
		return "", "", err
	}
	if l.vendor == (nvptx{}) {
		inputs, messages, err = l.compileBitcode(inputs)
	} else if l.OpenMP && l.vendor == (amd{}) {
		inputs, messages, err = l.withAMDSettings(inputs)
	}
	if err != nil {
		return "", messages, err
	}
	if len(inputs) > maxDirectInputs {
		path, err := l.job.Stage("inputs", blob.Of([]byte(args.Join(inputs, "\n")+"\n")))
		if err != nil {
			return "", "", err
		}
		inputs = l.vendor.responseFile(path)
	}
	if output, err = l.job.Scratch("linked"); err != nil {
		return "", "", err
	}
	said, err := l.run(l.Linker, slices.Concat(l.vendor.options(l), l.LinkerArgs, []string{"-o", output}, inputs))
	return output, messages + said, err
}

func (l *linker) run(program string, words []string) (messages string, err error) {
	if l.Verbose || l.DryRun {
		fmt.Fprintln(l.job.Stderr, args.Join(append([]string{program}, words...), " "))
	}
	if l.DryRun {
		return "", nil
	}
	cmd := l.job.Command(program, words...)
	// It comes first, so that the user's own setting wins.
	cmd.Env = append([]string{roomyHeap}, os.Environ()...)
	return l.job.Run(cmd)
}

// stage writes the chosen members to numbered files, or to one archive, and returns the linker's arguments for them.
func (l *linker) stage() ([]string, error) {
	if len(l.chosen) == 0 {
		suffix, data, err := l.vendor.empty(l.Arch)
		if err != nil {
			return nil, err
		}
		path, err := l.job.Stage("empty"+suffix, data)
		return []string{path}, err
	}
	if v, ok := l.bulk(); ok {
		return l.stageInBulk(v)
	}
	var paths []string
	for i, m := range l.chosen {
		asHost := l.keepsHosts && m.host != nil
		if asHost && i > 0 && m.host == l.chosen[i-1].host {
			continue
		}
		if m.staged == "" {
			suffix, data, err := l.vendor.file(m)
			if asHost {
				suffix, data = ".o", m.host
			}
			if err == nil {
				m.staged, err = l.job.Stage(fmt.Sprintf("member-%d%s", m.position, suffix), data)
			}
			if err != nil {
				return nil, fmt.Errorf("extracting %s: %w", m.Origin, err)
			}
		}
		paths = append(paths, m.staged)
	}
	return paths, nil
}

// inUserTerms replaces the names of staged files in a linker's messages.
func (l *linker) inUserTerms(messages string) string {
	if messages == "" {
		return ""
	}
	// ld.lld adds a bitcode member's offset in its archive to its name.
	messages = regexp.MustCompile(`(\(member-\d+\.o) at \d+\)`).ReplaceAllString(messages, "$1)")
	var pairs []string
	for _, m := range l.chosen {
		if m.staged != "" {
			pairs = append(pairs, m.staged, m.Origin.String(), filepath.Base(m.staged), m.Origin.String())
		}
	}
	return strings.NewReplacer(pairs...).Replace(messages)
}
