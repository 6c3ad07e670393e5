package plan

import "slices"

// joinKeys are the two sides of a join's equalities, and its other conjuncts.
type joinKeys struct {
	left, right, rest []Expr
}

func keysOf(n *Join) joinKeys {
	pairs, rest := EqualPairs(Conjuncts(n.On), SetOf(n.Left.Columns()))
	return joinKeys{
		left:  Map(pairs, func(p EqualPair) Expr { return p.Inner }),
		right: Map(pairs, func(p EqualPair) Expr { return p.Outer }),
		rest:  rest,
	}
}

// joinRows assumes that the side with fewer distinct keys finds all of them in the other.
func (e *Estimator) joinRows(n *Join) float64 {
	left, right := e.Rows(n.Left), e.Rows(n.Right)
	keys := keysOf(n)
	both := &Join{Left: n.Left, Right: n.Right, On: True}
	e.rows[both] = left * right
	residual := e.Selectivity(AllOf(keys.rest...), both)
	inner := left * right / e.keyDomain(n, keys) * residual
	switch n.Kind {
	case InnerJoin:
		return inner
	case LeftJoin:
		return max(inner, left)
	case FullJoin:
		return max(inner, left, right)
	}
	matched := min(inner, left*min(1, e.Distinct(n.Right, keys.right...)/e.Distinct(n.Left, keys.left...)))
	if n.Kind == SemiJoin {
		return matched
	}
	// An anti join is asked because some rows are expected to be left.
	return max(left-matched, left/5)
}

// keyDomain estimates the number of values that the join key is drawn from.
func (e *Estimator) keyDomain(n *Join, keys joinKeys) float64 {
	type origins struct{ left, right Node }
	var order []origins
	product, largest := map[origins]float64{}, map[origins]float64{}
	for i := range keys.left {
		left, right := e.values(keys.left[i], n.Left), e.values(keys.right[i], n.Right)
		pair, distinct := origins{left.origin, right.origin}, max(left.Distinct, right.Distinct)
		if !slices.Contains(order, pair) {
			order, product[pair] = append(order, pair), 1
		}
		product[pair], largest[pair] = product[pair]*distinct, max(largest[pair], distinct)
	}
	domain := 1.0
	for _, pair := range order {
		// A composite key between two tables is mostly the smaller one's key.
		if pair.left != nil && pair.right != nil {
			product[pair] = min(product[pair], max(largest[pair], min(e.Rows(pair.left), e.Rows(pair.right))))
		}
		domain *= product[pair]
	}
	return domain
}

func (e *Estimator) joinedColumn(col *Column, n *Join) columnEstimate {
	side, other := n.Left, n.Right
	estimate := e.column(col, side)
	if !estimate.found {
		side, other = other, side
		if estimate = e.column(col, side); !estimate.found {
			return estimate
		}
	}
	if n.Kind == FullJoin || n.Kind == LeftJoin && side == n.Left || n.On == Expr(True) {
		return estimate
	}
	keys := keysOf(n)
	if side != n.Left {
		keys.left, keys.right = keys.right, keys.left
	}
	kept := e.Rows(side)
	if n.Kind != AntiJoin {
		kept *= min(1, e.Distinct(other, keys.right...)/e.Distinct(side, keys.left...))
		for i, key := range keys.left {
			if PlainColumn(key) == col {
				estimate.Distinct = min(estimate.Distinct, e.values(keys.right[i], other).Distinct)
				return estimate
			}
		}
	}
	estimate.Distinct = Surviving(estimate.Distinct, e.Rows(side), min(kept, e.Rows(n)))
	return estimate
}
