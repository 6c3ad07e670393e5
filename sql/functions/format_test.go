package functions_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"fedproxy/sql/functions"
	"fedproxy/sql/functions/functionstest"
	"fedproxy/sql/types"
)

const (
	timePatterns = `A.D. b.c. AD am P.M. CC DAY Day dy DDD DD D FF2 FF6 FX HH24 HH IDDD ID IW IYYY IY I J MI MM Month MON mon MS ` +
		`Q RM rm SSSS SS TZH TZM US WW W Y,YYY YYYY YYYY YYY YY Y DD MM FM FM TM th TH - - - : : / "x" \" é`
	numberPatterns = `9 9 9 99 999 0 0 00 . . D , G FM FM S MI PL SG PR L V9 TH th B EEEE RN "x" $`
)

// compareRandom tries a function on drawn arguments.
func compareRandom(t *testing.T, name string, oids []types.OID, draw func(o oracle, w writer) []string) {
	t.Helper()
	o, w := newOracle(t), writer{rand.New(rand.NewPCG(uint64(oids[0]), 1))}
	c := functionstest.Case{Func: functions.Lookup(name, oids...)}
	for _, oid := range oids {
		c.Args = append(c.Args, oid.Type())
	}
	for range 10 * *rowsPerOverload {
		c.Rows = append(c.Rows, draw(o, w))
	}
	o.compare(t, o.callProbes(t, c))
}

func (w writer) sample(oid types.OID) string {
	samples := functionstest.Samples(oid.Type())
	return samples[w.IntN(len(samples))]
}

func TestRandomTemplatesMatchPostgres(t *testing.T) {
	for oid, patterns := range map[types.OID]string{
		types.Timestamptz: timePatterns + " TZ tz OF", types.Timestamp: timePatterns + " TZ OF", types.Interval: timePatterns,
		types.Numeric: numberPatterns, types.Int4: numberPatterns, types.Int8: numberPatterns,
		types.Float4: numberPatterns, types.Float8: numberPatterns,
	} {
		t.Run(oid.Type().String(), func(t *testing.T) {
			compareRandom(t, "to_char", []types.OID{oid, types.Text}, func(_ oracle, w writer) []string {
				return []string{w.sample(oid), w.several(6, patterns)}
			})
		})
	}
}

// written returns a template, and mostly what to_char makes of a sample by it.
func (o oracle) written(t *testing.T, w writer, oid types.OID, patterns string) []string {
	t.Helper()
	template := strings.ReplaceAll(w.several(6, patterns+" _"), "_", " ")
	args := o.parse(t, []types.Type{oid.Type(), text}, []string{w.sample(oid), template})
	v, err := functions.Lookup("to_char", oid, types.Text).Scalar(&functions.Call{Env: o.env}, args)
	if err != nil || v.Str() == "" || w.IntN(4) == 0 {
		return []string{strings.ReplaceAll(w.several(6, "1 02 31 2024 . , - + _ _ < jan x"), "_", " "), template}
	}
	return []string{v.Str(), template}
}

func TestReadingByTemplateMatchesPostgres(t *testing.T) {
	for name, c := range map[string]struct {
		oid      types.OID
		patterns string
	}{"to_timestamp": {types.Timestamptz, timePatterns}, "to_number": {types.Numeric, numberPatterns}} {
		t.Run(name, func(t *testing.T) {
			compareRandom(t, name, []types.OID{types.Text, types.Text}, func(o oracle, w writer) []string {
				return o.written(t, w, c.oid, c.patterns)
			})
		})
	}
}
