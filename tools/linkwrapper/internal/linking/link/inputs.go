package link

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// deviceRuntime is NVIDIA's library for launches from the device. Its own kernels are wanted only with it.
const deviceRuntime = "libcudadevrt.a"

// IsDeviceRuntime knows that library as nvlink does, by its file name.
func IsDeviceRuntime(path string) bool { return filepath.Base(path) == deviceRuntime }

// scan reads every input, takes the members that need no reference, and offers the rest.
func (l *linker) scan() error {
	inputs, err := l.findInputs()
	if err != nil {
		return err
	}
	for _, in := range inputs {
		file := input.Origin{File: in.Path, Label: l.Labels[in.Path]}
		if l.Source != "" {
			file.Label, file.Source = l.job.Label, l.Source
		}
		l.files = append(l.files, file)
		s := fileScan{linker: l, Input: in}
		if err := input.Members(l.job.Store, file, s.addMember); err != nil {
			return err
		}
		if !s.fits && len(s.others) > 0 && !in.Lazy {
			return l.nothingForArch(s.firstOther, s.others, "")
		}
		s.takeHolders()
	}
	return nil
}

// findInputs turns libraries into paths, and merges the mentions of one file.
func (l *linker) findInputs() ([]Input, error) {
	var inputs []Input
	seen := map[string]int{}
	for _, in := range l.Inputs {
		if in.Library {
			var err error
			if in.Path, err = l.findLibrary(in.Path); err != nil && !in.Optional {
				return nil, err
			} else if in.Path == "" {
				continue
			}
		}
		if IsDeviceRuntime(in.Path) {
			in.Lazy, in.Whole = true, false
		}
		key, err := filepath.Abs(in.Path)
		if err != nil {
			return nil, err
		}
		if i, again := seen[key]; again {
			inputs[i].Whole, inputs[i].Lazy = inputs[i].Whole || in.Whole, inputs[i].Lazy && in.Lazy
			continue
		}
		seen[key], inputs = len(inputs), append(inputs, in)
	}
	return inputs, nil
}

// findLibrary returns "" for a library that exists only as a shared one, whose device code is already linked.
func (l *linker) findLibrary(name string) (string, error) {
	find := func(file string) string {
		for _, dir := range l.LibraryDirs {
			path := strings.TrimSuffix(dir, "/") + "/" + file
			if _, err := os.Stat(path); err == nil {
				return path
			}
		}
		return ""
	}
	file, exact := strings.CutPrefix(name, ":")
	if !exact {
		file = "lib" + name + ".a"
	}
	if path := find(file); path != "" || !exact && find("lib"+name+".so") != "" {
		return path, nil
	}
	if len(l.LibraryDirs) == 0 {
		return "", fmt.Errorf("cannot find %s for -l%s: give its folder with -L", file, name)
	}
	return "", fmt.Errorf("cannot find %s for -l%s in %s: give its folder with -L", file, name, strings.Join(l.LibraryDirs, ", "))
}

// fileScan is the scan of one input.
type fileScan struct {
	*linker
	Input
	fits       bool          // whether any image suits the architecture
	others     []input.Image // one image for each architecture that does not
	firstOther input.Origin
	holders    []*member // archive members with kernels or variables
}

func (s *fileScan) addMember(m input.Member) error {
	if err := s.host.Admit(m); err != nil {
		return err
	}
	contents, err := input.Unpack(s.job.Store, m)
	if err == image.ErrUnknown && m.InArchive {
		s.job.Warnf("%s is skipped: %v", m.Origin, err)
		return nil
	}
	if err != nil {
		return err
	}
	if err := refuseHostBitcode(m, contents); err != nil {
		return err
	}
	members, err := s.membersOf(m, contents, func(unit input.Unit, picks []pick) error {
		if len(picks) == 0 {
			s.noteOthers(unit)
		}
		if !s.takesHolders(m) {
			return nil
		}
		return s.noteMisfits(unit, picks, contents.Host)
	})
	for ordinal, found := range members {
		s.fits, found.position = true, int32(len(s.offers))
		s.offers = append(s.offers, offer{m.Ref, int32(ordinal), found.distance})
		s.sort(found, m)
	}
	return err
}

// refuseHostBitcode stops at an object built with -flto, whose fatbin lies inside the bitcode, out of reach.
func refuseHostBitcode(m input.Member, contents input.Contents) error {
	if !contents.Host {
		return nil
	}
	if format, err := image.Sniff(m.Data); err != nil || format != image.Bitcode {
		return err
	}
	info, err := image.Read(m.Data)
	if err == nil && info.EmbedsDeviceCode {
		return errors.New("its device code is embedded in LLVM bitcode for the host; rebuild it with -fno-lto")
	}
	return err
}

func (s *fileScan) takesHolders(m input.Member) bool {
	return !m.InArchive || s.Whole || !s.Lazy && !s.OnlyReferenced
}

func (s *fileScan) noteOthers(unit input.Unit) {
	for _, i := range unit.Images {
		if len(s.others) == 0 {
			s.firstOther = unit.Origin
			s.firstOther.Member = ""
		}
		if !slices.ContainsFunc(s.others, func(other input.Image) bool { return other.Arch == i.Arch }) {
			s.others = append(s.others, input.Image{Arch: i.Arch})
		}
	}
}

// sort decides whether a member is taken now or only if it is needed.
func (s *fileScan) sort(m *member, from input.Member) {
	holds := slices.IndexFunc(m.symbols, image.Symbol.Registered)
	switch {
	case !from.InArchive:
		s.take(m, reason{rule: named})
	case s.Whole:
		s.take(m, reason{rule: wholeArchive})
	case s.keepsHosts && m.host != nil && !s.Lazy:
		s.take(m, reason{rule: registers})
	case m.opaque():
		s.take(m, reason{rule: unreadable})
	case holds >= 0 && s.takesHolders(from):
		m.reason = reason{holds: &m.symbols[holds]}
		s.holders = append(s.holders, m)
	case IsDeviceRuntime(s.Path):
		// Sources that never use it have weak stand-ins for some of its functions.
		s.chooser.OfferIfMissing(m.position, m.symbols)
	default:
		s.chooser.Offer(m.position, m.symbols)
	}
}

func (l *linker) take(m *member, why reason) {
	m.reason = why
	l.chooser.Take(m, m.symbols)
	l.chosen = append(l.chosen, m)
}

// takeHolders takes the archive's members that have kernels or variables. An archive may hold one source
// as a member for each architecture, so a member is passed over if more exact ones have all of those.
func (s *fileScan) takeHolders() {
	best := map[string]int32{}
	for _, m := range s.holders {
		for _, symbol := range m.symbols {
			if distance, seen := best[symbol.Name]; symbol.Registered() && (!seen || m.distance < distance) {
				best[symbol.Name] = m.distance
			}
		}
	}
	for _, m := range s.holders {
		if slices.ContainsFunc(m.symbols, func(symbol image.Symbol) bool { return symbol.Registered() && best[symbol.Name] == m.distance }) {
			s.take(m, m.reason)
		} else {
			s.chooser.Offer(m.position, m.symbols)
		}
	}
}
