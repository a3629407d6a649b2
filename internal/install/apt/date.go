package apt

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

var dateLine = regexp.MustCompile(`(?m)^Date: (.*)$`)

// Date returns when Debian made the index, which a mirror may have held for long.
func (s *Suite) Date() (time.Time, error) {
	files, _ := filepath.Glob(filepath.Join(s.dir, "lists", "*Release")) // the pattern is valid
	for _, file := range files {
		text, err := os.ReadFile(file)
		if match := dateLine.FindSubmatch(text); err == nil && match != nil {
			return time.Parse("Mon, _2 Jan 2006 15:04:05 MST", string(match[1]))
		}
	}
	return time.Time{}, fmt.Errorf("apt's index in %s has no date", s.dir)
}
