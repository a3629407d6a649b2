package args

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// Limits on the response files of one command line.
const (
	MaxResponseDepth = 16
	MaxResponseFiles = 4096
	MaxResponseBytes = 64 << 20
)

// Expand replaces each @FILE by the words in that file, which may name more files. It also returns their paths.
func Expand(words []string) (expanded, files []string, err error) {
	e := expansion{bytesLeft: MaxResponseBytes}
	err = e.add(words, 0)
	return e.words, e.files, err
}

type expansion struct {
	words     []string
	files     []string
	bytesLeft int64
}

func (e *expansion) add(words []string, depth int) error {
	for _, word := range words {
		path, isFile := strings.CutPrefix(word, "@")
		if !isFile || isLabel(path) {
			e.words = append(e.words, word)
			continue
		}
		inner, err := e.read(path, depth)
		if err != nil {
			return fmt.Errorf("response file %s: %w", path, err)
		}
		if err := e.add(inner, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// isLabel tells @repo//package:name, less its first character, from a path.
func isLabel(text string) bool {
	repository, _, found := strings.Cut(text, "//")
	return found && !strings.Contains(repository, "/") && repository != "." && repository != ".."
}

func (e *expansion) read(path string, depth int) ([]string, error) {
	if depth >= MaxResponseDepth {
		return nil, fmt.Errorf("nested past the limit of %d levels", MaxResponseDepth)
	}
	if e.files = append(e.files, path); len(e.files) > MaxResponseFiles {
		return nil, fmt.Errorf("past the limit of %d response files", MaxResponseFiles)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, e.bytesLeft+1))
	if err != nil {
		return nil, err
	}
	if e.bytesLeft -= int64(len(text)); e.bytesLeft < 0 {
		return nil, fmt.Errorf("past the limit of %d bytes", MaxResponseBytes)
	}
	return Split(string(text))
}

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

// Join puts words together in a form that Split, ld.lld and nvlink all read back.
func Join(words []string, separator string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.ContainsAny(word, " \t\r\n'\"\\") {
			quoted[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
		}
	}
	return strings.Join(quoted, separator)
}
