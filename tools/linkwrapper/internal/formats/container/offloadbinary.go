package container

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// The layout is that of llvm/Object/OffloadBinary.h.
const (
	offloadHeaderSize = 32
	offloadEntrySize  = 40
	maxOffloadStrings = 64
)

// Offload kinds, as LLVM 21 numbers them.
const (
	OffloadOpenMP = 1
	OffloadCUDA   = 2
	OffloadHIP    = 4
)

// The keys of an offload binary's strings. LLVM defines the first two; device archives add the rest.
const (
	KeyTriple  = "triple"
	KeyArch    = "arch"
	KeyLabel   = "label"
	KeySource  = "source"
	KeyVersion = "rules_offload_version"
)

// ArchiveVersion is the value of KeyVersion that this program writes and reads.
const ArchiveVersion = "1"

var offloadImageKinds = map[image.Format]uint16{image.HostObject: 1, image.CodeObject: 1, image.Bitcode: 2, image.Cubin: 3, image.PTX: 5}

// OffloadBinary is one image and the strings that describe it.
type OffloadBinary struct {
	OffloadKind uint16
	Strings     map[string]string
	Data        *io.SectionReader
}

// ReadOffloadBinary reads an offload binary of version 1.
func ReadOffloadBinary(r *io.SectionReader) (b OffloadBinary, length int64, err error) {
	h, err := blob.Read(r, 0, offloadHeaderSize, "the offload binary's header")
	if err != nil {
		return b, 0, err
	}
	if version := le.Uint32(h[4:]); version != 1 {
		return b, 0, fmt.Errorf("an offload binary of version %d; only version 1 is known", version)
	}
	if r, err = blob.Slice(r, 0, le.Uint64(h[8:]), "the offload binary"); err != nil {
		return b, 0, err
	}
	entry, err := blob.Read(r, le.Uint64(h[16:]), offloadEntrySize, "the offload binary's entry")
	if err != nil {
		return b, 0, err
	}
	b.OffloadKind = le.Uint16(entry[2:])
	if b.Strings, err = readOffloadStrings(r, le.Uint64(entry[8:]), le.Uint64(entry[16:])); err != nil {
		return b, 0, err
	}
	if version, ours := b.Strings[KeyVersion]; ours && version != ArchiveVersion {
		return b, 0, fmt.Errorf("a device archive of format %q, where this linkwrapper reads format %s; rebuild it, or update rules_offload", version, ArchiveVersion)
	}
	b.Data, err = blob.Slice(r, le.Uint64(entry[24:]), le.Uint64(entry[32:]), "the offload binary's image")
	return b, r.Size(), err
}

func readOffloadStrings(r *io.SectionReader, offset, count uint64) (map[string]string, error) {
	if count > maxOffloadStrings {
		return nil, fmt.Errorf("an offload binary with %d strings, past the limit of %d", count, maxOffloadStrings)
	}
	table, err := blob.Read(r, offset, 16*count, "the offload binary's strings")
	if err != nil {
		return nil, err
	}
	strings := map[string]string{}
	for ; len(table) > 0; table = table[16:] {
		key, err := readString(r, le.Uint64(table))
		if err != nil {
			return nil, err
		}
		if strings[key], err = readString(r, le.Uint64(table[8:])); err != nil {
			return nil, err
		}
	}
	return strings, nil
}

func readString(r *io.SectionReader, offset uint64) (string, error) {
	rest := blob.Tail(r, int64(min(offset, uint64(r.Size()))))
	for _, size := range []int{128, maxString} {
		data, err := blob.Head(rest, size)
		if text, _, ended := bytes.Cut(data, []byte{0}); ended || err != nil {
			return string(text), err
		}
	}
	return "", fmt.Errorf("corrupt: the offload binary's string at offset %d does not end within %d bytes", offset, maxString)
}

// Encode returns the offload binary, for an image of the given format.
func (b OffloadBinary) Encode(format image.Format) *io.SectionReader {
	const tableAt = offloadHeaderSize + offloadEntrySize
	textAt := int64(tableAt + 16*len(b.Strings))
	var table, text []byte
	for _, key := range slices.Sorted(maps.Keys(b.Strings)) {
		for _, s := range []string{key, b.Strings[key]} {
			table = appendUint64s(table, textAt+int64(len(text)))
			text = append(append(text, s...), 0)
		}
	}
	text = append(text, make([]byte, padding(int64(len(text)), 8))...)
	imageAt, tail := textAt+int64(len(text)), padding(b.Data.Size(), 8)

	h := le.AppendUint32([]byte(OffloadBinaryMagic), 1)
	h = appendUint64s(h, imageAt+b.Data.Size()+tail, offloadHeaderSize, offloadEntrySize)
	h = le.AppendUint32(le.AppendUint16(le.AppendUint16(h, offloadImageKinds[format]), b.OffloadKind), 0)
	h = appendUint64s(h, tableAt, int64(len(b.Strings)), imageAt, b.Data.Size())
	return blob.Join(blob.Of(slices.Concat(h, table, text)), b.Data, zeros(tail))
}
