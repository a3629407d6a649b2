// Package attr reads and edits the list attributes of rules that people have also edited.
//
// An attribute is a sum of terms. Only a term that is a plain list is ever changed, so that glob(),
// select(), variables and comments survive. Gazelle's own merger gives up on most of those.
package attr

import (
	"slices"

	"github.com/bazelbuild/bazel-gazelle/rule"
	bzl "github.com/bazelbuild/buildtools/build"
)

// Item is a string that an attribute holds in some configuration.
type Item struct {
	Value string
	// Fixed is set when [Edit] cannot drop it.
	Fixed bool
	// Globbed is set when a glob() gave it.
	Globbed bool
}

// List is what is known of an attribute's value.
type List struct {
	Items []Item
	// Computed is set when the attribute is anything but a plain list or string.
	Computed bool
	// Opaque is set when a part of it could not be evaluated.
	Opaque bool
}

// Values returns the strings alone.
func (l List) Values() (values []string) {
	for _, item := range l.Items {
		values = append(values, item.Value)
	}
	return values
}

// Reader evaluates attributes in one BUILD file.
type Reader struct {
	file *bzl.File
	glob func(rule.GlobValue) []string
	load func(string) *bzl.File
}

// NewReader returns a Reader that expands each glob() with a function. load parses the .bzl file behind
// a label, or returns nil. f may be nil.
func NewReader(f *rule.File, glob func(rule.GlobValue) []string, load func(string) *bzl.File) *Reader {
	rd := &Reader{file: &bzl.File{}, glob: glob, load: load}
	if f != nil {
		rd.file = f.File
	}
	return rd
}

// valuesOf returns what a file assigns to a name, itself or by loading it from one that does.
func (rd *Reader) valuesOf(name string, f *bzl.File) (values []bzl.Expr) {
	for _, stmt := range f.Stmt {
		switch stmt := stmt.(type) {
		case *bzl.AssignExpr:
			if assigned, ok := stmt.LHS.(*bzl.Ident); ok && assigned.Name == name {
				values = append(values, stmt.RHS)
			}
		case *bzl.LoadStmt:
			i := slices.IndexFunc(stmt.To, func(to *bzl.Ident) bool { return to.Name == name })
			if i < 0 || f != rd.file {
				continue
			}
			if loaded := rd.load(stmt.Module.Value); loaded != nil {
				values = rd.valuesOf(stmt.From[i].Name, loaded)
			}
		}
	}
	return values
}

// Read evaluates an attribute, taking every branch of each select().
func (rd *Reader) Read(r *rule.Rule, key string) List {
	if r.Attr(key) == nil {
		return List{}
	}
	e := evaluation{Reader: rd, seen: map[string]bool{}}
	e.add(r.Attr(key), Kept(r, key))
	return e.List
}

type evaluation struct {
	*Reader
	List
	seen map[string]bool
}

func (e *evaluation) add(x bzl.Expr, fixed bool) {
	switch x := x.(type) {
	case *bzl.StringExpr:
		e.Items = append(e.Items, Item{Value: x.Value, Fixed: fixed || rule.ShouldKeep(x)})
	case *bzl.ListExpr:
		for _, element := range x.List {
			e.add(element, fixed)
		}
	default:
		e.Computed = true
		e.compute(x, fixed)
	}
}

func (e *evaluation) compute(x bzl.Expr, fixed bool) {
	if sum, ok := x.(*bzl.BinaryExpr); ok && sum.Op == "+" {
		e.add(sum.X, fixed)
		e.add(sum.Y, fixed)
	} else if branches := Branches(x); branches != nil {
		for _, branch := range branches.List {
			e.add(branch.Value, true)
		}
	} else if glob, ok := rule.ParseGlobExpr(x); ok {
		e.Opaque = e.Opaque || len(glob.Patterns) == 0
		for _, file := range e.glob(glob) {
			e.Items = append(e.Items, Item{Value: file, Fixed: true, Globbed: true})
		}
	} else if name, ok := x.(*bzl.Ident); ok {
		if !e.seen[name.Name] {
			e.seen[name.Name] = true
			values := e.valuesOf(name.Name, e.file)
			e.Opaque = e.Opaque || values == nil
			for _, value := range values {
				e.add(value, true)
			}
		}
	} else {
		e.Opaque = true
		e.addArguments(x)
	}
}

// addArguments takes the lists given to a macro such as if_cuda([...]), which mostly returns them.
func (e *evaluation) addArguments(x bzl.Expr) {
	switch x := x.(type) {
	case *bzl.ParenExpr:
		e.add(x.X, true)
	case *bzl.AssignExpr:
		e.add(x.RHS, true)
	case *bzl.CallExpr:
		for _, argument := range x.List {
			e.add(argument, true)
		}
	}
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

// Terms splits a sum.
func Terms(x bzl.Expr) []bzl.Expr {
	if sum, ok := x.(*bzl.BinaryExpr); ok && sum.Op == "+" {
		return append(Terms(sum.X), Terms(sum.Y)...)
	}
	if x == nil {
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
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = &bzl.BinaryExpr{X: sum, Op: "+", Y: term}
	}
	r.SetAttr(key, sum)
}

// Edit removes the strings that drop selects, and then adds some. It leaves alone what is marked
// "# keep", and an attribute that needs no change. drop may be nil.
func Edit(r *rule.Rule, key string, add []string, drop func(string) bool) {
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
			dropped := ok && drop != nil && !rule.ShouldKeep(s) && drop(s.Value)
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
		first.List = append(first.List, &bzl.StringExpr{Value: value})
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
