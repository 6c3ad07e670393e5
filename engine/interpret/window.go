package interpret

import (
	"slices"

	"fedproxy/engine/window"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

func (p *program) window(n *plan.Window) operator {
	if !plan.All(n.Calls, window.Supports) {
		return p.decline()
	}
	n = window.Split(n)
	first, calls := n.Calls[0], window.Compile(n.Calls, p.env)
	sorted, places := p.sorted(n.Input, slices.Concat(ascending(first.Partition), first.OrderBy), calls.Operands[len(first.OrderBy):]...)
	partitions, operands := newOrdering(ascending(first.Partition), len(places)), len(places)+len(first.Partition)
	computed := p.define(plan.Map(n.Calls, func(c plan.WindowCall) *plan.Column { return c.Col })...)
	replay := func(rows [][]types.Value, yield func() error) error {
		read := func(row int) []types.Value { return rows[row][operands:] }
		partition, results := calls.Start(len(rows), func() window.Reader { return read }), make([]types.Value, len(computed))
		for _, row := range rows {
			if err := partition.Next(results); err != nil {
				return err
			}
			for _, v := range results {
				p.keep(v)
				p.steps--
			}
			p.restore(row, places)
			p.restore(results, computed)
			if err := p.emit(yield); err != nil {
				return err
			}
		}
		return nil
	}
	return func(yield func() error) error {
		rows, err := sorted()
		for err == nil && len(rows) > 0 {
			size := 1
			for size < len(rows) && partitions.compare(rows[0], rows[size]) == 0 {
				size++
			}
			err, rows = replay(rows[:size], yield), rows[size:]
		}
		return err
	}
}
