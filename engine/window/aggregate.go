package window

import (
	"slices"

	"fedproxy/sql/functions"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

func (w *Partition) aggregate(c *call) function {
	frameOfRow, last, result := w.framer(c), frame{{start: -1}}, types.Null
	var sliders [len(last)]*slider
	var states []functions.Accumulator
	return func() (types.Value, error) {
		frame, err := frameOfRow()
		if err != nil || frame == last {
			return result, err
		}
		last, states = frame, states[:0]
		for i, s := range frame {
			if s.rows() == 0 {
				continue
			}
			if sliders[i] == nil {
				sliders[i] = &slider{call: c, ahead: w.newReader(), behind: w.newReader(), back: c.newState()}
			}
			if states, err = sliders[i].appendStates(states, s); err != nil {
				return types.Null, err
			}
		}
		result, err = c.resultOf(states)
		return result, err
	}
}

func (c *call) newState() functions.Accumulator { return c.Func.Aggregate(c.site) }

func (c *call) take(state functions.Accumulator, rows span, read Reader) (err error) {
	for i := rows.start; i < rows.end && err == nil; i++ {
		row := read(i)
		args := row[c.args:][:len(c.Args)]
		if (c.Filter == nil || row[c.filter].Bool()) && (!c.Func.Strict || !slices.ContainsFunc(args, types.Value.IsNull)) {
			err = state.Add(args)
		}
		if collector, ok := state.(functions.Collector); ok && err == nil {
			err = plan.CheckRoom(c.site.Env, collector.Size())
		}
	}
	return err
}

func (c *call) resultOf(states []functions.Accumulator) (types.Value, error) {
	if len(states) == 1 {
		return states[0].Result()
	}
	all := c.newState()
	for _, state := range states {
		if err := all.Merge(state); err != nil {
			return types.Null, err
		}
	}
	return all.Result()
}

// blockRows bounds a slider's states for single rows. It has one more for each block of its span.
const blockRows = 1024

// slider aggregates a span that moves forward, though a state cannot give a row back. The rows
// after a pivot go into one state. For those before it there is a state from each row up to the pivot.
type slider struct {
	*call
	ahead, behind Reader
	// back has the rows from pivot to end.
	back       functions.Accumulator
	pivot, end int
	// rows has the state from each row of a block that begins at first, and blocks that from each later block.
	first        int
	rows, blocks []functions.Accumulator
}

// appendStates appends those that together have the span's rows, in order.
func (s *slider) appendStates(states []functions.Accumulator, to span) (_ []functions.Accumulator, err error) {
	if to.start > s.pivot {
		// Such states would hold each row many times, and their result is as long as the span anyway.
		if s.pivot = to.end; s.Func.Collects {
			s.pivot = to.start
		}
		s.back, s.end, s.first, s.rows = s.newState(), s.pivot, to.start, nil
		if s.blocks, err = s.tails(span{s.first + blockRows, s.pivot}, blockRows, nil); err != nil {
			return nil, err
		}
	}
	if to.start < s.pivot {
		for ; to.start >= s.first+blockRows; s.first += blockRows {
			s.rows, s.blocks = nil, s.blocks[1:]
		}
		if s.rows == nil {
			if s.rows, err = s.tails(span{s.first, min(s.first+blockRows, s.pivot)}, 1, s.blocks); err != nil {
				return nil, err
			}
		}
		states = append(states, s.rows[to.start-s.first])
	}
	if to.end > s.pivot {
		err, s.end = s.take(s.back, span{s.end, to.end}, s.ahead), to.end
		states = append(states, s.back)
	}
	return states, err
}

// tails returns, for every step-th row of a span, the state from there to its end and on through the first of later.
func (s *slider) tails(of span, step int, later []functions.Accumulator) (states []functions.Accumulator, err error) {
	for start := of.start; start < of.end && err == nil; start += step {
		states = append(states, s.newState())
		err = s.take(states[len(states)-1], span{start, min(start+step, of.end)}, s.behind)
	}
	for i := len(states) - 1; i >= 0 && err == nil; i-- {
		if len(later) > 0 {
			err = states[i].Merge(later[0])
		}
		later = states[i:]
	}
	return states, err
}
