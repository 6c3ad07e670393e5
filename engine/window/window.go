// Package window computes window functions over one sorted partition, in time
// linear in its rows. It reads the rows where they lie, and keeps few of them.
package window

import (
	"slices"

	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// Reader gives the operands of a partition's row, counted from 0. They last until its next call.
// Each reader mostly moves forward. One that fails gives NULLs, and its owner drops the results.
type Reader func(row int) []types.Value

// Program is the calls of one window.
type Program struct {
	// Operands are what it reads of each row. The first are the keys of the order.
	Operands []plan.Expr
	order    []plan.SortKey
	env      *functions.Env
	calls    []*call
}

type call struct {
	plan.WindowCall
	site *functions.Call
	// args and filter are places among the operands.
	args, filter int
	start, end   bound
}

// Split returns n as a chain of windows, in each of which the calls share their partition and order.
func Split(n *plan.Window) *plan.Window {
	first := n.Calls[0]
	shared, others := &plan.Window{Input: n.Input, Calls: []plan.WindowCall{first}}, &plan.Window{}
	for _, c := range n.Calls[1:] {
		if slices.EqualFunc(c.Partition, first.Partition, plan.Equal) && plan.EqualKeys(c.OrderBy, first.OrderBy) {
			shared.Calls = append(shared.Calls, c)
		} else {
			others.Calls = append(others.Calls, c)
		}
	}
	if others.Input = shared; others.Calls == nil {
		return shared
	}
	return Split(others)
}

// Supports reports whether Compile takes c. What is left needs the engine's checks of its offsets and arguments.
func Supports(c plan.WindowCall) bool {
	switch {
	case !isPlainBound(c, c.Frame.Start) || !isPlainBound(c, c.Frame.End):
		return false
	case c.Func.Kind != functions.KindWindow:
		return c.Func.Aggregate != nil && (c.Filter == nil || plan.IsCopyable(c.Filter))
	case c.Func.Name == "ntile" || c.Func.Name == "nth_value":
		count, ok := c.Args[len(c.Args)-1].(*plan.Const)
		return ok && !count.Value.IsNull() && count.Value.Int() > 0
	}
	return true
}

// Compile takes calls that share their partition and order.
func Compile(calls []plan.WindowCall, env *functions.Env) *Program {
	p := &Program{Operands: plan.KeyExprs(calls[0].OrderBy), order: calls[0].OrderBy, env: env}
	for _, c := range calls {
		site := &functions.Call{Env: env, Args: plan.Map(c.Args, plan.Expr.ResultType), Result: c.Col.Type}
		compiled := &call{WindowCall: c, site: site, args: len(p.Operands)}
		for _, arg := range c.Args {
			// An argument may fail for the rows that the filter drops.
			if c.Filter != nil {
				arg = &plan.Case{Whens: []plan.When{{Cond: c.Filter, Then: arg}}, Else: &plan.Const{Type: arg.ResultType()}, Type: arg.ResultType()}
			}
			p.add(arg)
		}
		if c.Filter != nil {
			compiled.filter = p.add(c.Filter)
		}
		compiled.start, compiled.end = p.bound(c.Frame, c.Frame.Start, 0), p.bound(c.Frame, c.Frame.End, 1)
		p.calls = append(p.calls, compiled)
	}
	return p
}

func (p *Program) add(operand plan.Expr) (place int) {
	p.Operands = append(p.Operands, operand)
	return len(p.Operands) - 1
}

// Partition is a pass over the rows of one.
type Partition struct {
	*Program
	rows      int
	newReader func() Reader
	// row is the current one, which current reads.
	row       int
	current   Reader
	peers     peers
	functions []function
}

// function gives a call's value for the current row.
type function func() (types.Value, error)

// Start returns a pass that is before the first of that many rows.
func (p *Program) Start(rows int, newReader func() Reader) *Partition {
	w := &Partition{Program: p, rows: rows, newReader: newReader, row: -1, current: newReader()}
	w.peers = peers{group: -1, starts: w.newGroupStarts()}
	w.functions = plan.Map(p.calls, w.function)
	return w
}

// Next puts each call's value for the next row into results.
func (w *Partition) Next(results []types.Value) (err error) {
	w.row++
	for i := 0; i < len(results) && err == nil; i++ {
		results[i], err = w.functions[i]()
	}
	return err
}
