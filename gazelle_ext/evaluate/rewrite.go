package evaluate

import "go.starlark.net/syntax"

// rewriter sends a file's calls, conditions, loops and operators through the functions of hooks.go.
// The interpreter alone would not tell a call that is a statement from one that gives a value, let a
// comparison be unknown, or count the work of an operator.
type rewriter struct {
	hasRawBytes bool
	depth       int
	// tooDeep is set when the statement at line nests deeper than the compiler can safely follow.
	tooDeep bool
	line    int32
}

func hook(name string, at syntax.Position, args ...syntax.Expr) syntax.Expr {
	return &syntax.CallExpr{Fn: &syntax.Ident{Name: name, NamePos: at}, Lparen: at, Args: args, Rparen: at}
}

func number(n int, at syntax.Position) syntax.Expr {
	return &syntax.Literal{Token: syntax.INT, TokenPos: at, Value: int64(n)}
}

// enter reports whether there is room for one more level. If so, the caller takes it off depth again.
func (r *rewriter) enter() bool {
	if r.tooDeep = r.tooDeep || r.depth >= maxExpressionDepth; !r.tooDeep {
		r.depth++
	}
	return !r.tooDeep
}

func (r *rewriter) statements(list []syntax.Stmt) {
	if !r.enter() {
		return
	}
	for _, statement := range list {
		if r.tooDeep {
			break
		}
		r.statement(statement)
	}
	r.depth--
}

func (r *rewriter) statement(statement syntax.Stmt) {
	r.line = syntax.Start(statement).Line
	switch s := statement.(type) {
	case *syntax.ExprStmt:
		s.X = r.rewrite(s.X, true)
	case *syntax.AssignStmt:
		r.assignment(s)
	case *syntax.DefStmt:
		r.parameters(s.Params)
		r.statements(s.Body)
	case *syntax.IfStmt:
		s.Cond = hook(hookCondition, s.If, r.value(s.Cond))
		r.statements(s.True)
		r.statements(s.False)
	case *syntax.ForStmt:
		s.X = hook(hookSequence, s.For, r.value(s.X))
		r.statements(s.Body)
	case *syntax.ReturnStmt:
		s.Result = r.value(s.Result)
	case *syntax.LoadStmt:
		r.value(s.Module)
	}
}

func (r *rewriter) assignment(s *syntax.AssignStmt) {
	s.RHS = r.value(s.RHS)
	target := s.LHS
	if parenthesized, ok := target.(*syntax.ParenExpr); ok {
		target = parenthesized.X
	}
	switch target := target.(type) {
	case *syntax.TupleExpr:
		s.RHS = hook(hookUnpack, s.OpPos, s.RHS, number(len(target.List), s.OpPos))
	case *syntax.ListExpr:
		s.RHS = hook(hookUnpack, s.OpPos, s.RHS, number(len(target.List), s.OpPos))
	case *syntax.IndexExpr:
		target.X, target.Y = r.value(target.X), r.value(target.Y)
	case *syntax.Ident:
		if s.Op != syntax.EQ && s.Op != syntax.PLUS_EQ && s.Op != syntax.PIPE_EQ {
			// Only += and |= can change a value in place.
			operator := number(int(s.Op-syntax.PLUS_EQ+syntax.PLUS), s.OpPos)
			s.Op, s.RHS = syntax.EQ, hook(hookBinary, s.OpPos, operator, &syntax.Ident{Name: target.Name, NamePos: target.NamePos}, s.RHS)
		}
	}
	if s.Op == syntax.PLUS_EQ || s.Op == syntax.PIPE_EQ {
		s.RHS = hook(hookCount, s.OpPos, s.RHS)
	} else if s.Op != syntax.EQ {
		s.RHS = hook(hookFactor, s.OpPos, s.RHS)
	}
}

func (r *rewriter) parameters(list []syntax.Expr) {
	for _, parameter := range list {
		if withDefault, ok := parameter.(*syntax.BinaryExpr); ok {
			withDefault.Y = r.value(withDefault.Y)
		}
	}
}

func (r *rewriter) value(x syntax.Expr) syntax.Expr { return r.rewrite(x, false) }

// rewrite returns what stands for x. It is discarded when nothing uses its value, as in a statement.
func (r *rewriter) rewrite(x syntax.Expr, discarded bool) syntax.Expr {
	if x == nil || !r.enter() {
		return x
	}
	x = r.expression(x, discarded)
	r.depth--
	return x
}

func (r *rewriter) expression(expression syntax.Expr, discarded bool) syntax.Expr {
	switch x := expression.(type) {
	case *syntax.Literal:
		if r.hasRawBytes && x.Token == syntax.STRING {
			x.Value = restoreRawBytes(x.Value.(string))
		}
	case *syntax.CallExpr:
		return r.call(x, discarded)
	case *syntax.BinaryExpr:
		if x.Op != syntax.AND && x.Op != syntax.OR {
			return hook(hookBinary, x.OpPos, number(int(x.Op), x.OpPos), r.value(x.X), r.value(x.Y))
		}
		x.X, x.Y = hook(hookCondition, x.OpPos, r.value(x.X)), r.rewrite(x.Y, discarded)
	case *syntax.UnaryExpr:
		if x.X = r.value(x.X); x.Op == syntax.NOT {
			x.X = hook(hookCondition, x.OpPos, x.X)
		}
	case *syntax.CondExpr:
		x.Cond = hook(hookCondition, x.If, r.value(x.Cond))
		x.True, x.False = r.rewrite(x.True, discarded), r.rewrite(x.False, discarded)
	case *syntax.Comprehension:
		x.Body = r.rewrite(x.Body, discarded)
		r.tooDeep = r.tooDeep || len(x.Clauses) > maxDepth
		for _, clause := range x.Clauses {
			switch clause := clause.(type) {
			case *syntax.ForClause:
				clause.X = hook(hookSequence, clause.For, r.value(clause.X))
			case *syntax.IfClause:
				clause.Cond = hook(hookCondition, clause.If, r.value(clause.Cond))
			}
		}
	case *syntax.ListExpr:
		r.each(x.List, discarded)
	case *syntax.TupleExpr:
		if r.each(x.List, discarded); !r.tooDeep {
			return hook(hookCount, syntax.Start(x), x)
		}
	case *syntax.DictExpr:
		r.each(x.List, discarded)
	case *syntax.DictEntry:
		x.Key, x.Value = r.value(x.Key), r.rewrite(x.Value, discarded)
	case *syntax.ParenExpr:
		x.X = r.rewrite(x.X, discarded)
	case *syntax.DotExpr:
		x.X = r.value(x.X)
	case *syntax.IndexExpr:
		x.X, x.Y = r.value(x.X), r.value(x.Y)
	case *syntax.SliceExpr:
		x.X, x.Lo, x.Hi, x.Step = r.value(x.X), r.value(x.Lo), r.value(x.Hi), r.value(x.Step)
		return hook(hookCount, x.Lbrack, x)
	case *syntax.LambdaExpr:
		r.parameters(x.Params)
		x.Body = r.value(x.Body)
	}
	return expression
}

func (r *rewriter) each(list []syntax.Expr, discarded bool) {
	for i := range list {
		list[i] = r.rewrite(list[i], discarded)
	}
}

// call makes the callee the first argument of a hook.
func (r *rewriter) call(x *syntax.CallExpr, discarded bool) syntax.Expr {
	args := append(make([]syntax.Expr, 0, 1+len(x.Args)), r.value(x.Fn))
	for _, arg := range x.Args {
		if named, ok := arg.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
			named.Y = r.value(named.Y)
		} else if spread, ok := arg.(*syntax.UnaryExpr); ok && spread.Op == syntax.STAR {
			spread.X = hook(hookCount, spread.OpPos, hook(hookSequence, spread.OpPos, r.value(spread.X)))
		} else if ok && spread.Op == syntax.STARSTAR {
			spread.X = hook(hookKeywords, spread.OpPos, r.value(spread.X))
		} else {
			arg = r.value(arg)
		}
		args = append(args, arg)
	}
	if discarded {
		return hook(hookStatement, x.Lparen, args...)
	}
	return hook(hookCall, x.Lparen, args...)
}
