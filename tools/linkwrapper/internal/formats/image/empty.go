package image

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/formats/elf64"
)

// EmptyCodeObject returns a relocatable AMD code object with no code, and metadata that lists no kernels.
func EmptyCodeObject(arch gpu.Arch) (*io.SectionReader, error) {
	flags, known := arch.EFlags()
	if !known {
		return nil, fmt.Errorf("no input has device code for %s, and an empty image cannot be made for a processor newer than linkwrapper", arch)
	}
	version := 5
	if arch.Generic() {
		version = 6
	}
	// A MessagePack map of three: an empty array, a string of one-byte length, and the array [1, 2].
	name := AMDTriple + "--" + arch.String()
	metadata := "\x83\xaeamdhsa.kernels\x90" + targetIDKey + string([]byte{byteString, byte(len(name))}) + name + "\xaeamdhsa.version\x92\x01\x02"

	const owner, metadataNote = "AMDGPU\x00", 32
	le := binary.LittleEndian
	note := le.AppendUint32(le.AppendUint32(le.AppendUint32(nil, uint32(len(owner))), uint32(len(metadata))), metadataNote)
	note = append(note, owner+"\x00"+metadata+"\x00\x00\x00"[:-len(metadata)&3]...)
	object := elf64.Object{
		Header: elf64.Header{OSABI: hsaOSABI, ABIVersion: byte(version - 2), Machine: elf.EM_AMDGPU, Flags: flags},
		Blocks: []elf64.Block{{Name: ".note", Type: elf.SHT_NOTE, Flags: elf.SHF_ALLOC, Align: 4, Data: blob.Of(note)}},
	}
	return object.Encode(), nil
}
