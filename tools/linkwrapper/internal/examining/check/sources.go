package check

import (
	"bufio"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// source is a compiled source, or a member of a prebuilt archive.
type source struct {
	*library
	origin  input.Origin
	objects []input.Member
	// sealed is its finished device code, which needs no device link, by fingerprint.
	sealed map[string]input.Unit
}

func (s *source) images() (images []input.Image) {
	for _, unit := range s.sealed {
		images = append(images, unit.Images...)
	}
	return images
}

// sources finds where a file's device code came from.
type sources struct {
	all           []*source
	byFingerprint map[string][]*source
	// byName has the sources whose host code holds a text, for the texts that were asked for.
	byName map[string][]*source
	// opaque are narrowed libraries of LTO-IR that came with no host code, so that their names cannot be read.
	opaque []*source
}

func (s *sources) addLibrary(store *blob.Store, l *library) error {
	for _, compiled := range l.Sources {
		one := s.add(l, input.Origin{Label: l.Label, Source: compiled.Name})
		for _, path := range compiled.Objects {
			if err := input.Members(store, input.Origin{File: path}, func(m input.Member) error { return s.addObject(store, one, m) }); err != nil {
				return err
			}
		}
	}
	for _, path := range l.Archives {
		// The host link has accepted the archive. Code from a member that cannot be read is judged as from nowhere: for every architecture.
		_ = input.Members(store, input.Origin{File: path}, func(m input.Member) error {
			return s.addObject(store, s.add(l, input.Origin{Label: l.Label, File: filepath.Base(path), Member: m.Member}), m)
		})
	}
	return nil
}

func (s *sources) add(l *library, origin input.Origin) *source {
	s.all = append(s.all, &source{library: l, origin: origin, sealed: map[string]input.Unit{}})
	return s.all[len(s.all)-1]
}

func (s *sources) addObject(store *blob.Store, to *source, m input.Member) error {
	if format, err := image.Sniff(m.Data); err != nil || format != image.HostObject {
		return err // a linker script, or bitcode of the host compiler's LTO
	}
	contents, err := input.Unpack(store, m)
	if err != nil {
		return err
	}
	to.objects = append(to.objects, m)
	for _, unit := range contents.Units {
		if !unit.Sealed {
			continue
		}
		key, err := fingerprint(unit.Images)
		if err != nil {
			return err
		}
		to.sealed[key], s.byFingerprint[key] = unit, append(s.byFingerprint[key], to)
	}
	return nil
}

// deviceCode calls visit for each image in an archive of relocatable device code.
func deviceCode(store *blob.Store, archive input.Origin, visit func(input.Origin, *image.Info)) error {
	return input.Members(store, archive, func(m input.Member) error {
		contents, err := input.Unpack(store, m)
		if err == image.ErrUnknown {
			return nil
		}
		for _, unit := range contents.Units {
			for _, i := range unit.Images {
				info, err := i.Read()
				if err != nil {
					return err
				}
				labelled := *info
				labelled.Arch = i.Arch
				visit(unit.Origin, &labelled)
			}
		}
		return err
	})
}

// addNarrowed takes a device archive for a library that is built for the architectures of its images alone.
func (s *sources) addNarrowed(store *blob.Store, path string) error {
	return deviceCode(store, input.Origin{File: path}, func(origin input.Origin, info *image.Info) {
		one := &source{library: &library{Archs: archs{info.Arch}}, origin: origin}
		if info.Format == image.LTOIR {
			s.opaque = append(s.opaque, one)
		}
		for _, symbol := range info.Symbols {
			if symbol.Registered() {
				s.byName[symbol.Name] = append(s.byName[symbol.Name], one)
			}
		}
	})
}

// defining finds the sources whose relocatable code has some kernels. It is for those that no host object names.
func defining[T any](store *blob.Store, libraries []*library, kernels map[string]T) (map[string][]*source, error) {
	found := map[string][]*source{}
	for _, l := range libraries {
		for _, path := range slices.Concat(l.DeviceArchives, l.Archives) {
			err := deviceCode(store, input.Origin{File: path, Label: l.Label}, func(origin input.Origin, info *image.Info) {
				origin.File = filepath.Base(origin.File)
				for _, symbol := range info.Symbols {
					if _, wanted := kernels[symbol.Name]; wanted && symbol.Defined {
						found[symbol.Name] = append(found[symbol.Name], &source{library: l, origin: origin})
					}
				}
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

// locate fills byName. A device link leaves no trace of which source a name is from, but each host object has the
// names that it registers as strings, however its device code is encoded.
func (s *sources) locate(wanted map[string]bool) error {
	if len(wanted) == 0 {
		return nil
	}
	for _, one := range s.all {
		for _, m := range one.objects {
			f, err := elf.NewFile(m.Data)
			if err == nil {
				err = constants(f, m.Data, func(text string) {
					// The names in a source with images of its own are not those of a device link.
					if wanted[text] && (len(one.sealed) == 0 || isStub(text)) && !slices.Contains(s.byName[text], one) {
						s.byName[text] = append(s.byName[text], one)
					}
				})
			}
			if err != nil {
				return fmt.Errorf("%s: %w", m.Origin, err)
			}
		}
	}
	return nil
}

// constants calls visit for each C string among the constant data of an object or a program.
func constants(f *elf.File, data *io.SectionReader, visit func(text string)) error {
	for _, section := range f.Sections {
		if section.Type != elf.SHT_PROGBITS || !strings.Contains(section.Name, "rodata") {
			continue
		}
		content, err := blob.Slice(data, section.Offset, section.FileSize, "section "+section.Name)
		if err != nil {
			return err
		}
		for reader := bufio.NewReader(content); err == nil; {
			var text string
			if text, err = reader.ReadString(0); err != nil && err != io.EOF {
				return err
			}
			// Other data may lie right before a string.
			text = strings.TrimSuffix(text, "\x00")
			visit(text[strings.LastIndexFunc(text, func(r rune) bool { return r < ' ' })+1:])
		}
	}
	return nil
}

// fingerprint is a hash of images as they are stored. By it, device code is known again in another file.
func fingerprint(images []input.Image) (string, error) {
	hash := sha256.New()
	for _, i := range images {
		data := i.Stored
		if data == nil {
			data = i.Data
		}
		if err := blob.Copy(hash, data); err != nil {
			return "", err
		}
	}
	return string(hash.Sum(nil)), nil
}

// kernelsIn lists the kernels in any of some images.
func kernelsIn(images []input.Image) ([]string, error) {
	var kernels []string
	for i := range images {
		info, err := images[i].Read()
		if err != nil {
			return nil, err
		}
		for _, s := range info.Symbols {
			if s.Defined && s.Role == image.Kernel && !launchedByRuntime(s.Name) {
				kernels = append(kernels, s.Name)
			}
		}
	}
	slices.Sort(kernels)
	return slices.Compact(kernels), nil
}
