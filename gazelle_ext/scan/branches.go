package scan

import (
	"slices"
	"strings"
)

// Branch is a stretch of a file under the same conditions, as it is written. No macro is expanded.
type Branch struct {
	// Line is that of its #if, #elif or #else, and 0 for what is under no conditional.
	Line int
	// Tests lists the macros that decide whether it is taken, those of the conditionals around it included.
	// Wants lists those of them that lead to it when they are set.
	Tests, Wants []string
	// Compares is set when one of those conditions does more than ask whether macros are set.
	Compares bool
	// DeviceCode is set when its code, or a macro that it defines, has a launch, a qualifier of device code or a target region.
	DeviceCode bool
	Includes   []*Include
	// Defines lists the macros that it defines.
	Defines []string
}

// Branches returns the branches of f. The first is for what is under no conditional, and an include guard
// tests nothing.
func (s *Scanner) Branches(f *File) []Branch {
	type level struct {
		branch int
		// passed holds what follows from not taking the earlier branches of its conditional.
		passed Branch
	}
	all, open := []Branch{{}}, []level{{}}
	for i := range f.directives {
		d, top := &f.directives[i], &open[len(open)-1]
		in := &all[top.branch]
		if i > 0 && in.Wants != nil {
			s.unpacked = span{f, f.directives[i-1].offset, d.offset}.code().appendTo(s.unpacked[:0])
			in.DeviceCode = in.DeviceCode || s.hasDeviceCode(s.unpacked)
		}
		switch d.kind {
		case dirIf, dirElif:
			if d.kind == dirIf {
				open = append(open, level{passed: Branch{Tests: in.Tests, Wants: in.Wants, Compares: in.Compares}})
				top = &open[len(open)-1]
			}
			taken := top.passed
			if i > 0 || f.guard == none {
				taken, top.passed = s.fork(top.passed, d.macro.body)
			}
			taken.Line, top.branch = int(d.line), len(all)
			all = append(all, taken)
		case dirEndif:
			open = open[:len(open)-1]
		case dirDefine:
			in.Defines, in.DeviceCode = append(in.Defines, s.names.text(d.macro.name)), in.DeviceCode || s.hasDeviceCode(d.macro.body)
		case dirInclude:
			if d.macro == nil {
				in.Includes = append(in.Includes, f.Includes[d.next])
			}
		}
	}
	return all
}

func (s *Scanner) hasDeviceCode(code []token) bool {
	for i, t := range code {
		if t == kwGlobal || t == kwDevice || t == chevrons || s.names.is(t, launcher) || t == ompLine && s.names.text(at(code, i+1)) == "target" {
			return true
		}
	}
	return false
}

// fork returns what is known where a condition holds, and where it does not.
func (s *Scanner) fork(before Branch, condition []token) (holds, fails Branch) {
	holds, fails = before, before
	negations := []bool{false} // one for each open parenthesis
	negated := false
	for i := 0; i < len(condition); i++ {
		t := condition[i]
		switch text := s.names.text(t); {
		case strings.HasPrefix(text, "__has_") && at(condition, i+1) == lParen: // its argument is no macro
			holds.Tests, i = append(slices.Clip(holds.Tests), text), closing(condition, i+1)
		case t == logicalNot:
			negated = !negated
		case t == idDefined, t == kwTrue:
		case t == lParen:
			negations = append(negations, negated)
		case t == rParen || text == "&&" || text == "||":
			if t == rParen && len(negations) > 1 {
				negations = negations[:len(negations)-1]
			}
			negated = negations[len(negations)-1]
		case s.names.is(t, identifier):
			holds.Tests = append(slices.Clip(holds.Tests), text)
			if negated {
				fails.Wants = append(slices.Clip(fails.Wants), text)
			} else {
				holds.Wants = append(slices.Clip(holds.Wants), text)
			}
		default:
			holds.Compares = true
		}
	}
	fails.Tests, fails.Compares = holds.Tests, holds.Compares
	return holds, fails
}
