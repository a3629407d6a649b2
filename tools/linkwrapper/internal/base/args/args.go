// Package args parses linker-style command lines, in which options and inputs mix and their order matters.
package args

import (
	"errors"
	"fmt"
	"strings"
)

// UsageError is a mistake in the command line itself.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usagef returns a UsageError.
func Usagef(format string, values ...any) error { return UsageError{fmt.Errorf(format, values...)} }

// ErrHelp is returned for -h and --help.
var ErrHelp = errors.New("help was asked for")

type option struct {
	takesValue bool
	apply      func(value string, words []string) error
}

// Set is the options of one verb. The zero value has none.
//
// An option's names are separated by spaces: "-o --output". A value follows as the next word or
// after "=", and for a one-letter option also directly, as in -lm.
type Set struct {
	// Positional receives each word that is not an option.
	Positional func(string)
	// Unknown, if set, receives an unknown option and the words after it, and returns how many of those it took.
	Unknown func(word string, rest []string) (taken int, err error)

	options  map[string]option
	required []func() error
}

// Raw adds an option whose function also receives the words as they were written.
func (s *Set) Raw(names string, takesValue bool, apply func(value string, words []string) error) {
	if s.options == nil {
		s.options = map[string]option{}
	}
	for name := range strings.FieldsSeq(names) {
		s.options[name] = option{takesValue, apply}
	}
}

// Value adds an option that takes a value.
func (s *Set) Value(names string, apply func(string) error) {
	s.Raw(names, true, func(value string, _ []string) error { return apply(value) })
}

// Switch adds an option without a value, which sets *p to the given state.
func (s *Set) Switch(names string, p *bool, state bool) {
	s.Raw(names, false, func(string, []string) error { *p = state; return nil })
}

// String adds an option whose last value is kept.
func (s *Set) String(names string, p *string) {
	s.Value(names, func(value string) error { *p = value; return nil })
}

// Required is String for an option that must be given.
func (s *Set) Required(names string, p *string) {
	s.String(names, p)
	s.required = append(s.required, func() error {
		if *p == "" {
			return Usagef("%s is required", strings.Fields(names)[0])
		}
		return nil
	})
}

// List adds an option that may be repeated.
func (s *Set) List(names string, p *[]string) {
	s.Value(names, func(value string) error { *p = append(*p, value); return nil })
}

// Parse applies the words in order. Every word after "--" is positional.
func (s *Set) Parse(words []string) error {
	for literal := false; len(words) > 0; {
		var err error
		taken := 1
		switch word := words[0]; {
		case !literal && word == "--":
			literal = true
		case !literal && (word == "-h" || word == "--help"):
			return ErrHelp
		case !literal && strings.HasPrefix(word, "-"):
			taken, err = s.parseOption(words)
		case s.Positional == nil:
			err = Usagef("unexpected argument %q", word)
		default:
			s.Positional(word)
		}
		if err != nil {
			return err
		}
		words = words[taken:]
	}
	for _, check := range s.required {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) parseOption(words []string) (taken int, err error) {
	word := words[0]
	name, value, joined := strings.Cut(word, "=")
	o, known := s.options[name]
	if !known && len(word) > 2 && s.options[word[:2]].takesValue {
		name, value, joined = word[:2], word[2:], true
		o, known = s.options[name]
	}
	taken = 1
	switch {
	case !known && s.Unknown != nil:
		more, err := s.Unknown(word, words[1:])
		return 1 + more, err
	case !known:
		return 0, Usagef("unknown option %s", name)
	case joined && !o.takesValue:
		return 0, Usagef("%s takes no value", name)
	case !joined && o.takesValue && len(words) < 2:
		return 0, Usagef("%s needs a value", name)
	case !joined && o.takesValue:
		value, taken = words[1], 2
	}
	if err = o.apply(value, words[:taken]); err != nil {
		err = Usagef("%s: %w", name, err)
	}
	return taken, err
}
