package rulescuda

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Advice returns the messages for the user: the warnings, what to translate by hand, and last the lines to change.
func (m *Migration) Advice() (messages []string) {
	if len(m.Texts)+len(m.Edits)+len(m.ByHand) == 0 && !m.unfinished {
		messages = append(messages, "Nothing is left to translate from rules_cuda.")
	}
	var texts []string
	places := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(m.Warnings)) {
		for _, group := range byText(m.Warnings[name]) {
			if places[group.text] == nil {
				texts = append(texts, group.text)
			}
			places[group.text] = append(places[group.text], name+":"+group.lines)
		}
	}
	for _, text := range texts {
		messages = append(messages, strings.Join(places[text], ", ")+": "+text)
	}
	for _, name := range slices.Sorted(maps.Keys(m.ByHand)) {
		text := fmt.Sprintf("Translate %s by hand, since it holds macros or is for another repository:", name)
		for _, group := range byText(m.ByHand[name]) {
			text += fmt.Sprintf("\n%7s: %s", group.lines, group.text)
		}
		messages = append(messages, text)
	}
	for _, name := range slices.Sorted(maps.Keys(m.Edits)) {
		messages = append(messages, formatEdits(name, m.Edits[name]))
	}
	if m.archsUnset && len(m.Texts) > 0 {
		messages = append(messages, fmt.Sprintf("No .bazelrc line chooses GPUs, so the default ones are built. To name yours: build --%s=sm_80,sm_90", m.repos.rule("archs")))
	}
	if m.unfinished {
		messages = append(messages, "The files above that still use rules_cuda need it until they are translated. Then run Gazelle again, for the device links of the programs that use them.")
	}
	return messages
}

// noteGroup is a text with all the lines of a file that it is about.
type noteGroup struct{ text, lines string }

func byText(notes []Note) (groups []noteGroup) {
	for _, note := range slices.Compact(slices.Clone(notes)) {
		if i := slices.IndexFunc(groups, func(g noteGroup) bool { return g.text == note.Text }); i >= 0 {
			groups[i].lines += fmt.Sprint(",", note.Line)
		} else {
			groups = append(groups, noteGroup{note.Text, fmt.Sprint(note.Line)})
		}
	}
	return groups
}
