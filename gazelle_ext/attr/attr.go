// Package attr edits the list attributes of rules that people have also edited.
//
// An attribute is a sum of terms. Only a term that is a plain list is ever changed, so that glob(),
// select(), variables and comments survive. Gazelle's own merger gives up on most of those.
package attr

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"
	bzl "github.com/bazelbuild/buildtools/build"
)

// Syntax is how an attribute is written.
type Syntax struct {
	// Kept is set when it is marked "# keep".
	Kept bool
	// Computed is set when it is anything but a plain list.
	Computed bool
	// Chosen is set when a conditional expression picks a part of it, so that evaluating it shows one side only.
	Chosen bool

	droppable map[string]bool
}

// Describe returns how a rule, which may be nil, writes an attribute.
func Describe(r *rule.Rule, key string) Syntax {
	if r == nil || r.Attr(key) == nil {
		return Syntax{}
	}
	s := Syntax{Kept: Kept(r, key)}
	for _, term := range Terms(r.Attr(key)) {
		list, isList := term.(*bzl.ListExpr)
		if !isList {
			s.Computed = true
			bzl.Walk(term, func(x bzl.Expr, _ []bzl.Expr) {
				_, chosen := x.(*bzl.ConditionalExpr)
				s.Chosen = s.Chosen || chosen
			})
			continue
		}
		for _, element := range list.List {
			if text, ok := element.(*bzl.StringExpr); !ok {
				s.Computed = true
			} else if !s.Kept && !asksToStay(text) {
				if s.droppable == nil {
					s.droppable = map[string]bool{}
				}
				_, repeated := s.droppable[text.Value]
				s.droppable[text.Value] = !repeated
			}
		}
	}
	return s
}

// asksToStay reports whether a comment on a string has the word "keep", as those for other tools do too.
func asksToStay(text *bzl.StringExpr) bool {
	return slices.ContainsFunc(slices.Concat(text.Before, text.Suffix), func(c bzl.Comment) bool { return keepWord.MatchString(c.Token) })
}

var keepWord = regexp.MustCompile(`(?i)\bkeep\b`)

// CanDrop reports whether [Edit] can remove a string.
func (s Syntax) CanDrop(text string) bool { return s.droppable[text] }

// Spell returns an attribute's expression as text, or "" for a rule that is nil.
func Spell(r *rule.Rule, key string) string {
	if r == nil || r.Attr(key) == nil {
		return ""
	}
	return bzl.FormatString(r.Attr(key))
}

// Branches returns the dict of a select(), or nil for any other expression.
func Branches(x bzl.Expr) *bzl.DictExpr {
	if call, ok := x.(*bzl.CallExpr); ok && len(call.List) > 0 {
		if name, ok := call.X.(*bzl.Ident); ok && name.Name == "select" {
			dict, _ := call.List[0].(*bzl.DictExpr)
			return dict
		}
	}
	return nil
}

// Kept reports whether an attribute is marked "# keep".
func Kept(r *rule.Rule, key string) bool {
	comments := r.AttrComments(key)
	return comments != nil && (rule.ShouldKeep(&bzl.CommentBlock{Comments: *comments}) || rule.ShouldKeep(r.Attr(key)))
}

// Terms splits a sum. None has no terms.
func Terms(x bzl.Expr) []bzl.Expr {
	if sum, ok := x.(*bzl.BinaryExpr); ok && sum.Op == "+" {
		return append(Terms(sum.X), Terms(sum.Y)...)
	}
	if name, ok := x.(*bzl.Ident); x == nil || ok && name.Name == "None" {
		return nil
	}
	return []bzl.Expr{x}
}

// SetTerms sets an attribute to a sum, and deletes it when there are no terms.
func SetTerms(r *rule.Rule, key string, terms []bzl.Expr) {
	if len(terms) == 0 {
		r.DelAttr(key)
		return
	}
	var sum bzl.Expr
	for _, term := range terms {
		switch term.(type) {
		case *bzl.ConditionalExpr, *bzl.BinaryExpr: // these bind more loosely than a sum may
			if len(terms) > 1 {
				term = &bzl.ParenExpr{X: term}
			}
		}
		if sum != nil {
			term = &bzl.BinaryExpr{X: sum, Op: "+", Y: term}
		}
		sum = term
	}
	r.SetAttr(key, sum)
}

// Edit removes some strings, and then adds some. It leaves alone what is marked "# keep", and an
// attribute that needs no change.
func Edit(r *rule.Rule, key string, add, drop []string) {
	if Kept(r, key) {
		return
	}
	terms := Terms(r.Attr(key))
	changed := len(add) > 0
	var first *bzl.ListExpr
	for _, term := range terms {
		list, ok := term.(*bzl.ListExpr)
		if !ok {
			continue
		}
		if first == nil {
			first = list
		}
		list.List = slices.DeleteFunc(list.List, func(x bzl.Expr) bool {
			s, ok := x.(*bzl.StringExpr)
			dropped := ok && !rule.ShouldKeep(s) && slices.Contains(drop, s.Value)
			changed = changed || dropped
			return dropped
		})
	}
	if !changed {
		return
	}
	if first == nil {
		first = &bzl.ListExpr{}
		terms = slices.Insert(terms, 0, bzl.Expr(first))
	}
	for _, value := range add {
		first.List = append(first.List, &bzl.StringExpr{Value: value, Token: strconv.Quote(value)}) // with no token, letters beyond ASCII would be escaped
	}
	if len(add) > 0 {
		first.ForceMultiLine = first.ForceMultiLine || len(terms) > 1
		bzl.SortStringList(first)
	}
	SetTerms(r, key, slices.DeleteFunc(terms, func(term bzl.Expr) bool {
		list, ok := term.(*bzl.ListExpr)
		return ok && len(list.List) == 0
	}))
}

// AddWhen adds strings to branches of an attribute's first select(), which it makes if there is none.
func AddWhen(r *rule.Rule, key string, byCondition map[string][]string) {
	if Kept(r, key) || len(byCondition) == 0 {
		return
	}
	terms := Terms(r.Attr(key))
	wanted := rule.SelectStringListValue(byCondition)
	// One that tests something else than these conditions could come to match twice.
	i := slices.IndexFunc(terms, func(term bzl.Expr) bool {
		return hasPlainBranches(Branches(term), wanted) && len(term.(*bzl.CallExpr).List) == 1 && strings.Contains(bzl.FormatString(term), DefaultCondition)
	})
	if i < 0 {
		i, terms = len(terms), append(terms, nil)
	} else {
		for _, branch := range Branches(terms[i]).List {
			condition := branch.Key.(*bzl.StringExpr).Value
			for _, element := range branch.Value.(*bzl.ListExpr).List {
				wanted[condition] = append(wanted[condition], element.(*bzl.StringExpr).Value)
			}
		}
	}
	wanted[DefaultCondition] = slices.Clip(wanted[DefaultCondition])
	terms[i] = wanted.BzlExpr()
	for _, branch := range Branches(terms[i]).List {
		// The branch of a platform is laid out as gazelle_cc does.
		if list := branch.Value.(*bzl.ListExpr); len(list.List) == 0 || strings.Contains(branch.Key.(*bzl.StringExpr).Value, BackendCondition) {
			list.ForceMultiLine = len(list.List) > 1
		}
	}
	if first, ok := terms[0].(*bzl.ListExpr); ok {
		first.ForceMultiLine = true
	}
	SetTerms(r, key, terms)
}

// EmptyBranches returns a branch with no string for each condition. With [AddWhen] they keep those
// conditions from what is added to the default.
func EmptyBranches(conditions []string) map[string][]string {
	branches := map[string][]string{}
	for _, condition := range conditions {
		branches[condition] = []string{}
	}
	return branches
}

// Choice is a select() of one string for each condition.
type Choice map[string]string

// BzlExpr returns the call, with the default last.
func (c Choice) BzlExpr() bzl.Expr {
	dict := &bzl.DictExpr{ForceMultiLine: true}
	conditions := slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(condition string) bool { return condition == DefaultCondition })
	for _, condition := range append(conditions, DefaultCondition) {
		if value, found := c[condition]; found {
			dict.List = append(dict.List, &bzl.KeyValueExpr{Key: &bzl.StringExpr{Value: condition}, Value: &bzl.StringExpr{Value: value}})
		}
	}
	return &bzl.CallExpr{X: &bzl.Ident{Name: "select"}, List: []bzl.Expr{dict}}
}

// BackendCondition stands between the repository and the name of a back end, in a key of a select().
const BackendCondition = "//rules:backend_is_"

// Backends returns the names of the back ends that have their own branches in an attribute of a rule, which may be nil.
func Backends(r *rule.Rule, key string) (names []string) {
	if r == nil {
		return nil
	}
	for _, term := range Terms(r.Attr(key)) {
		if branches := Branches(term); branches != nil {
			for _, branch := range branches.List {
				if _, name, found := strings.Cut(strings.Trim(bzl.FormatString(branch.Key), `"'`), BackendCondition); found {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// DefaultCondition is the key of a select() that matches when no other does.
const DefaultCondition = "//conditions:default"

// hasPlainBranches reports whether a select() has only the given conditions and lists of strings with no comments.
func hasPlainBranches(branches *bzl.DictExpr, conditions map[string][]string) bool {
	if branches == nil {
		return false
	}
	plain := true
	bzl.Walk(branches, func(x bzl.Expr, _ []bzl.Expr) {
		switch x := x.(type) {
		case *bzl.KeyValueExpr:
			key, isString := x.Key.(*bzl.StringExpr)
			_, isList := x.Value.(*bzl.ListExpr)
			plain = plain && isString && isList && (key.Value == DefaultCondition || conditions[key.Value] != nil)
		case *bzl.DictExpr, *bzl.ListExpr, *bzl.StringExpr:
		default:
			plain = false
		}
		plain = plain && len(x.Comment().Before)+len(x.Comment().Suffix) == 0
	})
	return plain
}
