package scan

import (
	"slices"
	"strings"
)

// takePragmas removes OpenMP's pragmas from expanded code, and reports whether one of them offloads.
// The lexer leaves a #pragma omp line between ompLine and ompLineEnd, so that its macros are expanded.
// It moves the traces along with the code.
func (s *Scanner) takePragmas(tokens []token, traces []trace) (rest []token, offloads bool) {
	if !slices.ContainsFunc(tokens, func(t token) bool { return t == ompLine || t == kwPragma }) {
		return tokens, false
	}
	for i := 0; i < len(tokens); i++ {
		for ; len(traces) > 0 && int(traces[0].position) <= i; traces = traces[1:] {
			traces[0].position = int32(len(rest))
		}
		var words []string
		switch {
		case tokens[i] == ompLine:
			for ; i < len(tokens) && tokens[i] != ompLineEnd; i++ {
				words = append(words, s.names.text(tokens[i]))
			}
		case tokens[i] == kwPragma && at(tokens, i+1) == lParen && at(tokens, i+3) == rParen:
			words = strings.FieldsFunc(s.names.text(tokens[i+2]), func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) })
			i += 3
		default:
			rest = append(rest, tokens[i])
		}
		// "target ...", "declare target" and "begin declare target". "omp parallel" and its like only use threads.
		if n := slices.Index(words, "target"); n > 0 && strings.HasSuffix(words[0], "omp") && (n == 1 || words[n-1] == "declare") {
			offloads = true
		}
	}
	return rest, offloads
}

// isOpenMPString reports whether a string literal could be the operand of _Pragma for OpenMP.
func isOpenMPString(literal string) bool {
	return strings.HasPrefix(strings.TrimLeft(literal, "\" \t"), "omp")
}
