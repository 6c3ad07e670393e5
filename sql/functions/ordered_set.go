package functions

import (
	"math"
	"slices"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

func init() {
	defineOrderedSet("mode", mode)
	defineOrderedSet("percentile_disc", percentiles(discretePercentile))
	defineOrderedSet("percentile_cont", percentiles(continuousPercentile))
	for name := range rankings {
		defineAggregate(name, startRanking(name, nil))
	}
}

// orderedSet holds the values of an ordered-set aggregate, without NULLs.
type orderedSet struct {
	call   *Call
	direct types.Value
	values []types.Value
	// result has at least one value to work on, unless it takes a direct argument.
	result func(*orderedSet) (types.Value, error)
}

func defineOrderedSet(pattern string, result func(*orderedSet) (types.Value, error)) {
	defineAggregate(pattern, func(c *Call) *orderedSet { return &orderedSet{call: c, result: result} })
}

func (s *orderedSet) Add(args []types.Value) error {
	s.direct = args[0]
	if v := args[len(args)-1]; !v.IsNull() {
		s.values = append(s.values, v)
	}
	return nil
}

func (s *orderedSet) merge(other *orderedSet) error {
	if s.direct.IsNull() {
		s.direct = other.direct
	}
	s.values = append(s.values, other.values...)
	return nil
}

func (s *orderedSet) Result() (types.Value, error) { return s.result(s) }

func (s *orderedSet) valueType() types.Type { return s.call.Args[len(s.call.Args)-1] }

func mode(s *orderedSet) (types.Value, error) {
	best, bestCount := types.Null, 0
	for first, i := 0, 0; i < len(s.values); i++ {
		if types.Compare(s.valueType(), s.values[first], s.values[i]) != 0 {
			first = i
		}
		if count := i - first + 1; count > bestCount {
			best, bestCount = s.values[first], count
		}
	}
	return best, nil
}

// percentiles applies pick to one fraction, or to each of an array of them.
func percentiles(pick func(s *orderedSet, fraction float64) (types.Value, error)) func(*orderedSet) (types.Value, error) {
	checked := func(s *orderedSet, fraction types.Value) (types.Value, error) {
		switch f := fraction.Float(); {
		case !(f >= 0 && f <= 1):
			return types.Null, pgerr.New(pgerr.NumericValueOutOfRange, "percentile value %g is not between 0 and 1", f)
		case fraction.IsNull() || len(s.values) == 0:
			return types.Null, nil
		}
		return pick(s, fraction.Float())
	}
	return func(s *orderedSet) (_ types.Value, err error) {
		switch {
		case !s.call.Args[0].IsArray():
			return checked(s, s.direct)
		case s.direct.IsNull() || len(s.values) == 0:
			return types.Null, nil
		}
		results := s.direct.Array()
		for i, fraction := range results.Elems {
			if results.Elems[i], err = checked(s, fraction); err != nil {
				return types.Null, err
			}
		}
		return types.NewArray(results), nil
	}
}

func discretePercentile(s *orderedSet, fraction float64) (types.Value, error) {
	return s.values[max(int(math.Ceil(fraction*float64(len(s.values)))), 1)-1], nil
}

func continuousPercentile(s *orderedSet, fraction float64) (types.Value, error) {
	row, share := math.Modf(fraction * float64(len(s.values)-1))
	low := s.values[int(row)]
	if share == 0 {
		return low, nil
	}
	high := s.values[int(row)+1]
	if s.valueType().OID == types.Float8 {
		return types.NewFloat(low.Float() + float64(share*(high.Float()-low.Float()))), nil
	}
	span, err := high.Span().Sub(low.Span())
	if err == nil {
		span, err = span.Mul(share)
	}
	if err == nil {
		span, err = span.Add(low.Span())
	}
	return types.NewSpan(span), err
}

// Order is the direction of one sort key. The zero Order is ascending with NULLs last.
type Order struct{ Descending, NullsFirst bool }

// WithOrder returns a Hypothetical aggregate that ranks by sort keys in these directions.
func (f *Func) WithOrder(order []Order) *Func {
	ordered := *f
	ordered.Aggregate = aggregateOf(startRanking(f.Name, order))
	return &ordered
}

// ranking counts rows by their place beside a hypothetical one.
type ranking struct {
	call                *Call
	order               []Order
	rows, before, peers int64
	// distinct counts the different rows before it. first and last are the outermost of them.
	distinct    int64
	first, last []types.Value
	result      func(*ranking) types.Value
}

var rankings = map[string]func(*ranking) types.Value{
	"rank":         func(r *ranking) types.Value { return types.NewInt(r.before + 1) },
	"dense_rank":   func(r *ranking) types.Value { return types.NewInt(r.distinct + 1) },
	"percent_rank": func(r *ranking) types.Value { return types.NewFloat(float64(r.before) / float64(max(r.rows, 1))) },
	"cume_dist":    func(r *ranking) types.Value { return types.NewFloat(float64(r.before+r.peers+1) / float64(r.rows+1)) },
}

func startRanking(name string, order []Order) func(*Call) *ranking {
	return func(c *Call) *ranking { return &ranking{call: c, order: order, result: rankings[name]} }
}

func (r *ranking) compare(a, b []types.Value) int {
	for i := range a {
		var o Order
		if r.order != nil {
			o = r.order[i]
		}
		switch {
		case a[i].IsNull() && b[i].IsNull():
		case a[i].IsNull() || b[i].IsNull():
			if a[i].IsNull() == o.NullsFirst {
				return -1
			}
			return 1
		default:
			order := types.Compare(r.call.Args[len(a)+i], a[i], b[i])
			if o.Descending {
				order = -order
			}
			if order != 0 {
				return order
			}
		}
	}
	return 0
}

func (r *ranking) Add(args []types.Value) error {
	hypothetical, row := args[:len(args)/2], args[len(args)/2:]
	r.rows++
	switch order := r.compare(row, hypothetical); {
	case order == 0:
		r.peers++
	case order < 0:
		r.before++
		if r.last == nil || r.compare(row, r.last) != 0 {
			row = slices.Clone(row)
			r.extend(1, row, row)
		}
	}
	return nil
}

func (r *ranking) extend(distinct int64, first, last []types.Value) {
	if r.first == nil {
		r.first = first
	}
	r.distinct, r.last = r.distinct+distinct, last
}

func (r *ranking) merge(other *ranking) error {
	r.rows, r.before, r.peers = r.rows+other.rows, r.before+other.before, r.peers+other.peers
	if other.first == nil {
		return nil
	}
	if r.last != nil && r.compare(r.last, other.first) == 0 {
		r.distinct--
	}
	r.extend(other.distinct, other.first, other.last)
	return nil
}

func (r *ranking) Result() (types.Value, error) { return r.result(r), nil }
