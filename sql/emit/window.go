package emit

import (
	"strings"

	"fedproxy/sql/plan"
)

var (
	frameUnits = [...]string{plan.FrameRange: "RANGE", plan.FrameRows: "ROWS", plan.FrameGroups: "GROUPS"}
	boundKinds = [...]string{
		plan.UnboundedPreceding: "UNBOUNDED PRECEDING", plan.Preceding: "PRECEDING", plan.CurrentRow: "CURRENT ROW",
		plan.Following: "FOLLOWING", plan.UnboundedFollowing: "UNBOUNDED FOLLOWING",
	}
	frameExclusions = [...]string{
		plan.ExcludeCurrentRow: "EXCLUDE CURRENT ROW", plan.ExcludeGroup: "EXCLUDE GROUP", plan.ExcludeTies: "EXCLUDE TIES",
	}
)

func (g *generator) window(n *plan.Window) *block {
	b := g.summarizable(n)
	for _, c := range n.Calls {
		g.scope[c.Col] = binding{term: g.summary(func() term { return g.dialect.window(g, c) }), computed: true}
	}
	b.windowed = true
	return b
}

// over writes a call's window.
func (g *generator) over(c plan.WindowCall) aggregation {
	partition := ""
	if len(c.Partition) > 0 {
		keys := plan.Map(c.Partition, func(e plan.Expr) term { return g.keyOf(e, e.ResultType(), forGrouping) })
		partition = "PARTITION BY " + commaList(sqlOf(keys))
	}
	return aggregation{
		AggregateCall: plan.AggregateCall{Col: c.Col, Func: c.Func, Args: c.Args, Filter: c.Filter},
		over:          "OVER (" + words(partition, g.orderBy(c.OrderBy), g.frame(c.Frame)) + ")",
	}
}

func (g *generator) frame(f plan.Frame) string {
	if f == plan.DefaultFrame {
		return ""
	}
	return words(frameUnits[f.Unit], "BETWEEN", g.frameBound(f.Start), "AND", g.frameBound(f.End), frameExclusions[f.Exclude])
}

func (g *generator) frameBound(b plan.FrameBound) string {
	if b.Offset == nil {
		return boundKinds[b.Kind]
	}
	return g.bound(b.Offset) + " " + boundKinds[b.Kind]
}

// words joins those of the parts that are not empty.
func words(parts ...string) string {
	return strings.Join(plan.Keep(parts, func(part string) bool { return part != "" }), " ")
}
