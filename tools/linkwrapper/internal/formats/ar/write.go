package ar

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/blob"
)

// maxSize is the most that a header's ten digits can say.
const maxSize = 9_999_999_999

// Write writes a GNU archive with no symbol table, dates or owners. It uses each
// member's Data, and its Name, which must hold no slash or newline.
// Short names go in the table of long names too, by which a reader can tell that a member is lost.
func Write(w io.Writer, members []Member) error { return WriteIndexed(w, members, nil) }

// WriteIndexed is Write with the symbol table that a host linker needs, given the symbols that each member defines.
func WriteIndexed(w io.Writer, members []Member, symbols [][]string) error {
	var longNames []byte
	names := make([]string, len(members))
	for i, member := range members {
		names[i], longNames = fmt.Sprintf("/%d", len(longNames)), append(longNames, member.Name+"/\n"...)
	}
	_, err := io.WriteString(w, Magic)
	if err == nil && symbols != nil {
		err = writeIndex(w, members, symbols, int64(len(longNames)))
	}
	if err == nil && len(longNames) > 0 {
		err = writeMember(w, "//", blob.Of(longNames))
	}
	for i := 0; err == nil && i < len(members); i++ {
		err = writeMember(w, names[i], members[i].Data)
	}
	return err
}

func writeIndex(w io.Writer, members []Member, symbols [][]string, longNamesSize int64) error {
	stored := func(size int64) int64 { return headerSize + size + size%2 }
	all := slices.Concat(symbols...)
	var names []byte
	for _, name := range all {
		names = append(append(names, name...), 0)
	}
	table := binary.BigEndian.AppendUint32(nil, uint32(len(all)))
	offset := int64(len(Magic)) + stored(int64(4+4*len(all)+len(names))) + stored(longNamesSize)
	for i, member := range members {
		if offset > math.MaxUint32 {
			return errors.New("an archive with a symbol table cannot be over 4 GiB; split the library")
		}
		for range symbols[i] {
			table = binary.BigEndian.AppendUint32(table, uint32(offset))
		}
		offset += stored(member.Data.Size())
	}
	return writeMember(w, "/", blob.Of(append(table, names...)))
}

func writeMember(w io.Writer, name string, data *io.SectionReader) error {
	if data.Size() > maxSize {
		return fmt.Errorf("a member of %d bytes does not fit in an archive", data.Size())
	}
	header := fmt.Appendf(nil, "%-16s%-12d%-6d%-6d%-8o%-10d`\n", name, 0, 0, 0, 0o644, data.Size())
	return blob.Copy(w, blob.Join(blob.Of(header), data, blob.Of([]byte("\n"[:data.Size()%2]))))
}
