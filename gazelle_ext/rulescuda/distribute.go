package rulescuda

import (
	"cmp"
	"slices"
	"strconv"

	bzl "github.com/bazelbuild/buildtools/build"

	"rules_offload/gazelle_ext/attr"
)

// parts holds, by attribute, the expressions that together stand for an old one.
type parts map[string]bzl.Expr

// sorted holds, by attribute, the elements that stand for those of one plain list.
type sorted map[string][]bzl.Expr

func (s sorted) add(key string, elements ...bzl.Expr) { s[key] = append(s[key], elements...) }

// sorter says where the elements of an attribute of rules_cuda go.
type sorter struct {
	// home is the attribute that takes most of them.
	home string
	sort func(r *rewriter, list []bzl.Expr, under compiler) sorted
	// unread returns the attributes that get an expression whose elements cannot be seen. If it is nil, home does.
	unread func(r *rewriter, x bzl.Expr, under compiler) []string
	// cut reports whether a list means nothing without the one that follows it. It may be nil.
	cut func(list []bzl.Expr) bool
}

// compiler is the CUDA compiler under which a branch of a select() is taken.
type compiler uint8

const (
	eitherCompiler compiler = iota
	nvcc
	clang
)

// distribute sorts the lists in an expression, and gives each attribute an expression of the same shape.
func (r *rewriter) distribute(x bzl.Expr, how sorting) parts {
	out := parts{}
	terms := attr.Terms(x)
	isCut := func(term bzl.Expr) bool {
		list, ok := term.(*bzl.ListExpr)
		return ok && how.sorter.cut != nil && how.sorter.cut(list.List)
	}
	if slices.ContainsFunc(terms, isCut) {
		return r.keepWhole(x, how)
	}
	for _, term := range terms {
		for key, part := range r.distributeTerm(term, how) {
			out[key] = sum(out[key], part)
		}
	}
	return out
}

func (r *rewriter) distributeTerm(x bzl.Expr, how sorting) parts {
	out := parts{}
	switch x := x.(type) {
	case *bzl.ListExpr:
		for key, elements := range how.sorter.sort(r, x.List, how.compiler) {
			if out[key] = (&bzl.ListExpr{List: elements}); slices.Equal(elements, x.List) {
				out[key] = x
			}
		}
		return out
	case *bzl.ParenExpr:
		return r.distribute(x.X, how)
	case *bzl.ConditionalExpr:
		branches := []parts{r.distribute(x.Then, how), r.distribute(x.Else, how)}
		return choose(branches, func(values []bzl.Expr) bzl.Expr {
			return &bzl.ConditionalExpr{Then: values[0], Test: x.Test, Else: values[1]}
		})
	case *bzl.Ident:
		if v := r.variables[x.Name]; v != nil {
			return r.splitVariable(v, how)
		}
	case *bzl.CallExpr:
		if dict := attr.Branches(x); dict != nil {
			return r.distributeSelect(x, dict, how)
		}
	}
	return r.keepWhole(x, how)
}

func (r *rewriter) keepWhole(x bzl.Expr, how sorting) parts {
	if how.sorter.unread == nil {
		return parts{how.sorter.home: x}
	}
	out := parts{}
	for _, key := range how.sorter.unread(r, x, how.compiler) {
		out[key] = x
	}
	return out
}

func (r *rewriter) distributeSelect(call *bzl.CallExpr, dict *bzl.DictExpr, how sorting) parts {
	under := map[string]compiler{r.rule("compiler_is_nvcc"): nvcc, r.rule("compiler_is_clang"): clang}
	for _, branch := range dict.List {
		if named := under[textOf(branch.Key)]; named != eitherCompiler && textOf(branch.Key) != attr.DefaultCondition {
			under[attr.DefaultCondition] = map[compiler]compiler{nvcc: clang, clang: nvcc}[named]
		}
	}
	var branches []parts
	for _, branch := range dict.List {
		branches = append(branches, r.distribute(branch.Value, sorting{how.sorter, cmp.Or(under[textOf(branch.Key)], how.compiler)}))
	}
	return choose(branches, func(values []bzl.Expr) bzl.Expr {
		newCall, newDict := *call, *dict
		newDict.List = nil
		for i, branch := range dict.List {
			newDict.List = append(newDict.List, &bzl.KeyValueExpr{Comments: branch.Comments, Key: branch.Key, Value: values[i]})
		}
		newCall.List = slices.Concat([]bzl.Expr{&newDict}, call.List[1:])
		return &newCall
	})
}

// choose makes a choice among branches for each attribute that any of them gives something.
func choose(branches []parts, join func(values []bzl.Expr) bzl.Expr) parts {
	out := parts{}
	for _, some := range branches {
		for key := range some {
			var values []bzl.Expr
			for _, branch := range branches {
				values = append(values, cmp.Or[bzl.Expr](branch[key], listOf()))
			}
			out[key] = join(values)
		}
	}
	return out
}

// respell returns a string that takes the place of another, with its comments.
func respell(x bzl.Expr, text string) bzl.Expr {
	if old, ok := x.(*bzl.StringExpr); ok && old.Value == text {
		return x
	}
	start, _ := x.Span()
	return &bzl.StringExpr{Comments: *x.Comment(), Start: start, End: start, Value: text, Token: strconv.Quote(text)}
}

// respellAll returns the strings that take the place of one. The first gets its comments.
func respellAll(x bzl.Expr, texts []string) (all []bzl.Expr) {
	for i, text := range texts {
		if i == 0 {
			all = append(all, respell(x, text))
		} else {
			all = append(all, literal(text))
		}
	}
	return all
}
