package rulescuda

import (
	"fmt"
	"strings"
)

// Edit is a change for the user to make: lines First to Last of a file give way to New.
type Edit struct {
	First, Last int
	// Old is what stands there, on one line and perhaps shortened.
	Old string
	New []string
}

// formatEdits returns one message for the edits of a file, which reads like a diff.
func formatEdits(name string, edits []Edit) string {
	text := "Change " + name + ":"
	for _, e := range edits {
		place := fmt.Sprint(e.First)
		if e.Last > e.First {
			place = fmt.Sprintf("%d-%d", e.First, e.Last)
		}
		text += fmt.Sprintf("\n%7s - %s", place, e.Old)
		for _, line := range e.New {
			text += strings.TrimRight(fmt.Sprintf("\n%7s + %s", "", line), " ")
		}
	}
	return text
}
