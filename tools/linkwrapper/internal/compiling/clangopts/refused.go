package clangopts

import (
	"slices"
	"strings"
)

// A trial compiles with some options, and returns whether that went well, and the compiler's messages.
type trial func(options []option) (ok bool, messages string)

// refused returns the options without which a trial goes well. It returns none if the trial fails for another reason,
// which the real compile will then report.
func (try trial) refused(options []option) []option {
	ok, messages := try(options)
	if ok {
		return nil
	}
	// Clang quotes most options that it refuses, which saves a search.
	quoted := slices.DeleteFunc(slices.Clone(options), func(o option) bool { return !isBlamed(o, messages) })
	if len(quoted) > 0 {
		return append(quoted, try.refused(without(options, quoted))...)
	}
	if ok, _ := try(nil); !ok {
		return nil
	}
	// An option may have failed only for want of a later one.
	refused := try.search(nil, options)
	for _, o := range slices.Clone(refused) {
		others := without(refused, []option{o})
		if ok, _ := try(without(options, others)); ok {
			refused = others
		}
	}
	return refused
}

// isBlamed reports whether an error is about an option. Later quotes in its line are advice, or name a conflicting one.
func isBlamed(o option, messages string) bool {
	for line := range strings.Lines(messages) {
		if _, text, found := strings.Cut(line, "error: "); found {
			if _, quote, _ := strings.Cut(text, "'"); strings.HasPrefix(quote, strings.Join(o, " ")+"'") {
				return true
			}
		}
	}
	return false
}

// search halves the candidates, which fail when added to the accepted options, until it has those at fault.
func (try trial) search(accepted, candidates []option) (refused []option) {
	if len(candidates) <= 1 {
		return candidates
	}
	for _, half := range [][]option{candidates[:len(candidates)/2], candidates[len(candidates)/2:]} {
		if ok, _ := try(slices.Concat(accepted, half)); !ok {
			refused = append(refused, try.search(accepted, half)...)
		}
		accepted = slices.Concat(accepted, without(half, refused))
	}
	return refused
}
