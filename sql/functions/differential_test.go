package functions_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"fedproxy/sql/functions"
	"fedproxy/sql/functions/functionstest"
	"fedproxy/sql/types"
)

var rowsPerOverload = flag.Int("rows", 100, "argument lists to try on each overload")

func TestFunctionsMatchPostgres(t *testing.T) {
	o := newOracle(t)
	for c := range functionstest.Cases(*rowsPerOverload) {
		t.Run(functions.Request{Name: c.Func.Name, Args: c.Args}.String(), func(t *testing.T) {
			if c.Func.Kind == functions.KindAggregate {
				o.compare(t, o.aggregateProbes(t, c))
			} else {
				o.compare(t, o.callProbes(t, c))
			}
		})
	}
}

// aggregateProbes cuts the rows into groups of none to five.
func (o oracle) aggregateProbes(t *testing.T, c functionstest.Case) (probes []probe) {
	t.Helper()
	r, err := c.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	call := &functions.Call{Env: o.env, Args: c.Args, Result: r.Result}
	// An accumulator without rows has not seen the fraction that PostgreSQL would check.
	for rest, size := c.Rows, c.Func.DirectArgs; len(rest) > size; rest, size = rest[size:], size%5+1 {
		direct := rest[0][:c.DirectArgs()]
		var rows [][]types.Value
		for _, row := range rest[:size] {
			rows = append(rows, o.parse(t, c.Args, slices.Concat(direct, row[len(direct):])))
		}
		if c.Func.OrderedSet {
			sortByLast(rows, c.Args[len(c.Args)-1])
		}
		v, err := accumulate(c.Func, call, rows, len(rows))
		p := probe{aggregateSQL(c, direct, rest[:size]), o.outcome(r.Result, []types.Value{v}, err)}
		if err != nil && !c.Func.CanFail {
			t.Errorf("%s: %v, though it cannot fail", p.sql, err)
		}
		// Sums of floats, and so their overflows, depend on the order of the additions.
		if merged, mergeErr := accumulate(c.Func, call, rows, size/2); c.Func.OrderedSet || !isFloat(r.Result) {
			probes = append(probes, probe{p.sql, o.outcome(r.Result, []types.Value{merged}, mergeErr)})
		}
		probes = append(probes, p)
	}
	return probes
}

func isFloat(t types.Type) bool { return t.OID == types.Float4 || t.OID == types.Float8 }

func sortByLast(rows [][]types.Value, key types.Type) {
	slices.SortStableFunc(rows, func(a, b []types.Value) int {
		switch x, y := a[len(a)-1], b[len(b)-1]; {
		case x == y:
			return 0
		case x.IsNull():
			return 1
		case y.IsNull():
			return -1
		default:
			return types.Compare(key, x, y)
		}
	})
}

// accumulate adds the rows from split on to a second state, and merges that into the first.
func accumulate(f *functions.Func, call *functions.Call, rows [][]types.Value, split int) (types.Value, error) {
	states := [2]functions.Accumulator{f.Aggregate(call), f.Aggregate(call)}
	for i, row := range rows {
		if f.Strict && slices.Contains(row, types.Null) {
			continue
		}
		if err := states[min(max(i-split+1, 0), 1)].Add(row); err != nil {
			return types.Null, err
		}
	}
	if err := states[0].Merge(states[1]); err != nil {
		return types.Null, err
	}
	return states[0].Result()
}

func aggregateSQL(c functionstest.Case, direct []string, rows [][]string) string {
	args := c.Literals(direct)
	for i := len(direct); i < len(c.Args); i++ {
		args = append(args, fmt.Sprintf("column%d", i+2))
	}
	tuple := func(counts string, row []string) string {
		return "(" + strings.Join(append([]string{counts}, c.Literals(row)...), ", ") + ")"
	}
	tuples := []string{tuple("false", slices.Repeat([]string{functionstest.Null}, len(c.Args)))}
	for _, row := range rows {
		tuples = append(tuples, tuple("true", row))
	}
	return "SELECT " + c.SQL(args) + " FROM (VALUES " + strings.Join(tuples, ", ") + ") t WHERE column1"
}

func TestMergedMomentsAgree(t *testing.T) {
	var rows [][]types.Value
	for i := range 20 {
		rows = append(rows, []types.Value{types.NewFloat(math.Sqrt(float64(i))), types.NewFloat(float64(i*i%7) - 2.5)})
	}
	for _, name := range []string{"corr", "regr_intercept", "covar_samp"} {
		f := functions.Lookup(name, types.Float8, types.Float8)
		whole, _ := accumulate(f, nil, rows, len(rows))
		merged, err := accumulate(f, nil, rows, 7)
		if err != nil || whole.IsNull() || math.Abs(merged.Float()-whole.Float()) > 1e-12 {
			t.Errorf("%s: merged %v, %v; in one state %v", name, merged.Float(), err, whole.Float())
		}
	}
}

// TestNarrowResultsFit types each numeric argument as tightly as it allows.
func TestNarrowResultsFit(t *testing.T) {
	o, checked := newOracle(t), 0
	for c := range functionstest.Cases(600) {
		if c.Func.Result != types.Numeric || c.Func.Scalar == nil {
			continue
		}
		for _, row := range c.Rows {
			args, argTypes := o.parse(t, c.Args, row), slices.Clone(c.Args)
			if slices.Contains(args, types.Null) {
				continue
			}
			for i, v := range args {
				if n := v.Numeric(); argTypes[i].OID == types.Numeric && n.IsFinite() {
					argTypes[i] = types.NumericType(max(n.Exponent()+1, 1)+n.Scale(), n.Scale())
				}
			}
			result := functions.NumericResult(c.Func, argTypes, args[len(args)-1])
			if !result.IsNarrow() {
				continue
			}
			v, err := c.Func.Scalar(&functions.Call{Env: o.env, Args: argTypes, Result: result}, args)
			if err != nil {
				continue
			}
			checked++
			n, digits := v.Numeric(), result.Digits
			tooLong := n.Sign() != 0 && n.Exponent() >= int(digits.Precision-digits.Scale) && digits.Precision < types.MaxNarrowPrecision
			if n.Scale() != int(digits.Scale) || tooLong {
				t.Errorf("%s = %s does not fit %v", c.SQL(row), n, digits)
			}
		}
	}
	if checked == 0 {
		t.Error("no result was narrow")
	}
}
