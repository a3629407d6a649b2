// Package csource reads the text of C, C++, CUDA, HIP and OpenCL files as a preprocessor does before it
// expands a macro or decides a condition.
//
// [Read] undoes what editors leave in a file. A [Text] is then read in one of three ways: token by
// token, by its [Text.Lines], or for its [Text.PossibleIncludes].
//
// The link wrapper starts once for each action, so the package has no tables to build and no dependencies.
package csource

import (
	"slices"
	"strings"
)

// Text is the contents of a file. Every offset is one into Code.
type Text struct {
	// Code is the text with "\n" for each kind of line end, no byte order mark, and each continued line joined to the next.
	Code string

	// written is Code with its splices.
	written string
	// splices holds the offsets at which lines were joined, and resumes where each goes on in written.
	splices, resumes []int
}

const byteOrderMark = "\ufeff"

// Read takes a file as people save it. It accepts any bytes.
func Read(data []byte) Text {
	text := strings.TrimPrefix(string(data), byteOrderMark)
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	t := Text{Code: text, written: text}
	t.joinLines()
	return t
}

// joinLines removes each backslash that ends a line, with the blanks that compilers allow after it.
func (t *Text) joinLines() {
	var out strings.Builder
	text, copied := t.written, 0
	for i := 0; ; {
		n := strings.IndexByte(text[i:], '\\')
		if n < 0 {
			break
		}
		backslash := i + n
		i = len(text) - len(strings.TrimLeft(text[backslash+1:], " \t"))
		if i < len(text) && text[i] == '\n' {
			out.Grow(len(text) - copied)
			out.WriteString(text[copied:backslash])
			copied = i + 1
			t.splices, t.resumes = append(t.splices, out.Len()), append(t.resumes, copied)
		}
	}
	if copied > 0 {
		out.WriteString(text[copied:])
		t.Code = out.String()
	}
}

// SplicesBefore counts the line ends that were removed before the byte at an offset.
func (t *Text) SplicesBefore(offset int) int {
	n, _ := slices.BinarySearch(t.splices, offset+1)
	return n
}

// Written returns a stretch of Code with its splices. One between two stretches belongs to the second.
func (t *Text) Written(start, end int) string {
	if end == len(t.Code) {
		return t.written[t.writtenOffset(start):]
	}
	return t.written[t.writtenOffset(start):t.writtenOffset(end)]
}

func (t *Text) writtenOffset(offset int) int {
	if n := t.SplicesBefore(offset - 1); n > 0 {
		return t.resumes[n-1] + offset - t.splices[n-1]
	}
	return offset
}

// At returns the byte at an offset, or 0 past the end.
func (t *Text) At(offset int) byte {
	if offset >= len(t.Code) {
		return 0
	}
	return t.Code[offset]
}
