// Package shellwords reads command lines and response files.
package shellwords

import (
	"errors"
	"fmt"
	"strings"
)

// Split divides text into words as a shell would, with quotes and backslashes but no expansions.
func Split(text string) ([]string, error) {
	if strings.Contains(text, "\x00") {
		return nil, errors.New("it holds a NUL byte, so it is binary or UTF-16; save it as UTF-8")
	}
	text = strings.TrimPrefix(text, "\ufeff")
	var words []string
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(text):
			if strings.HasPrefix(text[i+1:], "\r\n") {
				i++
			}
			if i++; text[i] != '\n' {
				word, started = append(word, text[i]), true
			}
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote, started = c, true
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			if started {
				words, word, started = append(words, string(word)), word[:0], false
			}
		default:
			word, started = append(word, c), true
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("a %c is never closed", quote)
	}
	if started {
		words = append(words, string(word))
	}
	return words, nil
}
