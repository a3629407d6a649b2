package scan

import (
	"slices"
	"strings"

	"rules_offload/internal/csource"
)

// gnuAttributes maps the attributes that matter to their keywords, as in __attribute__((global)).
var gnuAttributes = map[string]token{
	"global": kwGlobal, "device": kwDevice, "host": kwHost, "constant": kwConstant, "managed": kwManaged,
	"shared": kwShared, "used": kwUsed,
}

// simplify takes pragmas and attributes out of expanded code, in place, and moves the traces along.
// It reports what the pragmas of OpenMP ask for. The lexer leaves a #pragma omp line between ompLine
// and ompLineEnd, so that its macros are expanded.
func (s *Scanner) simplify(tokens []token, traces []trace) (rest []token, found pragmas) {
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
			found |= askedBy(words)
		case t == kwPragma && at(tokens, i+1) == lParen && at(tokens, i+3) == rParen:
			words := strings.FieldsFunc(s.names.text(tokens[i+2]), func(r rune) bool { return r < 0x80 && !csource.IsWordByte(byte(r)) })
			found |= askedBy(words)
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
	return rest, found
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

// pragmas is a set of the things that pragmas of OpenMP ask for.
type pragmas uint8

const (
	offloading pragmas = 1 << iota
	threading
)

// threadConstructs start threads, or mean something only among them. "simd" and its like need no runtime.
var threadConstructs = strings.Fields("parallel for sections single master masked critical atomic barrier task taskloop threadprivate teams")

// askedBy tells "omp target ...", "omp declare target" and "omp begin declare target" from "omp parallel" and its like.
func askedBy(words []string) pragmas {
	switch n := slices.Index(words, "target"); {
	case len(words) < 2 || !strings.HasSuffix(words[0], "omp"):
	case n == 1 || n > 1 && words[n-1] == "declare":
		return offloading
	case slices.Contains(threadConstructs, words[1]):
		return threading
	}
	return 0
}

// isOpenMPString reports whether a string literal could be the operand of _Pragma for OpenMP.
func isOpenMPString(literal string) bool {
	return strings.HasPrefix(strings.TrimLeft(literal, "\" \t"), "omp")
}
