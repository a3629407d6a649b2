package args

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"rules_offload/internal/shellwords"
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
	return shellwords.Split(string(text))
}

// Join puts words together in a form that [shellwords.Split], ld.lld and nvlink all read back.
func Join(words []string, separator string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.ContainsAny(word, " \t\r\n'\"\\") {
			quoted[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
		}
	}
	return strings.Join(quoted, separator)
}
