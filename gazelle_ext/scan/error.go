package scan

import "fmt"

// Error says why a file cannot be scanned.
type Error struct {
	Path string
	// Line is 0 when the fault is not on one line.
	Line   int
	Reason string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Path + ": " + e.Reason
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Reason)
}

// TooLarge returns the error for a file past [MaxFileSize], for a caller that has not read it.
func TooLarge(path string) error {
	return &Error{Path: path, Reason: fmt.Sprintf("is larger than %d MiB", MaxFileSize>>20)}
}

func tooDeep(what string) string {
	return fmt.Sprintf("%s nest more than %d deep", what, MaxNesting)
}
