package federate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fedproxy/sql/emit"
	"fedproxy/sql/plan"
)

func describeOperator(n plan.Node) *step {
	switch n := n.(type) {
	case *plan.Values:
		return &step{NodeType: fmt.Sprintf("Values (%s)", counted(len(n.Rows), "row"))}
	case *plan.Filter:
		return &step{NodeType: "Filter", Condition: emit.Display(n.Cond)}
	case *plan.Project:
		return &step{NodeType: "Project", Computes: plan.Map(plan.Keep(n.Items, isVisible), describeItem)}
	case *plan.Join:
		s := &step{NodeType: [...]string{"Inner", "Left", "Full", "Semi", "Anti"}[n.Kind] + " Join", Condition: emit.Display(n.On)}
		if n.Lateral {
			s.NodeType = "Lateral " + s.NodeType
		}
		return s
	case *plan.Aggregate:
		groups := plan.Map(n.Groups, func(g plan.Assignment) string { return emit.Display(g.Expr) })
		return &step{NodeType: "Aggregate", GroupKey: groups, Computes: plan.Map(n.Calls, describeCall)}
	case *plan.Window:
		return &step{NodeType: "Window", Computes: plan.Map(n.Calls, func(c plan.WindowCall) string { return applied(c.Func.Name, c.Args) })}
	case *plan.Expand:
		return &step{NodeType: "Function Scan", Computes: plan.Map(n.Calls, func(c plan.SetCall) string { return applied(c.Func.Name, c.Args) })}
	case *plan.Sort:
		return &step{NodeType: "Sort", SortKey: plan.Map(n.Keys, describeSortKey)}
	case *plan.Limit:
		return describeLimit(n)
	case *plan.SetOp:
		return &step{NodeType: [...]string{"Union All", "Intersect", "Intersect All", "Except", "Except All"}[n.Kind]}
	case *plan.With:
		return &step{NodeType: "With " + n.CTE.Name}
	case *plan.Recursive:
		return &step{NodeType: "Recursive Union " + n.CTE.Name}
	case *plan.CTERef:
		return &step{NodeType: "CTE Scan on " + n.CTE.Name}
	}
	return &step{NodeType: "Result"}
}

// isVisible reports whether an item gives people a new value or a new name.
func isVisible(item plan.Assignment) bool {
	col, ok := item.Expr.(*plan.Column)
	return !ok || col.Name != item.Col.Name
}

// firstVisible skips the projections that would show nothing.
func firstVisible(n plan.Node) plan.Node {
	if project, ok := n.(*plan.Project); ok && !slices.ContainsFunc(project.Items, isVisible) {
		return firstVisible(project.Input)
	}
	return n
}

func describeLimit(n *plan.Limit) *step {
	s := &step{NodeType: "Limit"}
	if n.Count != nil {
		s.NodeType += " " + emit.Display(n.Count)
	}
	if n.Offset != nil {
		s.NodeType += " Offset " + emit.Display(n.Offset)
	}
	return s
}

func describeItem(item plan.Assignment) string {
	return emit.Display(item.Expr) + " AS " + emit.Display(item.Col)
}

func describeCall(call plan.AggregateCall) string {
	text := applied(call.Func.Name, call.Args)
	if call.Distinct {
		text = strings.Replace(text, "(", "(DISTINCT ", 1)
	} else if len(call.Args) == 0 {
		text = call.Func.Name + "(*)"
	}
	if call.Filter != nil {
		text += " FILTER (WHERE " + emit.Display(call.Filter) + ")"
	}
	return text
}

func applied(name string, args []plan.Expr) string {
	return name + "(" + strings.Join(plan.Map(args, emit.Display), ", ") + ")"
}

func describeSortKey(key plan.SortKey) string {
	text := emit.Display(key.Expr)
	if key.Desc {
		text += " DESC"
	}
	if key.NullsFirst != key.Desc {
		text += map[bool]string{true: " NULLS FIRST", false: " NULLS LAST"}[key.NullsFirst]
	}
	return text
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
