package rulescuda

import (
	"slices"
	"strconv"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/attr"
)

func lineOf(x bzl.Expr) int {
	start, _ := x.Span()
	return start.Line
}

// nameOf returns the name that an expression is, or "".
func nameOf(x bzl.Expr) string {
	if name, ok := x.(*bzl.Ident); ok {
		return name.Name
	}
	return ""
}

// textOf returns the value of a string literal, or "".
func textOf(x bzl.Expr) string {
	if text, ok := x.(*bzl.StringExpr); ok {
		return text.Value
	}
	return ""
}

// argument returns the value of a call's keyword argument, or nil.
func argument(call *bzl.CallExpr, key string) bzl.Expr { return bzl.NewRule(call).Attr(key) }

// literal returns a string. With no token, letters beyond ASCII would be escaped.
func literal(text string) *bzl.StringExpr {
	return &bzl.StringExpr{Value: text, Token: strconv.Quote(text)}
}

func listOf(texts ...string) *bzl.ListExpr {
	list := &bzl.ListExpr{}
	for _, text := range texts {
		list.List = append(list.List, literal(text))
	}
	return list
}

func assign(name bzl.Expr, value bzl.Expr) *bzl.AssignExpr {
	return &bzl.AssignExpr{LHS: name, Op: "=", RHS: value}
}

func selectOf(condition string, then, otherwise bzl.Expr) *bzl.CallExpr {
	branches := []*bzl.KeyValueExpr{{Key: literal(condition), Value: then}, {Key: literal(attr.DefaultCondition), Value: otherwise}}
	return &bzl.CallExpr{X: &bzl.Ident{Name: "select"}, List: []bzl.Expr{&bzl.DictExpr{List: branches, ForceMultiLine: true}}}
}

// sum adds two expressions, either of which may be nil. It joins two lists, and changes neither.
func sum(a, b bzl.Expr) bzl.Expr {
	first, firstIsList := a.(*bzl.ListExpr)
	second, secondIsList := b.(*bzl.ListExpr)
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	case firstIsList && secondIsList:
		return &bzl.ListExpr{List: slices.Concat(first.List, second.List)}
	}
	operand := func(x bzl.Expr) bzl.Expr {
		binary, isBinary := x.(*bzl.BinaryExpr)
		if _, chosen := x.(*bzl.ConditionalExpr); chosen || isBinary && binary.Op != "+" {
			return &bzl.ParenExpr{X: x}
		}
		return x
	}
	total := operand(a)
	for _, term := range attr.Terms(b) {
		total = &bzl.BinaryExpr{X: total, Op: "+", Y: operand(term)}
	}
	return total
}

var tighten = strings.NewReplacer("( ", "(", "[ ", "[", "{ ", "{", ", )", ")", ", ]", "]", ", }", "}")

// oneLine spells an expression for a message, with no comment.
func oneLine(x bzl.Expr) string {
	text := bzl.FormatString(x)
	for _, comment := range commentsOf(x) {
		text = strings.Replace(text, strings.TrimSpace(comment.Token), "", 1)
	}
	return tighten.Replace(strings.Join(strings.Fields(text), " "))
}

func commentsOf(root bzl.Expr) (all []bzl.Comment) {
	bzl.Walk(root, func(x bzl.Expr, _ []bzl.Expr) {
		all = append(append(append(all, x.Comment().Before...), x.Comment().Suffix...), x.Comment().After...)
		switch x := x.(type) {
		case *bzl.ListExpr:
			all = append(all, x.End.Before...)
		case *bzl.DictExpr:
			all = append(all, x.End.Before...)
		case *bzl.CallExpr:
			all = append(all, x.End.Before...)
		case *bzl.ParenExpr:
			all = append(all, x.End.Before...)
		}
	})
	return all
}

// orphans returns those of some comments that the expressions that took their place do not hold.
func orphans(comments []bzl.Comment, successors ...bzl.Expr) []bzl.Comment {
	for _, x := range successors {
		kept := commentsOf(x)
		comments = slices.DeleteFunc(slices.Clone(comments), func(c bzl.Comment) bool { return slices.Contains(kept, c) })
	}
	return comments
}
