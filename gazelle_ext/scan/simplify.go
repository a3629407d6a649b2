package scan

import (
	"slices"
	"strings"
)

// gnuAttributes maps the attributes that matter to their keywords, as in __attribute__((global)).
var gnuAttributes = map[string]token{
	"global": kwGlobal, "device": kwDevice, "host": kwHost, "constant": kwConstant, "managed": kwManaged,
	"shared": kwShared, "used": kwUsed,
}

// simplify takes pragmas and attributes out of expanded code, in place, and moves the traces along.
// It reports whether a pragma of OpenMP offloads. The lexer leaves a #pragma omp line between ompLine
// and ompLineEnd, so that its macros are expanded.
func (s *Scanner) simplify(tokens []token, traces []trace) (rest []token, offloads bool) {
	rest = tokens[:0]
	for i := 0; i < len(tokens); i++ {
		for ; len(traces) > 0 && int(traces[0].position) <= i; traces = traces[1:] {
			traces[0].position = int32(len(rest))
		}
		switch t := tokens[i]; {
		case t == ompLine:
			var words []string
			for ; i < len(tokens) && tokens[i] != ompLineEnd; i++ {
				words = append(words, s.names.text(tokens[i]))
			}
			offloads = offloads || isOffloading(words)
		case t == kwPragma && at(tokens, i+1) == lParen && at(tokens, i+3) == rParen:
			words := strings.FieldsFunc(s.names.text(tokens[i+2]), func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) })
			offloads = offloads || isOffloading(words)
			i += 3
		case t == lBracket && at(tokens, i+1) == lBracket:
			i = closing(tokens, i)
		case t == kwAttribute && at(tokens, i+1) == lParen:
			end := closing(tokens, i+1)
			rest, i = s.appendAttribute(rest, tokens[i:end+1]), end
		default:
			rest = append(rest, t)
		}
	}
	return rest, offloads
}

// appendAttribute adds the keywords that an __attribute__ stands for.
func (s *Scanner) appendAttribute(out, attribute []token) []token {
	if slices.Contains(attribute, idCleanup) { // it calls a function
		return append(out, attribute...)
	}
	for _, t := range attribute {
		if keyword, ok := gnuAttributes[strings.Trim(s.names.text(t), "_")]; ok {
			out = append(out, keyword)
		}
	}
	return out
}

// isOffloading recognizes "omp target ...", "omp declare target" and "omp begin declare target".
// "omp parallel" and its like only use threads.
func isOffloading(words []string) bool {
	n := slices.Index(words, "target")
	return n > 0 && strings.HasSuffix(words[0], "omp") && (n == 1 || words[n-1] == "declare")
}

// isOpenMPString reports whether a string literal could be the operand of _Pragma for OpenMP.
func isOpenMPString(literal string) bool {
	return strings.HasPrefix(strings.TrimLeft(literal, "\" \t"), "omp")
}
