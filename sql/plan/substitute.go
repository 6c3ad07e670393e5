package plan

// Substitution maps columns to the expressions that replace them.
type Substitution map[*Column]Expr

// Definitions maps each computed column of the items to its expression.
func Definitions(items []Assignment) Substitution {
	s := make(Substitution, len(items))
	for _, item := range items {
		if item.Computes() {
			s[item.Col] = item.Expr
		}
	}
	return s
}

// Renaming maps each of from to the column at the same place in to.
func Renaming(from, to []*Column) Substitution {
	s := make(Substitution, len(from))
	for i, c := range from {
		s[c] = to[i]
	}
	return s
}

// Apply replaces the references in e, those from within its subqueries too.
func (s Substitution) Apply(e Expr) Expr {
	if len(s) == 0 {
		return e
	}
	return Transform(e, func(e Expr) Expr {
		switch e := e.(type) {
		case *Column:
			if replacement, ok := s[e]; ok {
				return replacement
			}
		case *Subquery:
			return e.WithRelation(e.Relation.Over(s.ApplyWithin(e.Relation.Node)))
		}
		return e
	})
}

// ApplyWithin replaces n's references to outer columns.
func (s Substitution) ApplyWithin(n Node) Node {
	return ReplaceExprs(MapInputs(n, s.ApplyWithin), s.Apply)
}
