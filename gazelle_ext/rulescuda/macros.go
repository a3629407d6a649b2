package rulescuda

import (
	"cmp"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"
)

// expandMacros writes out the select() that each of rules_cuda's conditional macros stands for.
func (r *rewriter) expandMacros() {
	bzl.Edit(r.file, func(x bzl.Expr, _ []bzl.Expr) bzl.Expr {
		s, call := r.called(x)
		if s == nil {
			return nil
		}
		var condition string
		switch s.original {
		case "requires_cuda":
			r.changed(call, "requires_cuda() is not needed on a CUDA rule; elsewhere, select on %q", r.rule("has_nvidia"))
			constraint := selectOf(r.rule("has_nvidia"), listOf(), listOf("@"+r.Platforms+"//:incompatible"))
			r.gpuConstraints[constraint] = true
			return expanded(s, call, constraint)
		case "if_linux", "if_windows":
			condition = "@" + r.Platforms + "//os:" + strings.TrimPrefix(s.original, "if_")
		case "if_cuda_clang":
			condition = r.rule("compiler_is_clang")
		}
		then := parameter(call, 0, "if_true")
		if condition == "" || then == nil {
			return nil
		}
		r.NeedsPlatforms = r.NeedsPlatforms || strings.HasPrefix(condition, "@"+r.Platforms+"//")
		r.changed(call, "%s() becomes a select() on %q", s.original, condition)
		return expanded(s, call, selectOf(condition, then, cmp.Or[bzl.Expr](parameter(call, 1, "if_false"), listOf())))
	})
}

// expanded gives the expansion of a call its place and its comments.
func expanded(s *symbol, call, expansion *bzl.CallExpr) bzl.Expr {
	s.translated++
	expansion.X.(*bzl.Ident).NamePos, _ = call.Span()
	expansion.Comments = call.Comments
	expansion.End.Before = orphans(commentsOf(call), expansion)
	return expansion
}

// parameter returns the argument that a call gives by position or by name, or nil.
func parameter(call *bzl.CallExpr, position int, name string) bzl.Expr {
	if position < len(call.List) {
		if _, named := call.List[position].(*bzl.AssignExpr); !named {
			return call.List[position]
		}
	}
	return argument(call, name)
}
