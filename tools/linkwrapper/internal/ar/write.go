package ar

import (
	"fmt"
	"io"

	"rules_offload/tools/linkwrapper/internal/blob"
)

// maxSize is the most that a header's ten digits can say.
const maxSize = 9_999_999_999

// Write writes a GNU archive with no symbol table, dates or owners. It uses each
// member's Data, and its Name, which must hold no slash or newline.
// Short names go in the table of long names too, by which a reader can tell that a member is lost.
func Write(w io.Writer, members []Member) error {
	var longNames []byte
	names := make([]string, len(members))
	for i, member := range members {
		names[i], longNames = fmt.Sprintf("/%d", len(longNames)), append(longNames, member.Name+"/\n"...)
	}
	_, err := io.WriteString(w, Magic)
	if err == nil && len(longNames) > 0 {
		err = writeMember(w, "//", blob.Of(longNames))
	}
	for i := 0; err == nil && i < len(members); i++ {
		err = writeMember(w, names[i], members[i].Data)
	}
	return err
}

func writeMember(w io.Writer, name string, data *io.SectionReader) error {
	if data.Size() > maxSize {
		return fmt.Errorf("a member of %d bytes does not fit in an archive", data.Size())
	}
	header := fmt.Appendf(nil, "%-16s%-12d%-6d%-6d%-8o%-10d`\n", name, 0, 0, 0, 0o644, data.Size())
	return blob.Copy(w, blob.Join(blob.Of(header), data, blob.Of([]byte("\n"[:data.Size()%2]))))
}
