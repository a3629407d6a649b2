package input

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/bitcode"
	"rules_offload/tools/linkwrapper/internal/formats/container"
	"rules_offload/tools/linkwrapper/internal/formats/elf64"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// MaxParts is how many containers and images one member may hold.
const MaxParts = 1 << 16

// The sections of a host object that hold device code.
const (
	FatbinSection            = ".nv_fatbin"
	RelocatableFatbinSection = "__nv_relfatbin"
	HIPSection               = ".hip_fatbin"
	OffloadingSection        = ".llvm.offloading"
	entrySection             = "llvm_offload_entries"
)

// The sections of the wrappers: the structures through which host code hands a container to its runtime.
const (
	FatbinWrapperSection = ".nvFatBinSegment"
	HIPWrapperSection    = ".hipFatBinSegment"
)

// Unpack lists the device images in a member. It reads the images themselves only where no container describes them.
// For a member of no known kind the error is image.ErrUnknown.
func Unpack(store *blob.Store, m Member) (Contents, error) {
	u := unpacker{store: store, origin: m.Origin}
	format, err := image.Sniff(m.Data)
	if err != nil {
		return Contents{}, err
	}
	if format == image.HostObject {
		u.Host = true
		err = u.hostObject(m.Data)
	} else {
		err = u.sequence(m.Data, place{})
	}
	return u.Contents, err
}

// UnpackFirst is Unpack for the one container at the start of a member.
func UnpackFirst(store *blob.Store, m Member) (Contents, error) {
	u := unpacker{store: store, origin: m.Origin}
	_, err := u.part(m.Data, place{})
	return u.Contents, err
}

type unpacker struct {
	Contents
	store  *blob.Store
	origin Origin
	parts  int
	loose  int // 1 + the index of the unit that loose images join, or 0
}

// place is what the containers around some bytes say about them.
type place struct {
	depth       int
	unit        int // 1 + the index of the unit that they belong to, or 0 for a new one
	sealed      bool
	arch        string
	container   string
	compression blob.Method
	packed      *packedBundle
}

func (u *unpacker) hostObject(r *io.SectionReader) error {
	f, err := elf64.Open(r)
	if err != nil {
		return err
	}
	u.Linked = f.Type != elf.ET_REL
	for _, section := range f.Sections {
		var at place
		id, isEntry := strings.CutPrefix(section.Name, container.BundleMagic)
		switch kind, arch := container.SplitID(id); {
		case isEntry && kind != "host":
			at = u.inLooseUnit(at, u.origin)
			at.arch, at.container = arch, "bundle"
		case section.Name == entrySection:
			u.EntryTable = true
			continue
		case section.Name == FatbinSection, section.Name == HIPSection:
			at.sealed = true
		case section.Name != RelocatableFatbinSection && !strings.HasPrefix(section.Name, OffloadingSection):
			continue
		}
		data, err := f.Data(section)
		if err != nil {
			return err
		}
		if data, err = skipPadding(data); err == nil && data.Size() > 0 {
			err = u.sequence(data, at)
		}
		if err != nil {
			return fmt.Errorf("section %s: %v", Printable(section.Name), err)
		}
	}
	return nil
}

// sequence reads containers or images that follow one another, with zeros between them.
func (u *unpacker) sequence(r *io.SectionReader, at place) error {
	for first := true; first || r.Size() > 0; first = false {
		length, err := u.part(r, at)
		if err == image.ErrUnknown && (!first || at.depth > 0) {
			return errors.New("corrupt: unknown data lies where a device image should be")
		}
		if err != nil {
			return err
		}
		if length >= r.Size() {
			return nil
		}
		if r, err = skipPadding(blob.Tail(r, length)); err != nil {
			return err
		}
	}
	return nil
}

func skipPadding(r *io.SectionReader) (*io.SectionReader, error) {
	for size := 16; r.Size() > 0; size = min(16*size, 1<<20) {
		head, err := blob.PeekHead(r, size)
		if err != nil {
			return nil, err
		}
		rest := bytes.TrimLeft(head, "\x00\n") // Darwin's ar pads with newlines
		if r = blob.Tail(r, int64(len(head)-len(rest))); len(rest) > 0 {
			break
		}
	}
	return r, nil
}

// part reads the container or image at the start of r, and returns its length.
func (u *unpacker) part(r *io.SectionReader, at place) (int64, error) {
	if at.depth++; at.depth > MaxDepth {
		return 0, errTooDeep
	}
	if err := u.count(1); err != nil {
		return 0, err
	}
	head, err := blob.PeekHead(r, len(container.BundleMagic))
	if err != nil {
		return 0, err
	}
	switch magic := string(head); {
	case strings.HasPrefix(magic, container.FatbinMagic):
		return u.fatbin(r, at)
	case magic == container.BundleMagic:
		return u.bundle(r, at)
	case strings.HasPrefix(magic, container.OffloadBinaryMagic):
		return u.offloadBinary(r, at)
	case strings.HasPrefix(magic, container.CompressedBundleMagic):
		data, method, length, err := container.ReadCompressedBundle(u.store, r)
		if err != nil {
			return 0, err
		}
		at.compression, at.packed = method, &packedBundle{size: length}
		return length, u.sequence(data, at)
	}
	return u.bare(r, at)
}

func (u *unpacker) count(parts int) error {
	if u.parts += parts; u.parts > MaxParts {
		return fmt.Errorf("more than the limit of %d images and containers", MaxParts)
	}
	return nil
}

func (u *unpacker) fatbin(r *io.SectionReader, at place) (int64, error) {
	entries, length, err := container.ReadFatbin(u.store, r)
	if err != nil {
		return 0, err
	}
	at = u.inUnit(at)
	for _, e := range entries {
		if e.Format == image.LTOIR {
			e.Data = nil
		}
		u.add(at, Image{Format: e.Format, Arch: e.Arch, Container: "fatbin", Compression: e.Compression, Data: e.Data, Stored: e.Stored})
	}
	return length, u.count(len(entries))
}

func (u *unpacker) bundle(r *io.SectionReader, at place) (int64, error) {
	entries, length, err := container.ReadBundle(r)
	if err != nil {
		return 0, err
	}
	at = u.inUnit(at)
	at.container = "bundle"
	for _, entry := range entries {
		var kind string
		if kind, at.arch = container.SplitID(entry.ID); kind == "host" || entry.Data.Size() == 0 {
			continue
		}
		if err := u.sequence(entry.Data, at); err != nil {
			return 0, fmt.Errorf("bundle entry %s: %w", Printable(entry.ID), err)
		}
	}
	return length, u.count(len(entries))
}

func (u *unpacker) offloadBinary(r *io.SectionReader, at place) (int64, error) {
	b, length, err := container.ReadOffloadBinary(r)
	if err != nil || b.Data.Size() == 0 {
		return length, err
	}
	origin := u.origin
	origin.Label = cmp.Or(b.Strings[container.KeyLabel], origin.Label)
	origin.Source = cmp.Or(b.Strings[container.KeySource], origin.Source)
	at = u.inLooseUnit(at, origin)
	u.Units[at.unit-1].OpenMP = b.OffloadKind == container.OffloadOpenMP
	at.arch, at.container = b.Strings[container.KeyArch], "offload-binary"
	return length, u.sequence(b.Data, at)
}

func (u *unpacker) bare(r *io.SectionReader, at place) (int64, error) {
	format, err := image.Sniff(r)
	if err != nil {
		return 0, err
	}
	i := Image{Format: format, Container: at.container, Compression: at.compression, Data: r}
	if at.container != "" {
		if i.Data, err = firstImage(r, format); err != nil {
			return 0, err
		}
	}
	if at.arch != "" {
		i.Arch, _ = gpu.Parse(at.arch) // for a label such as "generic", the image is asked
	}
	if i.Arch.Kind == "" {
		if i.info, err = image.Read(i.Data); err != nil {
			return 0, err
		}
		i.Format, i.Arch = i.info.Format, i.info.Arch
	}
	if i.Arch = i.Arch.Output(); format == image.PTX && i.Arch.Kind == gpu.Cubin {
		i.Arch.Kind = gpu.PTX
	}
	if i.Format == image.HostObject && at.container == "" {
		u.Host = true // bitcode for the host
	} else {
		u.add(u.inUnit(at), i)
	}
	return i.Data.Size(), nil
}

// firstImage cuts off what follows an image, in the formats that say where they end.
func firstImage(r *io.SectionReader, format image.Format) (*io.SectionReader, error) {
	length := r.Size()
	switch format {
	case image.Bitcode:
		var err error
		if length, err = bitcode.Length(r); err != nil {
			return nil, err
		}
	case image.Cubin, image.CodeObject:
		f, err := elf64.Open(r)
		if err != nil {
			return nil, err
		}
		length = f.Length()
	}
	return blob.Slice(r, 0, uint64(length), "the image")
}

func (u *unpacker) inUnit(at place) place {
	if at.unit == 0 {
		u.Units = append(u.Units, Unit{Origin: u.origin, Sealed: at.sealed})
		at.unit = len(u.Units)
	}
	return at
}

func (u *unpacker) inLooseUnit(at place, origin Origin) place {
	if at.unit != 0 {
		return at
	}
	if u.loose == 0 || u.Units[u.loose-1].Origin != origin {
		u.Units = append(u.Units, Unit{Origin: origin, Loose: true, Sealed: at.sealed})
		u.loose = len(u.Units)
	}
	at.unit = u.loose
	return at
}

func (u *unpacker) add(at place, i Image) {
	if i.packed = at.packed; i.packed != nil {
		i.packed.images += cmp.Or(i.Stored, i.Data).Size()
	}
	unit := &u.Units[at.unit-1]
	unit.Images = append(unit.Images, i)
}
