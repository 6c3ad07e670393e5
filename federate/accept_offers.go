package federate

import (
	"slices"

	"fedproxy/sql/plan"
)

// maxKeys is the largest key set that is sent.
const maxKeys = 1_000_000

// isStatic reports whether cond is the statement's own, and not a dynamic filter.
func isStatic(cond plan.Expr) bool { return !plan.Is[*plan.InKeys](cond) }

func keyFiltersIn(conds []plan.Expr) []*plan.InKeys {
	var filters []*plan.InKeys
	for _, cond := range conds {
		if filter, ok := cond.(*plan.InKeys); ok {
			filters = append(filters, filter)
		}
	}
	return filters
}

// keyFilters returns the dynamic filters anywhere in n.
func keyFilters(n plan.Node) []*plan.InKeys {
	var filters []*plan.InKeys
	for _, filter := range plan.Find[*plan.Filter](n) {
		filters = append(filters, keyFiltersIn(plan.Conjuncts(filter.Cond))...)
	}
	return filters
}

// withoutConjuncts drops the conjuncts of n's filters that pass the test.
func withoutConjuncts(n plan.Node, test func(plan.Expr) bool) plan.Node {
	return plan.BottomUp(n, func(n plan.Node) plan.Node {
		if filter, ok := n.(*plan.Filter); ok {
			if dropped, kept := plan.Partition(plan.Conjuncts(filter.Cond), test); len(dropped) > 0 {
				return plan.Where(filter.Input, kept...)
			}
		}
		return n
	})
}

// acceptOffers filters each table in n by the offers that make fetching it cheaper.
func (c *cutter) acceptOffers(n plan.Node, offers map[*plan.Scan][]*offer) plan.Node {
	if len(offers) == 0 {
		return n
	}
	input, conds := unfiltered(n)
	scan, ok := input.(*plan.Scan)
	if !ok {
		return plan.MapChildren(n, func(child plan.Node) plan.Node { return c.acceptOffers(child, offers) })
	}
	n = plan.MapSubqueries(n, func(s *plan.Subquery) plan.Relation {
		return s.Relation.Over(c.acceptOffers(s.Relation.Node, offers))
	})
	source := scan.Table.Source
	open := plan.Keep(offers[scan], func(o *offer) bool {
		return !o.withdrawn && o.filter.Keys.Count <= maxKeys && c.fit(source, &plan.Filter{Input: scan, Cond: o.filter}) != plan.Unfit
	})
	// A correlated conjunct narrows each evaluation, but not the fetch.
	own := plan.SetOf(scan.Cols)
	fetched := plan.Where(scan, plan.Keep(conds, func(e plan.Expr) bool { return plan.IsCopyable(e) && own.HasAll(plan.References(e)) })...)
	for {
		best := c.bestOffer(source, fetched, open)
		if best == nil {
			return n
		}
		n, fetched = plan.Where(n, best.filter), plan.Where(fetched, best.filter)
		open = slices.DeleteFunc(open, func(o *offer) bool { return o == best })
	}
}

func (c *cutter) bestOffer(source string, n plan.Node, open []*offer) *offer {
	var best *offer
	highest := 0.0
	for _, o := range open {
		if gain := c.model(source).advantage(plan.Whole(n), plan.Whole(plan.Where(n, o.filter))); gain > highest {
			best, highest = o, gain
		}
	}
	return best
}

// trimmed drops the dynamic filters that the part as a whole is cheaper
// without, as when a join within it already narrows the table.
func (c *cutter) trimmed(p part) part {
	model := c.model(p.source)
	filters := keyFilters(p.relation.Node)
	slices.SortStableFunc(filters, func(a, b *plan.InKeys) int { return int(b.Keys.Count - a.Keys.Count) })
	for _, filter := range filters {
		without := p.relation.Over(withoutConjuncts(p.relation.Node, func(e plan.Expr) bool { return e == plan.Expr(filter) }))
		if model.advantage(without, p.relation) <= 0 {
			p.relation = without
		}
	}
	p.cost = model.fetch(p.relation)
	return p
}

// steered marks the dynamic filters that no index should serve. MySQL would
// follow one for any list of keys, and misjudges which of two is the better.
func (c *cutter) steered(p part) plan.Relation {
	var steer func(n plan.Node) plan.Node
	steer = func(n plan.Node) plan.Node {
		input, conds := unfiltered(n)
		scan, ok := input.(*plan.Scan)
		if !ok || len(keyFiltersIn(conds)) == 0 {
			return plan.MapChildren(n, steer)
		}
		_, sought := c.model(p.source).access(scan, conds)
		return plan.Where(scan, plan.Map(conds, func(cond plan.Expr) plan.Expr {
			filter, ok := cond.(*plan.InKeys)
			if !ok || slices.Contains(sought, cond) || scan.Table.Kind == plan.KindView ||
				!slices.ContainsFunc(filter.Args, func(e plan.Expr) bool { return hasIndexOn(scan, plan.PlainColumn(e)) }) {
				return cond
			}
			return &plan.InKeys{Args: filter.Args, Keys: filter.Keys, Unindexed: true}
		})...)
	}
	return p.relation.Over(steer(p.relation.Node))
}
