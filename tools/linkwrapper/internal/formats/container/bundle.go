package container

import (
	"crypto/md5"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/klauspost/compress/zstd"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

// The layouts here follow https://clang.llvm.org/docs/ClangOffloadBundler.html.

// BundleAlign is the alignment that the HIP runtime expects of a bundle, and of each image in it.
const BundleAlign = 4096

// BundleEntry is one entry of an offload bundle.
type BundleEntry struct {
	ID   string // hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-
	Data *io.SectionReader
}

// SplitID returns an entry ID's offload kind and architecture name. The name is empty if the ID has none.
// Older IDs leave out the triple's empty fourth field, so the name is found by its own start.
func SplitID(id string) (kind, arch string) {
	kind, _, _ = strings.Cut(id, "-")
	for _, start := range []string{"-gfx", "-sm_"} {
		if i := strings.Index(id, start); i >= 0 {
			return kind, id[i+1:]
		}
	}
	return kind, ""
}

// ReadBundle lists the entries of an uncompressed bundle.
func ReadBundle(r *io.SectionReader) (entries []BundleEntry, length int64, err error) {
	at := uint64(len(BundleMagic))
	field, err := blob.Read(r, at, 8, "the bundle's header")
	if err != nil {
		return nil, 0, err
	}
	count := le.Uint64(field)
	if count > MaxEntries {
		return nil, 0, fmt.Errorf("a bundle of %d entries, past the limit of %d", count, MaxEntries)
	}
	at += 8
	end := at
	for range count {
		h, err := blob.Read(r, at, 24, "the bundle's list of entries")
		if err != nil {
			return nil, 0, err
		}
		offset, size, idSize := le.Uint64(h), le.Uint64(h[8:]), le.Uint64(h[16:])
		if idSize > maxString {
			return nil, 0, fmt.Errorf("corrupt: a bundle entry has an ID of %d bytes", idSize)
		}
		id, err := blob.Read(r, at+24, idSize, "a bundle entry's ID")
		if err != nil {
			return nil, 0, err
		}
		data, err := blob.Slice(r, offset, size, fmt.Sprintf("bundle entry %q", id))
		if err != nil {
			return nil, 0, err
		}
		entries = append(entries, BundleEntry{string(id), data})
		at += 24 + idSize
		end = max(end, at, offset+size)
	}
	return entries, int64(end), nil
}

// Bundle returns the bundle that clang-offload-bundler would write with -bundle-align=4096.
func Bundle(entries []BundleEntry) *io.SectionReader {
	end := int64(len(BundleMagic) + 8)
	for _, entry := range entries {
		end += 24 + int64(len(entry.ID))
	}
	header := appendUint64s([]byte(BundleMagic), int64(len(entries)))
	var parts []*io.SectionReader
	for _, entry := range entries {
		gap := padding(end, BundleAlign)
		header = append(appendUint64s(header, end+gap, entry.Data.Size(), int64(len(entry.ID))), entry.ID...)
		parts = append(parts, zeros(gap), entry.Data)
		end += gap + entry.Data.Size()
	}
	return blob.Join(blob.Of(header), blob.Join(parts...))
}

var bundleMethods = []blob.Method{blob.Zlib, blob.Zstd}

// ReadCompressedBundle returns what a compressed bundle of version 2 or 3 holds.
func ReadCompressedBundle(store *blob.Store, r *io.SectionReader) (data *io.SectionReader, method blob.Method, length int64, err error) {
	const what = "the compressed bundle's header"
	h, err := blob.Read(r, 0, 24, what)
	if err != nil {
		return nil, "", 0, err
	}
	var start, total, size uint64
	switch version := le.Uint16(h[4:]); version {
	case 2:
		start, total, size = 24, uint64(le.Uint32(h[8:])), uint64(le.Uint32(h[12:]))
	case 3:
		start, total, size = 32, le.Uint64(h[8:]), le.Uint64(h[16:])
	default:
		return nil, "", 0, fmt.Errorf("a compressed bundle of version %d; versions 2 and 3 are known", version)
	}
	code := int(le.Uint16(h[6:]))
	if code >= len(bundleMethods) || total < start {
		return nil, "", 0, fmt.Errorf("corrupt: %s gives method %d and size %d", what, code, total)
	}
	packed, err := blob.Slice(r, start, total-start, "the compressed bundle")
	if err != nil {
		return nil, "", 0, err
	}
	data, err = store.Expand(bundleMethods[code], packed, size)
	return data, bundleMethods[code], int64(total), err
}

// CompressBundle writes a bundle to an empty file with zstd. It uses version 2, which more HIP runtimes read, if the sizes fit that.
func CompressBundle(w io.WriterAt, bundle *io.SectionReader, level zstd.EncoderLevel) error {
	version, start := uint16(2), int64(24)
	if bundle.Size() > math.MaxInt32 {
		version, start = 3, 32
	}
	out := io.NewOffsetWriter(w, start)
	// A long window lets one architecture's code be a match for another's. One goroutine keeps the bytes the same on every machine.
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(32<<20))
	if err != nil {
		return err
	}
	encoder.ResetContentSize(out, bundle.Size())
	hash := md5.New()
	if err := blob.Copy(io.MultiWriter(encoder, hash), bundle); err != nil {
		return err
	}
	if err := encoder.Close(); err != nil {
		return err
	}
	packed, err := out.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	header := le.AppendUint16(le.AppendUint16([]byte(CompressedBundleMagic), version), 1)
	if version == 2 {
		header = le.AppendUint32(le.AppendUint32(header, uint32(start+packed)), uint32(bundle.Size()))
	} else {
		header = appendUint64s(header, start+packed, bundle.Size())
	}
	_, err = w.WriteAt(hash.Sum(header)[:start], 0)
	return err
}
