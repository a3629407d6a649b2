// Package report gathers warnings, and prints them by cause so that they fit a screen.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Cause is a kind of warning. It completes the sentence "N more warnings of ...".
type Cause string

// The causes.
const (
	BadFile    Cause = "files that cannot be scanned"
	Unreadable Cause = "BUILD files that cannot be evaluated"
	Directive  Cause = "directives"
	Ambiguous  Cause = "headers and symbols with two providers"
	Unresolved Cause = "includes that nothing provides"
	LeftOut    Cause = "files that got no rule"
	Withheld   Cause = "dependencies that were not added"
	Cycle      Cause = "cycles"
	Language   Cause = "languages"
	RDC        Cause = "rdc"
	Removed    Cause = "removed rules"
	Merged     Cause = "merged rules"
)

// Warning is one thing that the user should know.
type Warning struct {
	Cause Cause
	// Folder is the path of the folder whose update prints it.
	Folder string
	// Cure is the same for the warnings of a cause that one edit would end. It may be empty.
	Cure string
	Text string
	// Fatal is set when the run must fail.
	Fatal bool
}

// New returns a warning with no shared cure.
func New(cause Cause, folder, format string, args ...any) Warning {
	return Warning{Cause: cause, Folder: folder, Text: fmt.Sprintf(format, args...)}
}

// The size of the screen that [Summarize] aims to stay within.
const (
	ScreenLines   = 40
	ScreenColumns = 120
)

// All returns the text of each warning, once.
func All(warnings []Warning) (texts []string) {
	for _, w := range distinct(warnings) {
		texts = append(texts, w.Text)
	}
	return texts
}

func distinct(warnings []Warning) []Warning {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(warnings), func(w Warning) bool {
		repeated := seen[w.Text]
		seen[w.Text] = true
		return repeated
	})
}

// cure stands for the warnings that share one.
type cure struct {
	text  string
	count int
}

type section struct {
	cause Cause
	cures []*cure
	shown int
}

// Summarize returns one message for each cure, the commonest of each cause first. The causes take
// turns until the screen is full, and each then says how much it left out. flag is the option that prints all.
func Summarize(warnings []Warning, flag string) (messages []string) {
	sections := byCause(distinct(warnings))
	room := ScreenLines - len(sections)
	for added := true; added; {
		added = false
		for _, s := range sections {
			if s.shown == len(s.cures) {
				continue
			}
			if lines := linesOf(s.cures[s.shown].text); lines <= room || s.shown == 0 {
				room, s.shown, added = room-lines, s.shown+1, true
			}
		}
	}
	for _, s := range sections {
		hidden := 0
		for i, c := range s.cures {
			if i >= s.shown {
				hidden += c.count
			} else if first, rest, found := strings.Cut(c.text, "\n"); c.count == 1 {
				messages = append(messages, c.text)
			} else if found {
				messages = append(messages, fmt.Sprintf("%s (the same for %d more)\n%s", first, c.count-1, rest))
			} else {
				messages = append(messages, fmt.Sprintf("%s (the same for %d more)", first, c.count-1))
			}
		}
		if hidden > 0 {
			messages = append(messages, fmt.Sprintf("%d more warnings of %s. %s prints them.", hidden, s.cause, flag))
		}
	}
	return messages
}

// linesOf counts the lines that a message takes on a screen of ScreenColumns.
func linesOf(text string) (count int) {
	for _, line := range strings.Split(text, "\n") {
		count += 1 + len(line)/ScreenColumns
	}
	return count
}

func byCause(warnings []Warning) (sections []*section) {
	cures := map[[2]string]*cure{}
	for _, w := range warnings {
		i := slices.IndexFunc(sections, func(s *section) bool { return s.cause == w.Cause })
		if i < 0 {
			i, sections = len(sections), append(sections, &section{cause: w.Cause})
		}
		key := [2]string{string(w.Cause), cmp.Or(w.Cure, w.Text)}
		if cures[key] == nil {
			cures[key] = &cure{text: w.Text}
			sections[i].cures = append(sections[i].cures, cures[key])
		}
		cures[key].count++
	}
	for _, s := range sections {
		slices.SortStableFunc(s.cures, func(a, b *cure) int { return b.count - a.count })
	}
	return sections
}

// List joins some names for a message, and counts those past the first few.
func List(names []string) string {
	const shown = 4
	if len(names) > shown {
		names = append(names[:shown-1:shown-1], fmt.Sprintf("%d more", len(names)-shown+1))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
