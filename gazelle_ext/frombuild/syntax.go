package frombuild

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/attr"
	"rules_offload/gazelle_ext/backend"
)

// call is a rule as it is being written.
type call struct {
	*mover
	expr *bzl.CallExpr
	// varies is set once an attribute differs between back ends.
	varies bool
}

func (m *mover) newCall(kind, name string) *call {
	c := &call{mover: m, expr: &bzl.CallExpr{X: &bzl.Ident{Name: kind}, ForceMultiLine: true}}
	c.set("name", text(name))
	return c
}

func (c *call) kind() string { return c.expr.X.(*bzl.Ident).Name }

// set sets an attribute to a sum, unless all its terms are nil.
func (c *call) set(key string, terms ...bzl.Expr) {
	if value := sum(terms...); value != nil {
		c.expr.List = append(c.expr.List, &bzl.AssignExpr{LHS: &bzl.Ident{Name: key}, Op: "=", RHS: value})
	}
}

// sum adds up the terms that are not nil, with lists that follow one another made one.
func sum(terms ...bzl.Expr) (total bzl.Expr) {
	for _, term := range terms {
		first, isList := total.(*bzl.ListExpr)
		if more, ok := term.(*bzl.ListExpr); ok && isList {
			total = &bzl.ListExpr{List: slices.Concat(first.List, more.List)}
		} else if total == nil || isList && first.List == nil && term != nil {
			total = term
		} else if term != nil {
			total = &bzl.BinaryExpr{X: total, Op: "+", Y: term}
		}
	}
	return total
}

func text(value string) bzl.Expr {
	s := &bzl.StringExpr{Value: value}
	if quoted := strconv.Quote(value); quoted == `"`+value+`"` {
		s.Token = quoted // with no token, letters beyond ASCII would be escaped
	}
	return s
}

func boolean(value bool) bzl.Expr {
	if value {
		return &bzl.Ident{Name: "True"}
	}
	return &bzl.Ident{Name: "False"}
}

func list(values []string) *bzl.ListExpr {
	l := &bzl.ListExpr{}
	for _, value := range values {
		l.List = append(l.List, text(value))
	}
	return l
}

// listOrNil is list for a term of a sum.
func listOrNil(values []string) bzl.Expr {
	if len(values) == 0 {
		return nil
	}
	return list(values)
}

func dict(values map[string]string) *bzl.DictExpr {
	d := &bzl.DictExpr{ForceMultiLine: len(values) > 1}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		d.List = append(d.List, &bzl.KeyValueExpr{Key: text(key), Value: text(values[key])})
	}
	return d
}

// choose returns the value that some back ends share, or a select() of theirs. It matters in no other.
func (c *call) choose(among []backend.Backend, value func(backend.Backend) bzl.Expr) bzl.Expr {
	if len(among) == 0 {
		return nil
	}
	condition := func(b backend.Backend) string { return b.Condition(c.backends, c.Existing.RulesRepo) }
	usual := among[len(among)-1]
	if i := slices.IndexFunc(among, func(b backend.Backend) bool { return condition(b) == attr.DefaultCondition }); i >= 0 {
		usual = among[i]
	}
	branches := &bzl.DictExpr{ForceMultiLine: true}
	for _, b := range among {
		if bzl.FormatString(value(b)) != bzl.FormatString(value(usual)) {
			branches.List = append(branches.List, &bzl.KeyValueExpr{Key: text(condition(b)), Value: value(b)})
		}
	}
	if branches.List == nil {
		return value(usual)
	}
	c.varies = true
	branches.List = append(branches.List, &bzl.KeyValueExpr{Key: text(attr.DefaultCondition), Value: value(usual)})
	return &bzl.CallExpr{X: &bzl.Ident{Name: "select"}, List: []bzl.Expr{branches}}
}

// lists returns the terms of a list: what some back ends share, and a select() of the rest. -I options keep their order.
func (c *call) lists(among []backend.Backend, values func(backend.Backend) []string) []bzl.Expr {
	return c.listsAs(listOrNil, among, values)
}

// listsAs is lists, with a function that spells each list, or returns nil for an empty one.
func (c *call) listsAs(spell func([]string) bzl.Expr, among []backend.Backend, values func(backend.Backend) []string) []bzl.Expr {
	if len(among) == 0 {
		return nil
	}
	var all each[[]string]
	for _, b := range among {
		all[b] = values(b)
	}
	alike := !slices.ContainsFunc(among, func(b backend.Backend) bool { return !slices.Equal(all[b], all[among[0]]) })
	shared := slices.DeleteFunc(slices.Clone(all[among[0]]), func(value string) bool {
		return !alike && strings.HasPrefix(value, "-I") || slices.ContainsFunc(among, func(b backend.Backend) bool { return !slices.Contains(all[b], value) })
	})
	rest := c.choose(among, func(b backend.Backend) bzl.Expr {
		return sum(list(nil), spell(slices.DeleteFunc(slices.Clone(all[b]), func(value string) bool { return slices.Contains(shared, value) })))
	})
	if l, plain := rest.(*bzl.ListExpr); plain && l.List == nil {
		rest = nil
	}
	return []bzl.Expr{spell(shared), rest}
}

// dicts is lists for a dict.
func (c *call) dicts(among []backend.Backend, values each[map[string]string]) bzl.Expr {
	shared := maps.Clone(values[among[0]])
	maps.DeleteFunc(shared, func(key, value string) bool {
		return slices.ContainsFunc(among, func(b backend.Backend) bool { return values[b][key] != value })
	})
	rest := c.choose(among, func(b backend.Backend) bzl.Expr {
		own := maps.Clone(values[b])
		maps.DeleteFunc(own, func(key, _ string) bool { return shared[key] != "" })
		return dict(own)
	})
	switch _, plain := rest.(*bzl.DictExpr); {
	case plain && len(shared) == 0:
		return nil
	case plain:
		return dict(shared)
	case len(shared) == 0:
		return rest
	}
	return &bzl.BinaryExpr{X: dict(shared), Op: "|", Y: rest}
}

// quote protects the words of an option from the Make expansion and the word splitting that Bazel applies.
func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = strings.ReplaceAll(word, "$", "$$"); strings.ContainsAny(word, " \t\n\"'\\") {
			name, value, valued := strings.Cut(quoted[i], "=")
			if !valued || strings.ContainsAny(name, " \t\n\"'\\") {
				name, value = "", quoted[i]
			} else {
				name += "="
			}
			quoted[i] = name + "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
