package scan

import "encoding/binary"

// packed is a run of tokens as varints. A file's code is kept for the whole run, and the commonest
// tokens take one byte this way.
type packed []byte

func (p packed) with(tokens ...token) packed {
	for _, t := range tokens {
		p = binary.AppendUvarint(p, uint64(t))
	}
	return p
}

// appendTo unpacks p at the end of tokens.
func (p packed) appendTo(tokens []token) []token {
	for len(p) > 0 {
		t, size := binary.Uvarint(p)
		tokens, p = append(tokens, token(t)), p[size:]
	}
	return tokens
}

// span is a stretch of a file's code, between two directives.
type span struct {
	file       *File
	start, end int32
}

func (s span) code() packed { return s.file.code[s.start:s.end] }
