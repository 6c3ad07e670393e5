package window

import (
	"fedproxy/sql/functions"
	"fedproxy/sql/types"
)

func (w *Partition) function(c *call) function {
	if c.Func.Kind != functions.KindWindow {
		return w.aggregate(c)
	}
	switch c.Func.Name {
	case "row_number":
		return counting(func() int { return w.row + 1 })
	case "rank":
		return counting(func() int { return w.peersOfRow().start + 1 })
	case "dense_rank":
		return counting(func() int { return w.peersOfRow().group + 1 })
	case "ntile":
		return counting(func() int { return w.bucket(int(w.current(w.row)[c.args].Int())) })
	case "percent_rank":
		return dividing(func() int { return w.peersOfRow().start }, max(w.rows-1, 1))
	case "cume_dist":
		return dividing(func() int { return w.peersOfRow().end }, w.rows)
	case "lag":
		return w.neighbour(c, -1)
	case "lead":
		return w.neighbour(c, 1)
	}
	return w.inFrame(c)
}

func counting(count func() int) function {
	return func() (types.Value, error) { return types.NewInt(int64(count())), nil }
}

func dividing(count func() int, by int) function {
	return func() (types.Value, error) { return types.NewFloat(float64(count()) / float64(by)), nil }
}

// bucket numbers the row's, of which the first have a row more than the others.
func (w *Partition) bucket(buckets int) int {
	size, larger := w.rows/buckets, w.rows%buckets
	if w.row < larger*(size+1) {
		return w.row/(size+1) + 1
	}
	return (w.row-larger)/size + 1
}

func (w *Partition) neighbour(c *call, direction int) function {
	read := w.newReader()
	return func() (types.Value, error) {
		distance, otherwise := types.NewInt(1), types.Null
		if len(c.Args) > 1 {
			distance = w.current(w.row)[c.args+1]
		}
		if len(c.Args) > 2 {
			otherwise = w.current(w.row)[c.args+2]
		}
		switch row := w.row + direction*int(distance.Int()); {
		case distance.IsNull():
			return types.Null, nil
		case row < 0 || row >= w.rows:
			return otherwise, nil
		default:
			return read(row)[c.args], nil
		}
	}
}

// inFrame computes first_value, last_value and nth_value.
func (w *Partition) inFrame(c *call) function {
	frameOfRow, read := w.framer(c), w.newReader()
	return func() (types.Value, error) {
		frame, err := frameOfRow()
		skipped := 0
		switch c.Func.Name {
		case "last_value":
			skipped = max(frame.rows()-1, 0)
		case "nth_value":
			skipped = int(w.current(w.row)[c.args+1].Int()) - 1
		}
		for _, s := range frame {
			if skipped < s.rows() {
				return read(s.start + skipped)[c.args], err
			}
			skipped -= s.rows()
		}
		return types.Null, err
	}
}
