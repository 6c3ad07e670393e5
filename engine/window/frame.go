package window

import (
	"cmp"
	"math"

	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// span is the rows from start up to end, without that. It is empty if end is not after start.
type span struct{ start, end int }

func (s span) rows() int { return max(s.end-s.start, 0) }

// frame is what EXCLUDE leaves of a row's frame: the spans before it, of it, and after it. No edge ever moves back.
type frame [3]span

func (f frame) rows() int { return f[0].rows() + f[1].rows() + f[2].rows() }

// framer returns a function that gives the current row's frame.
func (w *Partition) framer(c *call) func() (frame, error) {
	startOfRow, endOfRow := w.edge(c.start), w.edge(c.end)
	return func() (frame, error) {
		start, startErr := startOfRow()
		end, endErr := endOfRow()
		gap, own := span{w.row, w.row + 1}, span{}
		switch c.Frame.Exclude {
		case plan.ExcludeNothing:
			return frame{{start, end}}, cmp.Or(startErr, endErr)
		case plan.ExcludeCurrentRow:
		case plan.ExcludeTies:
			own = span{max(start, gap.start), min(end, gap.end)}
			fallthrough
		case plan.ExcludeGroup:
			gap = w.peersOfRow().span
		}
		return frame{{start, min(end, gap.start)}, own, {max(start, gap.end), end}}, cmp.Or(startErr, endErr)
	}
}

// bound is one end of a frame.
type bound struct {
	unit plan.FrameUnit
	// distance counts rows or groups from the start of the current one. past is 1 for the frame's end.
	distance, past int
	// reach is set for a RANGE with an offset.
	reach *reach
}

// farthest is beyond every partition, and cannot overflow.
const farthest = math.MaxInt / 4

func (p *Program) bound(f plan.Frame, b plan.FrameBound, past int) bound {
	switch {
	case b.Kind == plan.UnboundedPreceding:
		return bound{unit: plan.FrameRows, distance: -farthest}
	case b.Kind == plan.UnboundedFollowing:
		return bound{unit: plan.FrameRows, distance: farthest}
	case b.Kind == plan.CurrentRow:
		return bound{unit: f.Unit, past: past}
	case f.Unit == plan.FrameRange:
		return bound{past: past, reach: p.reach(b)}
	}
	distance := int(min(b.Offset.(*plan.Const).Value.Int(), farthest))
	if b.Kind == plan.Preceding {
		distance = -distance
	}
	return bound{unit: f.Unit, distance: distance, past: past}
}

// edge returns a function that gives the row at which a bound of the current row lies.
func (w *Partition) edge(b bound) func() (int, error) {
	switch {
	case b.reach != nil:
		return w.reachingEdge(b)
	case b.unit == plan.FrameRows:
		return func() (int, error) { return min(max(w.row+b.distance+b.past, 0), w.rows), nil }
	case b.distance == 0:
		return func() (int, error) { return w.peersOfRow().edge(b), nil }
	}
	starts := w.newGroupStarts()
	return func() (int, error) { return starts.of(w.peersOfRow().group + b.distance + b.past), nil }
}

// peers are the rows that the order does not tell from the current one.
type peers struct {
	span
	group  int
	starts *groupStarts
}

func (w *Partition) peersOfRow() *peers {
	p := &w.peers
	for p.end <= w.row {
		p.group++
		p.span = span{p.end, p.starts.of(p.group + 1)}
	}
	return p
}

func (p *peers) edge(b bound) int {
	if b.past > 0 {
		return p.end
	}
	return p.start
}

// groupStarts walks through the groups of peers.
type groupStarts struct {
	*Partition
	read Reader
	// start is the first row of group.
	group, start int
	keys         []types.Value
}

func (w *Partition) newGroupStarts() *groupStarts {
	return &groupStarts{Partition: w, read: w.newReader()}
}

// of returns the first row of a group, or the partition's end.
func (g *groupStarts) of(group int) int {
	for ; g.group < group && g.start < g.rows; g.group++ {
		if len(g.order) == 0 {
			g.start = g.rows
			break
		}
		g.keys = append(g.keys[:0], g.read(g.start)[:len(g.order)]...)
		for g.start++; g.start < g.rows && g.isPeer(g.read(g.start)); {
			g.start++
		}
	}
	return g.start
}

func (g *groupStarts) isPeer(row []types.Value) bool {
	for i, key := range g.keys {
		if key.IsNull() != row[i].IsNull() || !key.IsNull() && types.Compare(g.order[i].Expr.ResultType(), key, row[i]) != 0 {
			return false
		}
	}
	return true
}
