package rewrite

import (
	"context"
	"fmt"
	"testing"

	"fedproxy/sql/emit"
	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
)

// Options are the settings that rules depend on.
type Options struct {
	// Env evaluates stable expressions, once for the statement.
	Env *functions.Env
	// Reuse keeps a CTE with several readers as one piece of work.
	Reuse bool
}

type rule struct {
	name  string
	apply func(context.Context, plan.Relation) plan.Node
}

func onRelation(name string, apply func(plan.Relation) plan.Node) rule {
	return rule{name, func(_ context.Context, r plan.Relation) plan.Node { return apply(r) }}
}

func onTree(name string, apply func(plan.Node) plan.Node) rule {
	return onRelation(name, func(r plan.Relation) plan.Node { return apply(r.Node) })
}

// onEachNode passes over the remaining nodes once the statement is cancelled.
func onEachNode(name string, apply func(plan.Node) plan.Node) rule {
	return rule{name, func(ctx context.Context, r plan.Relation) plan.Node {
		return plan.BottomUp(r.Node, func(n plan.Node) plan.Node {
			if ctx.Err() != nil {
				return n
			}
			return apply(n)
		})
	}}
}

var (
	filtersDown     = onTree("push filters", pushFilters)
	projectsUp      = onEachNode("lift projections", liftProjections)
	limitsDown      = onEachNode("push limits", limitBelowProjection)
	emptiesUp       = onEachNode("propagate empty", propagateEmpty)
	filtersIntoCTEs = onEachNode("filter CTEs", filterCTE)
	columnsUsed     = onRelation("prune columns", pruneColumns)
	subqueryJoin    = onEachNode("subqueries to joins", subqueriesToJoins)
)

func (o Options) simplified() rule { return onTree("simplify", o.simplify) }

// Normalize brings a bound plan into the form that federate expects: constants
// folded, filters next to their scans, EXISTS and IN as joins, order explicit.
func Normalize(r plan.Relation, o Options) (plan.Relation, error) {
	rules := []rule{
		onEachNode("inline CTEs", o.inlineCTE),
		o.simplified(),
		onTree("make order explicit", makeOrderExplicit),
		columnsUsed,
		projectsUp,
		filtersDown,
	}
	if isCorrelatable(r.Node) {
		rules = append(rules, subqueryJoin, projectsUp, filtersDown)
	}
	return run(o.Env.Ctx, r, append(rules, limitsDown, emptiesUp, columnsUsed, onEachNode("name the time zone", o.nameZone))...)
}

// Decompose takes a normalized plan apart, so that its pieces can run in different places.
func Decompose(r plan.Relation, o Options) (plan.Relation, error) {
	return run(o.Env.Ctx, r,
		onEachNode("scalar subqueries to joins", scalarSubqueriesToJoins),
		onEachNode("unmatched rows to anti joins", unmatchedToAntiJoin),
		onEachNode("distinct branches", distinctBranches),
		onEachNode("split averages", splitAverages),
		onEachNode("split scales", splitScales),
		projectsUp,
		filtersDown,
		filtersIntoCTEs,
		// A filter that has passed into a union may now compare a branch's constants.
		o.simplified(),
		filtersDown,
		emptiesUp,
		limitsDown,
		onEachNode("aggregate union branches", aggregateBranches),
		onEachNode("copy limits", copyLimit),
		onEachNode("spell out empty totals", spellOutEmptyTotals),
		columnsUsed,
	)
}

// Simplify draws the consequences of new constants and empty inputs.
func Simplify(r plan.Relation, o Options) (plan.Relation, error) {
	return run(o.Env.Ctx, r, emptiesUp, o.simplified(), filtersDown, emptiesUp, columnsUsed)
}

// nameZone spells out the client's time zone, which a source's connection does not share.
func (o Options) nameZone(n plan.Node) plan.Node {
	return plan.ReplaceExprs(n, func(e plan.Expr) plan.Expr {
		return plan.Transform(e, func(e plan.Expr) plan.Expr { return emit.WithExplicitZone(e, o.Env.Format.Zone) })
	})
}

func run(ctx context.Context, r plan.Relation, rules ...rule) (plan.Relation, error) {
	for _, rule := range rules {
		if r.Node = rule.apply(ctx, r); ctx.Err() != nil {
			return r, context.Cause(ctx)
		}
		if !testing.Testing() {
			continue
		}
		if err := plan.Check(&plan.Project{Input: r.Node, Items: plan.PassOn(r.Cols)}); err != nil {
			return r, fmt.Errorf("rule %q: %w", rule.name, err)
		}
	}
	return r, nil
}

func isCorrelatable(root plan.Node) bool {
	return plan.Contains(root, func(n plan.Node) bool {
		join, ok := n.(*plan.Join)
		return ok && join.Lateral || len(plan.Subqueries(n)) > 0
	})
}
