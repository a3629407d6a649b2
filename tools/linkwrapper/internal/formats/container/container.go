// Package container reads and writes the three formats that hold device images:
// NVIDIA's fatbin, clang's offload bundle and LLVM's offload binary.
//
// Each reader takes data that starts with one container and may go on, and returns the container's length.
package container

import (
	"encoding/binary"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

// The first bytes of each container.
const (
	FatbinMagic           = "\x50\xed\x55\xba"
	BundleMagic           = "__CLANG_OFFLOAD_BUNDLE__"
	CompressedBundleMagic = "CCOB"
	OffloadBinaryMagic    = "\x10\xff\x10\xad"
)

// Limits on what a header may claim.
const (
	MaxEntries = 4096 // images in a fatbin or bundle
	maxString  = 4096
)

var le = binary.LittleEndian

func zeros(n int64) *io.SectionReader { return blob.Of(make([]byte, n)) }

// padding returns how many bytes bring size to a multiple of align.
func padding(size, align int64) int64 { return (align - size%align) % align }

func appendUint64s(data []byte, values ...int64) []byte {
	for _, value := range values {
		data = le.AppendUint64(data, uint64(value))
	}
	return data
}
