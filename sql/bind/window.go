package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/sql/functions"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
)

// window is a bound window definition.
type window struct {
	partition []plan.Expr
	order     []plan.SortKey
	frame     plan.Frame
	hasFrame  bool
}

// windowClause binds the WINDOW clause, so that a definition that no call uses is checked too.
func (b *binder) windowClause() error {
	seen := map[string]bool{}
	for _, n := range b.level.windowClause {
		def := n.GetWindowDef()
		if seen[def.Name] {
			return b.errorAt(def.Location, pgerr.WindowingError, `window "%s" is already defined`, def.Name)
		}
		seen[def.Name] = true
		if _, err := b.namedWindow(def.Name, b.level.windowClause, def.Location); err != nil {
			return err
		}
	}
	return nil
}

// namedWindow finds a window among the definitions, and binds it the first time.
func (b *binder) namedWindow(name string, defs []*pg.Node, at int32) (*window, error) {
	l := b.level
	i := slices.IndexFunc(defs, func(n *pg.Node) bool { return n.GetWindowDef().Name == name })
	if i < 0 {
		return nil, b.errorAt(at, pgerr.UndefinedObject, `window "%s" does not exist`, name)
	}
	if w := l.namedWindows[name]; w != nil {
		return w, nil
	}
	w, err := b.defineWindow(defs[i].GetWindowDef(), defs[:i])
	if err != nil {
		return nil, err
	}
	if l.namedWindows == nil {
		l.namedWindows = map[string]*window{}
	}
	// Every call over the window must see the same keys.
	w.partition = plan.Map(w.partition, b.evaluatedOnce)
	w.order = plan.Map(w.order, func(k plan.SortKey) plan.SortKey {
		k.Expr = b.evaluatedOnce(k.Expr)
		return k
	})
	l.namedWindows[name] = w
	return w, nil
}

// over binds the OVER clause of a call.
func (b *binder) over(def *pg.WindowDef) (*window, error) {
	if def.Name != "" {
		return b.namedWindow(def.Name, b.level.windowClause, def.Location)
	}
	return b.defineWindow(def, b.level.windowClause)
}

// defineWindow binds a definition, which may build on one of the earlier ones.
func (b *binder) defineWindow(def *pg.WindowDef, earlier []*pg.Node) (w *window, err error) {
	defer b.switchClause(inWindow)()
	w = &window{}
	if w.order, err = each(def.OrderClause, b.sortKey); err != nil {
		return nil, err
	}
	w.partition, err = each(def.PartitionClause, func(n *pg.Node) (plan.Expr, error) {
		e, err := b.settled(n)
		if err != nil {
			return nil, err
		}
		return e, b.requireEquality(e.ResultType(), n)
	})
	if err != nil {
		return nil, err
	}
	if def.Refname != "" {
		if err := b.inherit(w, def, earlier); err != nil {
			return nil, err
		}
	}
	return w, b.frame(w, def)
}

func (b *binder) inherit(w *window, def *pg.WindowDef, earlier []*pg.Node) error {
	base, err := b.namedWindow(def.Refname, earlier, def.Location)
	switch {
	case err != nil:
		return err
	case w.partition != nil:
		return b.errorAt(def.Location, pgerr.WindowingError, `cannot override PARTITION BY clause of window "%s"`, def.Refname)
	case w.order != nil && base.order != nil:
		return b.errorAt(def.Location, pgerr.WindowingError, `cannot override ORDER BY clause of window "%s"`, def.Refname)
	case base.hasFrame:
		return b.errorAt(def.Location, pgerr.WindowingError, `cannot copy window "%s" because it has a frame clause`, def.Refname)
	}
	w.partition, w.order = base.partition, slices.Concat(base.order, w.order)
	return nil
}

// windowCall adds a call to the query's Window, and returns its column.
func (b *binder) windowCall(syntax *pg.FuncCall, call *plan.Call, filter plan.Expr, mark int) (plan.Expr, error) {
	if err := b.checkWindowCall(syntax, call, mark); err != nil {
		return nil, err
	}
	w, err := b.over(syntax.Over)
	if err != nil {
		return nil, err
	}
	l := b.level
	b.uses = append(b.uses, use{kind: usesWindow, level: l, at: syntax.Location})
	added := plan.WindowCall{
		Col: &plan.Column{Name: call.Func.Name, Type: call.Type}, Func: call.Func, Args: call.Args,
		Filter: filter, Partition: w.partition, OrderBy: w.order, Frame: copyFrame(w.frame),
	}
	for _, earlier := range l.windows {
		if sameWindowCall(earlier, added) && !plan.IsVolatile(call) {
			return earlier.Col, nil
		}
	}
	l.windows = append(l.windows, added)
	return added.Col, nil
}

func (b *binder) checkWindowCall(syntax *pg.FuncCall, call *plan.Call, mark int) error {
	refused := ""
	switch {
	case syntax.AggDistinct:
		refused = "DISTINCT is not implemented for window functions"
	case syntax.AggOrder != nil:
		refused = "aggregate ORDER BY is not implemented for window functions"
	case syntax.AggFilter != nil && call.Func.Kind != functions.KindAggregate:
		refused = "FILTER is not implemented for non-aggregate window functions"
	}
	if refused != "" {
		return b.errorAt(syntax.Location, pgerr.FeatureNotSupported, "%s", refused)
	}
	if u, ok := b.usedSince(mark, usesSet); ok {
		return b.errorAt(u.at, pgerr.FeatureNotSupported, "window function calls cannot contain set-returning function calls").WithHint(lateralHint)
	}
	if u, ok := b.usedSince(mark, usesWindow); ok {
		return b.errorAt(u.at, pgerr.WindowingError, "window function calls cannot be nested")
	}
	if c := b.level.clause; !c.windows {
		return b.errorAt(syntax.Location, pgerr.WindowingError, "window functions are not allowed in %s", c.name)
	}
	return nil
}

func sameWindowCall(a, b plan.WindowCall) bool {
	sameBound := func(a, b plan.FrameBound) bool { return a.Kind == b.Kind && plan.Equal(a.Offset, b.Offset) }
	return a.Func == b.Func && slices.EqualFunc(a.Args, b.Args, plan.Equal) && plan.Equal(a.Filter, b.Filter) &&
		slices.EqualFunc(a.Partition, b.Partition, plan.Equal) && plan.EqualKeys(a.OrderBy, b.OrderBy) &&
		a.Frame.Unit == b.Frame.Unit && a.Frame.Exclude == b.Frame.Exclude &&
		sameBound(a.Frame.Start, b.Frame.Start) && sameBound(a.Frame.End, b.Frame.End)
}
