package container

import (
	"fmt"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// NVIDIA does not publish the fatbin format. This is the layout that its fatbinary tool writes.
const (
	fatbinHeaderSize = 16 // magic, u16 version, u16 header size, u64 size of the entries
	entryHeaderSize  = 64

	// Offsets in an entry's header, after a u16 kind and a u16 version.
	entryHeaderSizeAt = 4  // u32
	entryPaddedSizeAt = 8  // u64
	entryPackedSizeAt = 16 // u32
	entryCodeVersion  = 24 // u16 minor, u16 major
	entrySMAt         = 28 // u32
	entryFlagsAt      = 40 // u64
	entryRawSizeAt    = 56 // u64

	flagLinux64  = 0x11
	flagLZ4      = 0x2000
	flagZstd     = 0x8000
	flagSpecific = 0x100000
	flagFamily   = 0x200000
)

var fatbinFormats = map[uint16]image.Format{1: image.PTX, 2: image.Cubin, 8: image.LTOIR}

// FatbinEntry is one image of a fatbin.
type FatbinEntry struct {
	Format      image.Format
	Arch        gpu.Arch
	Compression blob.Method
	// Data is the expanded image. For LTO-IR, which is scrambled, it is the bytes as stored.
	Data *io.SectionReader
	// Stored is the entry as it lies in the fatbin, with the compiler options in its header.
	Stored *io.SectionReader
}

// ReadFatbin lists a fatbin's cubins, PTX and LTO-IR.
func ReadFatbin(store *blob.Store, r *io.SectionReader) (entries []FatbinEntry, length int64, err error) {
	header, err := blob.Read(r, 0, fatbinHeaderSize, "the fatbin's header")
	if err != nil {
		return nil, 0, err
	}
	start := uint64(le.Uint16(header[6:]))
	if version := le.Uint16(header[4:]); version != 1 || start < fatbinHeaderSize {
		return nil, 0, fmt.Errorf("a fatbin of version %d with a header of %d bytes; only version 1 is known", version, start)
	}
	rest, err := blob.Slice(r, start, le.Uint64(header[8:]), "the fatbin")
	if err != nil {
		return nil, 0, err
	}
	length = int64(start) + rest.Size()
	for n := 1; rest.Size() > 0; n++ {
		if n > MaxEntries {
			return nil, 0, fmt.Errorf("a fatbin with more than the limit of %d images", MaxEntries)
		}
		entry, err := readFatbinEntry(store, rest)
		if err != nil {
			return nil, 0, fmt.Errorf("image %d of the fatbin: %w", n, err)
		}
		if entry.Format != "" {
			entries = append(entries, entry)
		}
		rest = blob.Tail(rest, entry.Stored.Size())
	}
	return entries, length, nil
}

func readFatbinEntry(store *blob.Store, r *io.SectionReader) (e FatbinEntry, err error) {
	h, err := blob.Read(r, 0, entryHeaderSize, "its header")
	if err != nil {
		return e, err
	}
	start, size := uint64(le.Uint32(h[entryHeaderSizeAt:])), le.Uint64(h[entryPaddedSizeAt:])
	if start < entryHeaderSize {
		return e, fmt.Errorf("corrupt: its header claims to be %d bytes", start)
	}
	if e.Data, err = blob.Slice(r, start, size, "its contents"); err != nil {
		return e, err
	}
	if e.Stored, err = blob.Slice(r, 0, start+size, "its contents"); err != nil {
		return e, err
	}
	e.Format = fatbinFormats[le.Uint16(h)]
	e.Arch = gpu.Arch{Kind: gpu.Cubin, SM: gpu.SM{Number: int(le.Uint32(h[entrySMAt:]))}}
	if e.Format == image.PTX {
		e.Arch.Kind = gpu.PTX
	}
	flags := le.Uint64(h[entryFlagsAt:])
	if flags&flagSpecific != 0 {
		e.Arch.SM.Suffix = "a"
	} else if flags&flagFamily != 0 {
		e.Arch.SM.Suffix = "f"
	}
	if flags&flagLZ4 != 0 {
		e.Compression = blob.LZ4
	} else if flags&flagZstd != 0 {
		e.Compression = blob.Zstd
	}
	if e.Compression == "" || e.Format == image.LTOIR {
		return e, nil
	}
	if e.Data, err = blob.Slice(e.Data, 0, uint64(le.Uint32(h[entryPackedSizeAt:])), "its compressed contents"); err != nil {
		return e, err
	}
	e.Data, err = store.Expand(e.Compression, e.Data, le.Uint64(h[entryRawSizeAt:]))
	return e, err
}

// Fatbin returns a fatbin of stored entries.
func Fatbin(stored ...*io.SectionReader) *io.SectionReader {
	entries := blob.Join(stored...)
	header := append([]byte(FatbinMagic), 1, 0, fatbinHeaderSize, 0)
	return blob.Join(blob.Of(appendUint64s(header, entries.Size())), entries)
}

// StoreForLink returns a fatbin entry that has nvlink take a cubin, or compile bare PTX or LTO-IR as relocatable code.
func StoreForLink(format image.Format, sm gpu.SM, data *io.SectionReader) *io.SectionReader {
	const optionsAt, optionsText, headerSize = entryHeaderSize, entryHeaderSize + 8, entryHeaderSize + 24
	kind, options, version, tail := uint16(1), "--compile-only", []byte{0, 0, 7, 0}, int64(1) // PTX ends with a NUL
	switch format {
	case image.Cubin:
		kind, options, version, tail = 2, "", []byte{7, 0, 1, 0}, 0
	case image.LTOIR:
		kind, options, version, tail = 8, "", []byte{64, 0, 1, 0}, 0
	}
	tail += padding(data.Size()+tail, 8)

	h := make([]byte, headerSize)
	le.PutUint16(h, kind)
	le.PutUint16(h[2:], 0x101)
	le.PutUint32(h[entryHeaderSizeAt:], headerSize)
	le.PutUint64(h[entryPaddedSizeAt:], uint64(data.Size()+tail))
	le.PutUint32(h[entryPackedSizeAt+4:], optionsAt)
	copy(h[entryCodeVersion:], version)
	le.PutUint32(h[entrySMAt:], uint32(sm.Number))
	le.PutUint64(h[entryFlagsAt:], flagLinux64|map[string]uint64{"a": flagSpecific, "f": flagFamily}[sm.Suffix])
	le.PutUint32(h[optionsAt:], optionsText)
	le.PutUint32(h[optionsAt+4:], uint32(copy(h[optionsText:], options)))
	return blob.Join(blob.Of(h), data, zeros(tail))
}
