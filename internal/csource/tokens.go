package csource

import "strings"

// Kind is a kind of token.
type Kind uint8

const (
	// Punctuation is one byte. A reader that cares joins "<" and "=" itself.
	Punctuation Kind = iota
	// Word is an identifier or a keyword.
	Word
	// Number is a number with its suffix and its digit separators.
	Number
	// Quoted is a string or a character, with both its quotes.
	Quoted
	// OpenQuote has no second quote and ends with its line, as the prose in an #error or under #if 0 requires.
	OpenQuote
	// RawString is a raw string with its prefix.
	RawString
	// OpenRawString is a raw string that never ends, and so is the rest of the text.
	OpenRawString
)

// IsDigit reports whether a byte starts a number.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsWordByte takes every byte past ASCII for a letter, which suits UTF-8 and Latin-1 alike.
func IsWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || IsDigit(c) || c == '_' || c == '$' || c >= 0x80
}

// SkipBlanks passes spaces and comments, and stops at a token or at the end of a line. If a comment
// never ends, it stops at its start, and closed is false.
func (t *Text) SkipBlanks(offset int) (end int, closed bool) { return t.skip(offset, true) }

// skip passes spaces and block comments, and a line comment if it is asked to.
func (t *Text) skip(offset int, lineComment bool) (end int, closed bool) {
	for code := t.Code; offset < len(code); {
		switch c := code[offset]; {
		case isSpace(c):
			offset++
		case c != '/':
			return offset, true
		case t.At(offset+1) == '/' && lineComment:
			return t.lineEnd(offset), true
		case t.At(offset+1) == '*':
			length := strings.Index(code[offset+2:], "*/")
			if length < 0 {
				return offset, false
			}
			offset += length + len("/**/")
		default:
			return offset, true
		}
	}
	return offset, true
}

func isSpace(c byte) bool { return c <= ' ' && c != '\n' }

func (t *Text) lineEnd(offset int) int {
	if n := strings.IndexByte(t.Code[offset:], '\n'); n >= 0 {
		return offset + n
	}
	return len(t.Code)
}

// Token reads the token that starts at an offset, which must lie before the end.
func (t *Text) Token(offset int) (kind Kind, end int) {
	switch c := t.Code[offset]; {
	case IsDigit(c):
		end = t.wordEnd(offset)
		for t.At(end) == '.' || t.At(end) == '\'' && IsWordByte(t.At(end+1)) {
			end = t.wordEnd(end + 1)
		}
		return Number, end
	case IsWordByte(c):
		if end = t.wordEnd(offset); t.At(end) == '"' {
			switch t.Code[offset:end] {
			case "R", "LR", "uR", "UR", "u8R":
				return t.rawString(end)
			}
		}
		return Word, end
	case c == '"' || c == '\'':
		return t.quoted(offset)
	}
	return Punctuation, offset + 1
}

func (t *Text) wordEnd(offset int) int {
	for code := t.Code; offset < len(code) && IsWordByte(code[offset]); {
		offset++
	}
	return offset
}

func (t *Text) quoted(start int) (kind Kind, end int) {
	code := t.Code
	for end = start + 1; end < len(code) && code[end] != '\n'; end++ {
		if code[end] == code[start] {
			return Quoted, end + 1
		}
		if code[end] == '\\' && end+1 < len(code) && code[end+1] != '\n' {
			end++
		}
	}
	return OpenQuote, end
}

// rawString reads on from the quote after a prefix. With no delimiter and "(" there, the prefix is a word.
func (t *Text) rawString(quote int) (kind Kind, end int) {
	const maxDelimiter = 16
	rest := t.Code[quote+1:]
	open := strings.IndexAny(rest[:min(len(rest), maxDelimiter+1)], "( \t)\\\n")
	if open < 0 || rest[open] != '(' {
		return Word, quote
	}
	closer := ")" + rest[:open] + `"`
	for from := quote + 1 + open; ; from++ {
		n := strings.Index(t.Code[from:], closer)
		if n < 0 {
			return OpenRawString, len(t.Code)
		}
		// In a raw string a backslash joins no lines, so one that was removed from the closer spoils it.
		from += n
		if end = from + len(closer); t.SplicesBefore(from) == t.SplicesBefore(end-1) {
			return RawString, end
		}
	}
}

// hashes are the spellings of the token that starts a directive.
var hashes = [...]string{"#", "%:"}

// Hash returns the length of the "#" or "%:" at an offset, or 0. As a line's first token it starts a directive.
func (t *Text) Hash(offset int) int {
	for _, hash := range hashes {
		if strings.HasPrefix(t.Code[offset:], hash) {
			return len(hash)
		}
	}
	return 0
}
