package clangopts

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// An option is its name and any words that belong to it, as in "--param x=1".
type option []string

var (
	// passesOn matches the options whose value is another option.
	passesOn = regexp.MustCompile(`^(-X[^=]*|-mllvm)$`)
	// harmless matches the options of the preprocessor and of warnings. Clang takes any of those for any half, and
	// they must stay out of the trials, which have none of the library's headers.
	harmless = regexp.MustCompile(`^(-[DUIiM]|--include|-Wp,|-W[^,]*$|-w$|-pedantic)`)
)

// split groups words by their shape, which needs no list of the options that take a value.
func split(words []string) (options []option) {
	for _, word := range words {
		last := len(options) - 1
		if last >= 0 && (!strings.HasPrefix(word, "-") || len(options[last]) == 1 && passesOn.MatchString(options[last][0])) {
			options[last] = append(options[last], word)
		} else {
			options = append(options, option{word})
		}
	}
	return options
}

func (o option) isHarmless() bool { return harmless.MatchString(o[0]) }

func (o option) isIn(options []option) bool {
	return slices.ContainsFunc(options, func(other option) bool { return slices.Equal(o, other) })
}

func without(options, unwanted []option) []option {
	return slices.DeleteFunc(slices.Clone(options), func(o option) bool { return o.isIn(unwanted) })
}

// folder returns the folder that o names, if it is an option of this name.
func (o option) folder(name string) (string, bool) {
	folder, found := strings.CutPrefix(strings.Join(o, ""), name)
	return path.Clean(folder), found
}

// searchAsGCC drops -iquote for each system folder. GCC does, so headers there give no warning however they are
// included, and Bazel's feature external_include_paths relies on it. Clang would search the folder as the user's own.
func searchAsGCC(options []option) []option {
	system := map[string]bool{}
	for _, o := range options {
		if folder, ok := o.folder("-isystem"); ok {
			system[folder] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(options), func(o option) bool {
		folder, ok := o.folder("-iquote")
		return ok && system[folder]
	})
}
