package functions_test

import (
	"strconv"
	"testing"

	"fedproxy/sql/functions"
	"fedproxy/sql/types"
)

func (w writer) timestamp() string {
	return w.oneOf("2023 2024 1987 2040") + w.oneOf("-01-31 -02-28 -03-10 -03-31 -11-03 -12-30") + " " +
		strconv.Itoa(w.IntN(24)) + w.oneOf(":00 :30:15.25")
}

func (w writer) interval() string {
	signed := func(limit int) string { return strconv.Itoa(w.IntN(2*limit) - limit) }
	return signed(30) + " mon " + signed(70) + " days " + signed(200_000_000_000) + " us"
}

func TestRandomCalendarArithmeticMatchesPostgres(t *testing.T) {
	draws := map[types.OID]func(writer) string{
		types.Timestamptz: writer.timestamp, types.Interval: writer.interval,
		types.Float8: func(w writer) string { return strconv.FormatFloat(w.NormFloat64()*5, 'f', w.IntN(4), 64) },
	}
	for name, oids := range map[string][]types.OID{
		"+": {types.Timestamptz, types.Interval}, "age": {types.Timestamptz, types.Timestamptz},
		"*": {types.Interval, types.Float8}, "/": {types.Interval, types.Float8}, "justify_interval": {types.Interval},
	} {
		compareRandom(t, name, oids, func(_ oracle, w writer) (row []string) {
			for _, oid := range oids {
				row = append(row, draws[oid](w))
			}
			return row
		})
	}
}

func TestClockFunctionsReadTheTransactionStart(t *testing.T) {
	o := newOracle(t)
	results, err := o.conn.Exec(t.Context(), "BEGIN; SELECT now()").ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	instant, timestamp := types.Timestamptz.Type(), types.Timestamp.Type()
	o.env.Format.Now = o.parse(t, []types.Type{instant}, []string{string(results[1].Rows[0][0])})[0].Timestamp().In(o.env.Format.Zone)
	probes := []probe{o.probeOf(t, "now()", functions.Lookup("now"), instant, nil)}
	for _, of := range []types.Type{instant, timestamp} {
		age := functions.Lookup("age", of.OID)
		probes = append(probes, o.probeOf(t, "age("+literal(of, "1990-07-31 12:00")+")", age, types.Interval.Type(), []types.Type{of}, "1990-07-31 12:00"))
		probes = append(probes, o.castProbes(t, text, of, []string{"now", "today", "yesterday 23:00"})...)
	}
	o.compare(t, probes)
}
