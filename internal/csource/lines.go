package csource

import (
	"iter"
	"strings"
)

// A Line is what the preprocessor takes as one. Splices, comments and raw strings may spread it over several lines of the file.
type Line struct {
	// Start and End are its offsets. Its line end lies before End.
	Start, End int
	// HasTokens is set when it holds more than spaces and comments.
	HasTokens bool
	// Directive is the word after "#", if there is one, and Operand the rest, with one space for each run of blanks.
	Directive, Operand string
	// Header is what an #include or an #include_next names, unless macros spell that.
	Header Header
}

// Lines yields every line. A comment or a raw string that never ends makes the rest of the text one line.
func (t *Text) Lines() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for start := 0; start < len(t.Code); {
			line := t.line(start)
			if !yield(line) {
				return
			}
			start = line.End
		}
	}
}

func (t *Text) line(start int) Line {
	line, offset := Line{Start: start}, t.nextToken(start)
	line.HasTokens = t.inLine(offset)
	if hash := t.Hash(offset); hash > 0 {
		name := t.nextToken(offset + hash)
		end := t.wordEnd(name)
		line.Directive, offset = t.Code[name:end], t.nextToken(end)
	}
	var operand strings.Builder
	for t.inLine(offset) {
		_, end := t.Token(offset)
		if operand.Len() == 0 && IsInclude(line.Directive) {
			if header, length := ParseHeader(t.Code[offset:]); length > 0 {
				line.Header, end = header, offset+length
			}
		}
		next := t.nextToken(end)
		if line.Directive != "" {
			if operand.WriteString(t.Code[offset:end]); next > end && t.inLine(next) {
				operand.WriteByte(' ')
			}
		}
		offset = next
	}
	line.Operand, line.End = operand.String(), min(offset+1, len(t.Code))
	return line
}

// nextToken is [Text.SkipBlanks] for a reader that lets the end of the text close a comment.
func (t *Text) nextToken(offset int) int {
	if end, closed := t.SkipBlanks(offset); closed {
		return end
	}
	return len(t.Code)
}

func (t *Text) inLine(offset int) bool { return offset < len(t.Code) && t.Code[offset] != '\n' }
