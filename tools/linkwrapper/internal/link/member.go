package link

import (
	"cmp"
	"fmt"
	"io"

	"rules_offload/tools/linkwrapper/internal/image"
	"rules_offload/tools/linkwrapper/internal/input"
	"rules_offload/tools/linkwrapper/internal/symbol"
)

// member is an image that suits the target. One is kept for every such image in every archive, so it is small.
type member struct {
	input.Origin
	format image.Format
	// data, stored and host are the image, its fatbin entry and its host object. Any may be nil.
	data, stored, host *io.SectionReader
	position, distance int32

	*details // nil until the member is taken
}

type details struct {
	symbols []image.Symbol
	reason  reason
	staged  string // the file that the linker reads
}

// opaque reports whether the member's symbols cannot be read.
func (m *member) opaque() bool { return m.format == image.LTOIR }

// compareMembers ranks rival definitions by nothing that the order of the inputs changes.
func compareMembers(a, b *member) int {
	return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.Label, b.Label), cmp.Compare(a.File, b.File), cmp.Compare(a.Member, b.Member))
}

func (l *linker) load(m *member) ([]image.Symbol, error) {
	if m.details == nil {
		info, err := image.Read(m.data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.Origin, err)
		}
		m.details = &details{symbols: info.Symbols}
	}
	return m.symbols, nil
}

// The rules that put a member in a link, other than another member's need.
const (
	named        = "is named on the command line"
	wholeArchive = "is in a --whole-archive"
	unreadable   = "is LTO-IR, whose symbols cannot be read"
	registers    = "is a host object, and nvlink is asked to register those"
	askedFor     = "is asked for by -u"
)

// reason says why a member is in the link.
type reason struct {
	rule   string
	holds  *image.Symbol
	symbol string
	by     *member
}

func (r reason) String() string {
	switch {
	case r.holds != nil:
		return "holds the " + describe(*r.holds)
	case r.symbol == "":
		return r.rule
	case r.rule != "":
		return fmt.Sprintf("defines %s, which %s", display(r.symbol), r.rule)
	case r.by == nil:
		return fmt.Sprintf("defines %s, needed by LTO-IR", display(r.symbol))
	}
	return fmt.Sprintf("defines %s, needed by %s", display(r.symbol), r.by.Origin)
}

func display(name string) string { return input.Printable(symbol.Demangle(name)) }

func describe(s image.Symbol) string { return s.Role.String() + " " + display(s.Name) }
