package backend

import (
	"fmt"
	"slices"

	"rules_offload/gazelle_ext/attr"
	"rules_offload/gazelle_ext/scan"
)

// Set is a set of back ends.
type Set uint8

// Only returns the set that holds b alone.
func (b Backend) Only() Set { return 1 << b }

// Parse returns the set of the back ends that have some names. "cc", its language, stands for "cpu".
func Parse(names []string) (s Set, err error) {
	for _, name := range names {
		b, known := Named(name)
		if !known && name != scan.CC.String() {
			return 0, fmt.Errorf("%q is not one of cuda, hip, openmp, cpu", name)
		}
		s |= b.Only()
	}
	return s, nil
}

// Of returns the back ends that compile in some languages.
func Of(languages ...scan.Language) (s Set) {
	for b := range Count {
		if slices.Contains(languages, b.Language()) {
			s |= b.Only()
		}
	}
	return s
}

// Has reports whether s holds b.
func (s Set) Has(b Backend) bool { return s&b.Only() != 0 }

// IsChoice reports whether s holds more than one.
func (s Set) IsChoice() bool { return s&(s-1) != 0 }

// List returns those of s, with the CPU last.
func (s Set) List() (all []Backend) {
	for b := range Count {
		if s.Has(b) {
			all = append(all, b)
		}
	}
	return all
}

// Languages returns the language of each.
func (s Set) Languages() (all []scan.Language) {
	for _, b := range s.List() {
		all = append(all, b.Language())
	}
	return all
}

// Conditions returns the key of each in a select() among those of another set.
func (s Set) Conditions(among Set, repo string) (all []string) {
	for _, b := range s.List() {
		all = append(all, b.Condition(among.List(), repo))
	}
	return all
}

// Keyed returns those that have a key of their own in a select() among s. The other takes the default branch.
func (s Set) Keyed() (keyed Set) {
	for _, b := range s.List() {
		if b.Condition(s.List(), "") != attr.DefaultCondition {
			keyed |= b.Only()
		}
	}
	return keyed
}
