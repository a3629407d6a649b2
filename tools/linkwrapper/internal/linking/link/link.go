// Package link makes one device image: it chooses members, checks them against the architecture, and runs nvlink or ld.lld.
package link

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
	"rules_offload/tools/linkwrapper/internal/linking/selection"
)

// Options describes a link.
type Options struct {
	Arch       gpu.Arch
	Linker     string
	LinkerArgs []string
	Output     string
	Report     string // where to write a Report, if anywhere

	Inputs      []Input
	LibraryDirs []string
	Undefined   []string // symbols to look for even if no member needs them
	// OnlyReferenced takes no archive member for its kernels or variables.
	OnlyReferenced bool
	// OpenMP says that the inputs are target regions, and not CUDA or HIP.
	OpenMP  bool
	Bitcode BitcodeTools // for OpenMP on NVIDIA GPUs; AMD's may need Clang

	// These serve only messages.
	Labels      map[string]string // of prebuilt inputs, by path
	Elsewhere   []string          // archives of libraries that are not built for the architecture
	WithoutRDC  []string          // labels
	Definitions []string          // the lists of what those define
	Source      string            // the one source, if this link finishes code that was built without RDC

	Why     bool // print what pulled in each member
	Verbose bool // print the linker's command
	DryRun  bool // print it, and do not run it
}

// Input is a file or a library on the command line.
type Input struct {
	Path     string
	Library  bool // Path is the NAME of -lNAME
	Optional bool // the library may be missing
	Whole    bool // every member is taken
	Lazy     bool // only referenced members are taken, and it need hold nothing for the architecture
}

type linker struct {
	Options
	job     *job.Job
	vendor  vendor
	files   []input.Origin
	chooser *selection.Chooser[*member]
	offers  []offer // every image that suits the architecture, by position
	reread  map[input.Ref][]*member
	chosen  []*member
	misfits []misfit
	host    input.OneHost
	// keepsHosts is true if nvlink lists the modules to register, for which it needs the host objects themselves.
	keepsHosts bool
}

// heapCeiling is a soft limit: a link that must keep more still succeeds.
const heapCeiling = 80 << 20

// Run links. The outputs appear when the job is committed.
func Run(j *job.Job, o Options) error {
	// Reading members makes much garbage and keeps little, so the collector runs seldom, but below a ceiling.
	// The settings stay until the process ends, since restoring them would start a collection.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(heapCeiling)
	l := &linker{Options: o, job: j, vendor: nvidia{}, reread: map[input.Ref][]*member{}}
	if l.Arch = o.Arch.Output(); l.Arch.Kind == gpu.AMDGPU {
		l.vendor = amd{}
	} else if l.Arch.Kind == gpu.CPU {
		l.vendor = cpu{}
	} else if l.OpenMP {
		l.vendor = nvptx{}
	}
	j.Store.NoteInputs(o.Elsewhere...)
	j.Store.NoteInputs(o.Definitions...)
	j.Store.NoteInputs(o.Bitcode.Runtime)
	l.keepsHosts = l.hasLinkerOption("register-link-binaries")
	l.chooser = selection.New(l.load, l.compareOffers)
	if err := l.scan(); err != nil {
		return err
	}
	for _, name := range l.Undefined {
		l.chooser.Need(name, nil)
	}
	if _, err := l.resolve(); err != nil {
		return err
	}
	if err := l.checkMisfits(); err != nil {
		return err
	}
	linked, err := l.link()
	if l.Why {
		l.printWhy()
	}
	if err != nil || l.DryRun {
		return err
	}
	if l.Report != "" {
		if err := j.Output(l.Report, l.writeReport); err != nil {
			return err
		}
	}
	return j.OutputData(l.Output, linked)
}

// resolve adds the members that define missing symbols, and reports whether there were any.
func (l *linker) resolve() (more bool, err error) {
	pulls, err := l.chooser.Resolve()
	for _, pull := range pulls {
		pull.Member.reason = reason{symbol: pull.Symbol, by: pull.By, overrides: pull.Overrides}
		if pull.By == nil && slices.Contains(l.Undefined, pull.Symbol) {
			pull.Member.reason.rule = askedFor
		}
		l.chosen = append(l.chosen, pull.Member)
	}
	slices.SortFunc(l.chosen, func(a, b *member) int { return cmp.Compare(a.position, b.position) })
	return len(pulls) > 0, err
}

func (l *linker) link() (*io.SectionReader, error) {
	for {
		output, messages, err := l.runLinker()
		if err == nil {
			fmt.Fprint(l.job.Stderr, l.inUserTerms(messages))
			return l.checkOutput(output)
		}
		undefined := symbolsIn(messages, undefinedMessages)
		// What LTO-IR needs shows only when nvlink fails for lack of it.
		if slices.ContainsFunc(l.chosen, (*member).opaque) {
			for _, name := range undefined {
				l.chooser.Need(name, nil)
			}
			if more, err := l.resolve(); err != nil {
				return nil, err
			} else if more {
				continue
			}
		}
		if l.Source != "" && !l.OpenMP && len(undefined) > 0 {
			return nil, &Unfinished{input.Origin{Label: l.job.Label, Source: l.Source}, l.Arch.String(), undefined}
		}
		if problems := l.explain(undefined, symbolsIn(messages, duplicateMessages)); len(problems) > 0 {
			return nil, errors.New(strings.Join(problems, "\n"))
		}
		if problem := UnknownArch(l.Linker, messages); problem != "" {
			return nil, errors.New(problem)
		}
		return nil, job.Failure(fmt.Errorf("linking for %s: %w", l.Arch, err), l.inUserTerms(messages))
	}
}

// checkOutput catches a linker that reports success after ignoring the architecture or an input.
func (l *linker) checkOutput(path string) (*io.SectionReader, error) {
	if l.DryRun {
		return nil, nil
	}
	data, err := l.job.Store.Open(path)
	var info *image.Info
	if err == nil {
		info, err = image.Read(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s reported success, but left no usable image for %s: %w", l.Linker, l.Arch, err)
	}
	if !l.Arch.Accepts(info.Arch) || info.Arch.SM.Number != l.Arch.SM.Number {
		return nil, fmt.Errorf("%s was asked for %s, but made an image for %s", l.Linker, l.Arch, info.Arch)
	}
	if l.hasLinkerOption("kernels-used", "gc-sections", "version-script") {
		return data, nil
	}
	kernels := map[string]bool{}
	for _, s := range info.Symbols {
		kernels[s.Name] = s.Defined
	}
	for _, m := range l.chosen {
		for _, s := range m.symbols {
			if s.Role == image.Kernel && s.Strong() && !kernels[s.Name] {
				return nil, fmt.Errorf("%s reported success, but left out the %s of %s", l.Linker, describe(s), m.Origin)
			}
		}
	}
	return data, nil
}

// hasLinkerOption reports whether the user passed one of the named options to the linker.
func (l *linker) hasLinkerOption(names ...string) bool {
	return slices.ContainsFunc(l.LinkerArgs, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return strings.HasPrefix(name, "-") && slices.Contains(names, strings.TrimLeft(name, "-"))
	})
}
