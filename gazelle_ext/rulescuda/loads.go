package rulescuda

import (
	"slices"

	bzl "github.com/bazelbuild/buildtools/build"
)

// kinds gives the counterpart of each rule of rules_cuda.
var kinds = map[string]string{
	"cuda_library": "cuda_library",
	"cuda_objects": "cuda_library",
	"cuda_binary":  "cuda_binary",
	"cuda_test":    "cuda_test",
}

// symbol is something that a file loads from rules_cuda or from its toolkit.
type symbol struct {
	// original is its name in rules_cuda.
	original string
	// uses lists the places that name it, and translated counts those that no longer mean rules_cuda's.
	uses       []*bzl.Ident
	translated int
}

func (r *rewriter) isFromRulesCUDA(load *bzl.LoadStmt) bool {
	found := labelPattern.FindStringSubmatch(load.Module.Value)
	return found != nil && r.isOfRulesCUDA(found[1])
}

func (r *rewriter) findSymbols() {
	r.symbols = map[string]*symbol{}
	for _, stmt := range r.file.Stmt {
		if load, ok := stmt.(*bzl.LoadStmt); ok && r.isFromRulesCUDA(load) {
			for i, local := range load.To {
				r.symbols[local.Name] = &symbol{original: load.From[i].Name}
			}
		}
	}
	forEachUse(r.file, func(name *bzl.Ident) {
		if s := r.symbols[name.Name]; s != nil {
			s.uses = append(s.uses, name)
		}
	})
}

// called returns the symbol of rules_cuda that an expression calls, with the call. Both are nil for any other.
func (r *rewriter) called(x bzl.Expr) (*symbol, *bzl.CallExpr) {
	if call, ok := x.(*bzl.CallExpr); ok && r.symbols[nameOf(call.X)] != nil {
		return r.symbols[nameOf(call.X)], call
	}
	return nil, nil
}

// rewriteLoads loads each rule from rules_offload, and leaves in the old loads only what has no counterpart.
func (r *rewriter) rewriteLoads() {
	var stmts []bzl.Expr
	ours := r.loadedKinds()
	for _, stmt := range r.file.Stmt {
		old, ok := stmt.(*bzl.LoadStmt)
		if !ok || !r.isFromRulesCUDA(old) {
			stmts = append(stmts, stmt)
			continue
		}
		moved := &bzl.LoadStmt{Module: literal(r.rule("defs.bzl")), ForceCompact: old.ForceCompact, Load: old.Load}
		left := &bzl.LoadStmt{Module: old.Module, ForceCompact: old.ForceCompact}
		for i, local := range old.To {
			s := r.symbols[local.Name]
			if kind := kinds[s.original]; kind != "" {
				r.moveKind(s, local, moved, ours)
			} else if s.translated < len(s.uses) {
				r.warn(local, "%s has no counterpart, and is still loaded from rules_cuda.", s.original)
				left.From, left.To = append(left.From, old.From[i]), append(left.To, local)
			}
		}
		if len(left.To) == len(old.To) {
			stmts = append(stmts, old)
			continue
		}
		r.changed(old, "load the rules from %q", moved.Module.Value)
		successors := slices.DeleteFunc([]bzl.Expr{moved, left}, func(x bzl.Expr) bool { return x.(*bzl.LoadStmt).To == nil })
		if lost := orphans(commentsOf(old), successors...); len(successors) > 0 {
			successors[0].Comment().Before = lost
		} else if len(lost) > 0 {
			successors = append(successors, &bzl.CommentBlock{Comments: bzl.Comments{After: lost}})
		}
		stmts = append(stmts, successors...)
	}
	r.file.Stmt = stmts
}

// loadedKinds returns the names that will stand for the rule of rules_offload that is so named, with no help.
func (r *rewriter) loadedKinds() map[string]bool {
	loaded := map[string]bool{}
	for _, stmt := range r.file.Stmt {
		if load, ok := stmt.(*bzl.LoadStmt); ok && (r.isFromRulesCUDA(load) || load.Module.Value == r.rule("defs.bzl")) {
			for i, local := range load.To {
				loaded[local.Name] = local.Name == load.From[i].Name
			}
		}
	}
	return loaded
}

// moveKind adds a rule to a load. A name that the user chose stays. Any other follows the rule's, if that is free.
func (r *rewriter) moveKind(s *symbol, local *bzl.Ident, to *bzl.LoadStmt, loaded map[string]bool) {
	kind := kinds[s.original]
	if s.translated < len(s.uses) {
		r.warn(local, "%s is used other than in a plain call, so the attributes that it gets there are not translated.", s.original)
	}
	if local.Name == s.original && kind != s.original && (loaded[kind] || r.bindings[kind] == 0) {
		for _, use := range s.uses {
			use.Name = kind
		}
		if local.Name = kind; loaded[kind] {
			return
		}
		loaded[kind] = true
	}
	to.From, to.To = append(to.From, &bzl.Ident{Name: kind}), append(to.To, local)
}
