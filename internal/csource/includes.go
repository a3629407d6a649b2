package csource

import (
	"slices"
	"strings"
)

// Header is the file that an include names.
type Header struct {
	// Path shares the memory of the whole text. Clone it to keep it.
	Path string
	// Angled is set for <path>, and not for "path".
	Angled bool
}

// IsInclude reports whether a directive's word is that of an include.
func IsInclude(directive string) bool { return directive == "include" || directive == "include_next" }

// ParseHeader reads the "path" or <path> that text starts with, in which no comment starts and a backslash
// escapes nothing. The length is 0 if there is none.
func ParseHeader(text string) (header Header, length int) {
	closers := "\"\n"
	if header.Angled = strings.HasPrefix(text, "<"); header.Angled {
		closers = ">\n"
	} else if !strings.HasPrefix(text, `"`) {
		return Header{}, 0
	}
	end := 1 + strings.IndexAny(text[1:], closers)
	if end <= 1 || text[end] == '\n' {
		return Header{}, 0
	}
	header.Path = text[1:end]
	return header, end + 1
}

// PossibleInclude is text that has the shape of an include.
type PossibleInclude struct {
	// Offset is that of its "#".
	Offset int
	// Header is empty when it is Computed, which is to say that macros spell it.
	Header
	Computed bool
	// MayStartLine is false when it plainly follows other text on its line, and so is no directive.
	MayStartLine bool
}

// PossibleIncludes returns every include of [Text.Lines], and what looks like one in a comment or a string.
//
// It is for readers that must miss none. Dialects differ on raw strings and digit separators, and so on
// where a comment starts, but this does not rest on any text before the "#". It is also much the quickest way.
func (t *Text) PossibleIncludes() (all []PossibleInclude) {
	for _, hash := range hashes {
		farthest := 0 // where the blanks after some "#" end
		for offset := 0; ; offset += len(hash) {
			n := strings.Index(t.Code[offset:], hash)
			if n < 0 {
				break
			}
			offset += n
			name := farthest
			if after := offset + len(hash); after >= farthest || !t.sharesCommentEnd(after) {
				name = t.blockCommentsEnd(after)
				farthest = max(farthest, name)
			}
			if include, ok := t.possibleInclude(offset, name); ok {
				all = append(all, include)
			}
		}
	}
	slices.SortFunc(all, func(a, b PossibleInclude) int { return a.Offset - b.Offset })
	return all
}

// blockCommentsEnd passes the blanks that a directive can go on after.
func (t *Text) blockCommentsEnd(offset int) int {
	if end, closed := t.skip(offset, false); closed {
		return end
	}
	return len(t.Code)
}

// sharesCommentEnd reports whether a comment starts after the spaces at an offset, and would end where a
// block comment around it does. Searching for that end from each "#" inside would take quadratic time.
func (t *Text) sharesCommentEnd(offset int) bool {
	rest := strings.TrimLeft(t.Code[offset:], " \t")
	return strings.HasPrefix(rest, "/*") && !strings.HasPrefix(rest, "/*/")
}

// possibleInclude reads on from the word that follows a "#".
func (t *Text) possibleInclude(hash, name int) (include PossibleInclude, ok bool) {
	if !strings.HasPrefix(t.Code[name:], "include") {
		return include, false
	}
	before := strings.TrimRightFunc(t.Code[:hash], func(r rune) bool { return r < 0x80 && isSpace(byte(r)) || r == '#' || r == '\ufeff' })
	include = PossibleInclude{Offset: hash, MayStartLine: before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "*/")}
	end := t.wordEnd(name)
	if !IsInclude(t.Code[name:end]) {
		// A directive that only starts so is not known here, and may read any file.
		include.Computed = true
		return include, include.MayStartLine
	}
	operand := t.blockCommentsEnd(end)
	include.Header, _ = ParseHeader(t.Code[operand:])
	include.Computed = IsWordByte(t.At(operand)) && !IsDigit(t.At(operand))
	return include, include.Computed || include.Path != ""
}
