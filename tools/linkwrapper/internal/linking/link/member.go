package link

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"rules_offload/tools/linkwrapper/internal/base/symbol"
	"rules_offload/tools/linkwrapper/internal/formats/image"
	"rules_offload/tools/linkwrapper/internal/formats/input"
)

// member is an image that suits the architecture.
type member struct {
	input.Origin
	format  image.Format
	symbols []image.Symbol
	// data, stored and host are the image, its fatbin entry and its host object. Any may be nil.
	data, stored, host *io.SectionReader
	position, distance int32

	reason reason
	staged string // the file, or archive member, that the linker reads
}

// opaque reports whether the member's symbols cannot be read.
func (m *member) opaque() bool { return m.format == image.LTOIR }

// offer is all that is kept of a member until it is needed.
type offer struct {
	ref      input.Ref
	ordinal  int32 // which of the archive member's images it is
	distance int32
}

// membersOf returns the images of a file or archive member that suit the architecture. It calls saw for each unit.
func (l *linker) membersOf(from input.Member, contents input.Contents, saw func(input.Unit, []pick) error) ([]*member, error) {
	var members []*member
	for _, unit := range contents.Units {
		if unit.Sealed || contents.Linked {
			continue
		}
		picks, err := l.pick(unit)
		if err != nil {
			return nil, err
		}
		for _, p := range picks {
			info, err := p.Read()
			if err != nil {
				return nil, err
			}
			if err := l.vendor.check(info); err != nil {
				return nil, err
			}
			m := &member{Origin: unit.Origin, format: info.Format, symbols: info.Symbols, data: p.Data, stored: p.Stored, distance: int32(p.distance)}
			if contents.Host {
				m.host = from.Data
			}
			members = append(members, m)
		}
		if err := saw(unit, picks); err != nil {
			return nil, err
		}
	}
	return members, nil
}

// load reads an offered member again.
func (l *linker) load(position int32) (*member, []image.Symbol, error) {
	o := l.offers[position]
	if l.reread[o.ref] == nil {
		from, err := o.ref.Open()
		if err != nil {
			return nil, nil, err
		}
		contents, err := input.Unpack(l.job.Store, from)
		if err == nil {
			l.reread[o.ref], err = l.membersOf(from, contents, func(input.Unit, []pick) error { return nil })
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", from.Origin, err)
		}
	}
	if int(o.ordinal) >= len(l.reread[o.ref]) {
		return nil, nil, errors.New("an input changed while it was being read")
	}
	m := l.reread[o.ref][o.ordinal]
	m.position = position
	return m, m.symbols, nil
}

// compareOffers ranks rival definitions by nothing that the order of the inputs changes.
func (l *linker) compareOffers(a, b int32) int {
	if order := cmp.Compare(l.offers[a].distance, l.offers[b].distance); order != 0 {
		return order
	}
	// A member that can no longer be opened has no name, so it comes first, and load reports it.
	first, _ := l.offers[a].ref.Open()
	second, _ := l.offers[b].ref.Open()
	return cmp.Or(cmp.Compare(first.File, second.File), cmp.Compare(first.Member, second.Member))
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
	// overrides says that by has a weak definition of the symbol.
	overrides bool
}

func (r reason) String() string {
	switch {
	case r.holds != nil:
		return "holds the " + describe(*r.holds)
	case r.symbol == "":
		return r.rule
	case r.rule != "":
		return fmt.Sprintf("defines %s, which %s", display(r.symbol), r.rule)
	case r.overrides:
		return fmt.Sprintf("defines %s, which overrides the weak definition of %s", display(r.symbol), r.by.Origin)
	case r.by == nil:
		return fmt.Sprintf("defines %s, needed by LTO-IR", display(r.symbol))
	}
	return fmt.Sprintf("defines %s, needed by %s", display(r.symbol), r.by.Origin)
}

func display(name string) string { return input.Printable(symbol.Demangle(name)) }

func describe(s image.Symbol) string { return s.Role.String() + " " + display(s.Name) }
