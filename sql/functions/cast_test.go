package functions_test

import (
	"errors"
	"testing"

	"fedproxy/sql/functions"
	"fedproxy/sql/functions/functionstest"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

func (o oracle) castProbes(t *testing.T, from, to types.Type, samples []string) (probes []probe) {
	t.Helper()
	cast := functions.Caster(from, to, true)
	if cast == nil {
		t.Fatalf("no cast from %s to %s", from, to)
	}
	for _, sample := range samples {
		v, err := cast(&functions.Call{Env: o.env}, o.parse(t, []types.Type{from}, []string{sample}))
		target := to.String()
		if to == types.Bpchar.Type() || to == types.Bit.Type() {
			target = `"` + to.Info().Name + `"`
		}
		probes = append(probes, probe{"SELECT " + literal(from, sample) + "::" + target, o.outcome(to, []types.Value{v}, err)})
	}
	return probes
}

func TestCastsMatchPostgres(t *testing.T) {
	o := newOracle(t)
	var all []types.Type
	for _, oid := range []types.OID{
		types.Bool, types.Int2, types.Int4, types.Int8, types.ObjectID, types.Float4, types.Float8, types.Numeric, types.Text,
		types.Varchar, types.Bpchar, types.Name, types.Char, types.Bytea, types.UUID, types.JSON, types.JSONB,
		types.Date, types.Time, types.Timetz, types.Timestamp, types.Timestamptz, types.Interval, types.Bit, types.Varbit,
	} {
		all = append(all, oid.Type())
	}
	all = append(all, integers, text.ArrayOf(), types.Numeric.Type().ArrayOf(), types.Float8.Type().ArrayOf())
	for _, from := range all {
		var probes []probe
		for _, to := range all {
			if functions.CanCoerce(from, to, functions.Explicit) {
				probes = append(probes, o.castProbes(t, from, to, withNull(from))...)
			}
		}
		o.compare(t, probes)
	}
}

func TestModifiersMatchPostgres(t *testing.T) {
	const year, month, day, hour, minute, second = 1 << 2, 1 << 1, 1 << 3, 1 << 10, 1 << 11, 1 << 12
	o := newOracle(t)
	for oid, modifiers := range map[types.OID][][]int32{
		types.Numeric: {{1}, {2, 2}, {4, 2}, {3, -2}, {2, 6}, {60, 10}}, types.Varchar: {{2}}, types.Bpchar: {{1}, {4}},
		types.Bit: {{1}, {3}, {70}}, types.Varbit: {{2}},
		types.Time: {{0}, {2}}, types.Timetz: {{1}}, types.Timestamp: {{0}, {5}}, types.Timestamptz: {{2}},
		types.Interval:                     {{year}, {year | month}, {day}, {day | hour}, {minute}, {minute | second, 0}},
		types.Numeric.Type().ArrayOf().OID: {{3, 1}},
	} {
		for _, mods := range modifiers {
			to, err := types.WithModifiers(oid, mods)
			if err != nil {
				t.Fatal(err)
			}
			probes := o.castProbes(t, oid.Type(), to.Wide(), functionstest.Samples(oid.Type()))
			if oid == types.Interval {
				for _, text := range []string{"1", "1.5", "1 2", "2:03", "1 2:03:04.5"} {
					v, err := types.Parse(to, text, o.env.Format)
					probes = append(probes, probe{"SELECT '" + text + "'::" + to.String(), o.outcome(to, []types.Value{v}, err)})
				}
			}
			o.compare(t, probes)
		}
	}
}

func TestAssignmentCutsOnlySpaces(t *testing.T) {
	cast, call := functions.Caster(text, types.CharType(types.Varchar, 2), false), &functions.Call{Env: &functions.Env{}}
	if v, err := cast(call, []types.Value{types.NewStr("éa  ")}); err != nil || v.Str() != "éa" {
		t.Errorf("got %q, %v", v.Str(), err)
	}
	if _, err := cast(call, []types.Value{types.NewStr("abc")}); pgerr.CodeOf(err) != pgerr.StringDataRightTruncation {
		t.Errorf("got %v", err)
	}
}

func TestNaNNeedsTheWideForm(t *testing.T) {
	cast := functions.Caster(text, types.NumericType(5, 2), true)
	if _, err := cast(&functions.Call{Env: &functions.Env{}}, []types.Value{types.NewStr("NaN")}); !errors.Is(err, types.ErrNeedsWide) {
		t.Errorf("got %v", err)
	}
}
