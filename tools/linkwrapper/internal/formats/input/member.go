// Package input finds the device images in a file of any supported kind, by content and never by name.
package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/formats/ar"
	"rules_offload/tools/linkwrapper/internal/formats/image"
)

// MaxDepth is how many archives, or how many containers, may lie one inside another.
const MaxDepth = 8

var (
	errTooDeep  = fmt.Errorf("nested past the limit of %d levels", MaxDepth)
	errNoObject = errors.New("the archive's index lists it as an object, but it is neither ELF nor LLVM bitcode; it is damaged or for another system, so rebuild it")
)

// Origin says where code came from, in the user's terms.
type Origin struct {
	File   string `json:"file"`
	Member string `json:"member,omitempty"`
	Label  string `json:"label,omitempty"`
	Source string `json:"source,omitempty"`
}

// String gives "//image:filters (filters.cu)" or "libblur.a(weights.o)".
func (o Origin) String() string {
	place := o.File
	if o.Member != "" {
		place += "(" + o.Member + ")"
	}
	if o.Source != "" {
		place = o.Source
	}
	if o.Label != "" {
		place = o.Label + " (" + place + ")"
	}
	return Printable(place)
}

// Library names the thing that the user would rebuild.
func (o Origin) Library() string { return Printable(cmp.Or(o.Label, o.File)) }

// Printable quotes text from an input if it could disturb a terminal.
func Printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(text)
	}
	return text
}

// Member is a file, or a file in an archive.
type Member struct {
	Origin
	Data      *io.SectionReader
	InArchive bool
	Ref       Ref // if InArchive
}

// Ref finds an archive's member again. It is small enough to keep for each of a million.
type Ref struct {
	archive *archive
	offset  int64
}

// Open reads the member's header again.
func (r Ref) Open() (Member, error) {
	entry, err := r.archive.reader.At(r.offset)
	if err != nil {
		return Member{}, locate(r.archive.Origin, err)
	}
	m, _, err := r.archive.open(entry)
	return m, err
}

// Members calls visit for the file itself or, if it is an archive, for each of its members at any depth.
// It adds the file and member to every error, those of visit included.
func Members(store *blob.Store, file Origin, visit func(Member) error) error {
	data, err := store.Open(file.File)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	w := walker{store: store, visit: visit}
	return w.walk(Member{Origin: file, Data: data}, file.File, 0)
}

type walker struct {
	store *blob.Store
	visit func(Member) error
	// thin holds the thin archives entered so far. Repeats would make the walk exponential.
	thin map[string]bool
	host OneHost
}

// located is an error that already names its member.
type located struct{ error }

func locate(o Origin, err error) error {
	if _, done := err.(located); done || err == nil {
		return err
	}
	return located{fmt.Errorf("%s: %w", o, err)}
}

// walk visits m, whose bytes are in the file at path.
func (w *walker) walk(m Member, path string, depth int) error {
	head, err := blob.PeekHead(m.Data, len(ar.Magic))
	switch magic := string(head); {
	case err != nil:
	case magic != ar.Magic && magic != ar.ThinMagic:
		if err = w.host.Admit(m); err == nil {
			err = w.visit(m)
		}
	case depth >= MaxDepth:
		err = errTooDeep
	case magic == ar.ThinMagic && !w.enter(path):
		err = errors.New("a thin archive that is included in itself, or more than once")
	default:
		a := &archive{m.Origin, w.store, ar.NewReader(m.Data), path}
		err = a.reader.Walk(func(entry ar.Member) error {
			inner, innerPath, err := a.open(entry)
			if err != nil {
				return err
			}
			// What Sniff does not know it takes for PTX, which no archiver indexes.
			if format, _ := image.Sniff(inner.Data); entry.Indexed && format == image.PTX {
				return locate(inner.Origin, errNoObject)
			}
			return w.walk(inner, innerPath, depth+1)
		})
	}
	return locate(m.Origin, err)
}

func (w *walker) enter(path string) (first bool) {
	if w.thin == nil {
		w.thin = map[string]bool{}
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	first, w.thin[path] = !w.thin[path], true
	return first
}

type archive struct {
	Origin
	store  *blob.Store
	reader *ar.Reader
	path   string // of the file that holds its bytes
}

// open returns an entry as a Member, and the path of the file that holds its bytes.
func (a *archive) open(entry ar.Member) (m Member, path string, err error) {
	m = Member{a.Origin, entry.Data, true, Ref{a, entry.Offset}}
	if m.Member = entry.Name; a.Member != "" {
		m.Member = a.Member + "/" + entry.Name
	}
	if m.Data != nil {
		return m, a.path, nil
	}
	path = thinMemberPath(a.path, entry.Name)
	if m.Data, err = a.store.Open(path); err == nil && entry.Origin != 0 {
		m.Data, err = ar.DataAt(m.Data, entry.Origin)
	}
	if err != nil {
		return m, "", locate(m.Origin, fmt.Errorf("the thin archive refers to %s: %w", Printable(path), err))
	}
	return m, path, nil
}

// thinMemberPath finds a thin archive's member. Its name is relative to the folder in which the archive really lies.
// A tree of symbolic links into a store has the members beside the link instead.
func thinMemberPath(archive, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	// No path is cleaned, since ".." must follow the folder's symbolic links.
	beside := func(file string) string {
		folder, _ := filepath.Split(file)
		return folder + name
	}
	if resolved, err := filepath.EvalSymlinks(archive); err == nil {
		if _, err := os.Stat(beside(resolved)); err == nil {
			return beside(resolved)
		}
	}
	return beside(archive)
}
