package rulescuda

import (
	"maps"
	"slices"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"
)

// variable is a name that a statement at the top of the file gives a value, which nothing changes.
type variable struct {
	stmt *bzl.AssignExpr
	// split holds what stands for it in each attribute, for each way in which it has been sorted.
	split map[sorting]parts
	// pieces lists the new variables that hold parts of its value.
	pieces []*bzl.AssignExpr
}

type sorting struct {
	sorter   *sorter
	compiler compiler
}

func (r *rewriter) findVariables() {
	r.bindings, r.variables = map[string]int{}, map[string]*variable{}
	bind := func(assigned bzl.Expr) {
		bzl.Walk(assigned, func(x bzl.Expr, _ []bzl.Expr) { r.bindings[nameOf(x)]++ })
	}
	bzl.Walk(r.file, func(x bzl.Expr, stack []bzl.Expr) {
		switch x := x.(type) {
		case *bzl.AssignExpr:
			if !is[*bzl.CallExpr](stack[len(stack)-1]) {
				bind(x.LHS)
			}
		case *bzl.DotExpr: // a method may change a list
			r.bindings[nameOf(x.X)]++
		case *bzl.ForClause:
			bind(x.Vars)
		case *bzl.ForStmt:
			bind(x.Vars)
		case *bzl.DefStmt:
			for _, parameter := range x.Params {
				bind(parameter)
			}
		case *bzl.LoadStmt:
			for _, name := range x.To {
				bind(name)
			}
		}
	})
	for _, stmt := range r.file.Stmt {
		if stmt, ok := stmt.(*bzl.AssignExpr); ok && nameOf(stmt.LHS) != "" && r.bindings[nameOf(stmt.LHS)] == 1 {
			r.variables[nameOf(stmt.LHS)] = &variable{stmt: stmt, split: map[sorting]parts{}}
		}
	}
}

// forEachUse visits the names whose values are read.
func forEachUse(root bzl.Expr, visit func(*bzl.Ident)) {
	bzl.Walk(root, func(x bzl.Expr, stack []bzl.Expr) {
		if name, ok := x.(*bzl.Ident); ok {
			above := stack[len(stack)-1]
			if assigned, ok := above.(*bzl.AssignExpr); !is[*bzl.LoadStmt](above) && (!ok || assigned.LHS != x) {
				visit(name)
			}
		}
	})
}

// splitVariable returns what stands for a variable in each attribute: itself when its value goes there
// whole, and else a new variable. The old one may have other users, such as a C++ rule.
func (r *rewriter) splitVariable(v *variable, how sorting) parts {
	if known, done := v.split[how]; done {
		return known
	}
	name := nameOf(v.stmt.LHS)
	v.split[how] = parts{how.sorter.home: &bzl.Ident{Name: name}} // a value that names itself is Bazel's to report
	values, names := r.distribute(v.stmt.RHS, how), parts{}
	for _, key := range values.keys(how.sorter.home) {
		same := func(stmt *bzl.AssignExpr) bool { return bzl.FormatString(stmt.RHS) == bzl.FormatString(values[key]) }
		if same(v.stmt) {
			names[key] = &bzl.Ident{Name: name}
			continue
		}
		i := slices.IndexFunc(v.pieces, same)
		if i < 0 {
			i, v.pieces = len(v.pieces), append(v.pieces, assign(&bzl.Ident{Name: r.freeName(name, key)}, values[key]))
		}
		names[key] = v.pieces[i].LHS
	}
	v.split[how] = names
	return names
}

// freeName names the piece of a variable that is for an attribute: NVCC_COPTS of COPTS, and FLAGS_NVCC_COPTS of FLAGS.
func (r *rewriter) freeName(variable, key string) string {
	if variable == strings.ToUpper(variable) {
		key = strings.ToUpper(key)
	}
	name := variable + "_" + key
	if strings.HasSuffix(strings.ToLower(variable), "copts") && !strings.EqualFold(key, "copts") {
		name = variable[:len(variable)-len("copts")] + key
	}
	for r.bindings[name] > 0 {
		name += "_"
	}
	r.bindings[name]++
	return name
}

// declareParts puts the pieces of each variable after it. When nothing uses it any more, the first takes its place.
func (r *rewriter) declareParts() {
	for i := len(r.file.Stmt) - 1; i >= 0; i-- { // a variable's users come after it
		stmt, ok := r.file.Stmt[i].(*bzl.AssignExpr)
		if !ok || r.variables[nameOf(stmt.LHS)] == nil || r.variables[nameOf(stmt.LHS)].pieces == nil {
			continue
		}
		name, used := nameOf(stmt.LHS), false
		forEachUse(r.file, func(use *bzl.Ident) { used = used || use.Name == name })
		var stmts []bzl.Expr
		for _, piece := range r.variables[name].pieces {
			stmts = append(stmts, piece)
		}
		if used {
			stmts = slices.Insert(stmts, 0, bzl.Expr(stmt))
		} else {
			first := r.variables[name].pieces[0]
			first.LHS.(*bzl.Ident).Name, first.Comments = name, stmt.Comments
			first.Before = append(slices.Clone(first.Before), orphans(commentsOf(stmt), stmts...)...)
		}
		r.file.Stmt = slices.Replace(r.file.Stmt, i, i+1, stmts...)
	}
}

// keys returns the attributes in a fixed order, with one of them first.
func (p parts) keys(first string) []string {
	keys := slices.Sorted(maps.Keys(p))
	if i := slices.Index(keys, first); i > 0 {
		keys = slices.Insert(slices.Delete(keys, i, i+1), 0, first)
	}
	return keys
}
