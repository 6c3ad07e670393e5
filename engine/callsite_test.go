package engine

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"fedproxy/sql/functions"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

// failing stands in for to_hex, and calls fail for the argument 7.
func failing(fail func() error) *functions.Func {
	return &functions.Func{Name: "to_hex", Strict: true, Scalar: func(_ *functions.Call, args []types.Value) (types.Value, error) {
		if args[0].Int() == 7 {
			return types.Null, fail()
		}
		return types.NewStr("fine"), nil
	}}
}

func TestGoErrorReachesTheCaller(t *testing.T) {
	f, fn := newFixture(t, plenty), failing(func() error { return errTest })
	if _, err := f.collect(f.plan("select to_hex(a) from t", fn)); !errors.Is(err, errTest) {
		t.Errorf("got %v", err)
	}
	f.gives("select case when a < 2 then to_hex(a) end from t where a in (1, 7)", "fine;NULL", fn)
}

func TestPanicFailsOnlyItsStatement(t *testing.T) {
	f := newFixture(t, plenty)
	_, err := f.collect(f.plan("select to_hex(a) from t", failing(func() error { panic("raised by the test") })))
	if pgerr.CodeOf(err) != pgerr.InternalError {
		t.Errorf("got %v", err)
	}
	f.gives("select to_hex(a) from t where a = 7", "7")
}

func TestScalarResultsOfMixedLengths(t *testing.T) {
	f := newFixture(t, plenty)
	f.numbers(5000, nil)
	var want []string
	for a := range 5000 {
		want = append(want, []string{"NULL", fmt.Sprintf("%x", a), strings.Repeat(fmt.Sprintf("%x", a), 10)}[a%3])
	}
	f.gives("select repeat(to_hex(a), case b when 1 then 1 when 2 then 10 end) from t", strings.Join(want, ";"))
}

func TestNarrowNumericsGoInAndOut(t *testing.T) {
	f := newFixture(t, plenty)
	f.gives("select (nullif(a, 1) * 1.25)::numeric(9,2) / 2, (a * 1.25 / 3)::numeric(30,3) from t where a < 3",
		"0.00000000000000000000|0.000;NULL|0.417;1.25000000000000000000|0.833")
}

// sequence is an aggregate that counts its rows as long as each value is one more than the last, and else gives -1.
type sequence struct{ first, last, count int64 }

func (s *sequence) Add(args []types.Value) error {
	return s.Merge(&sequence{args[0].Int(), args[0].Int(), 1})
}

func (s *sequence) Merge(other functions.Accumulator) error {
	switch next := other.(*sequence); {
	case next.count == 0:
	case s.count == 0:
		*s = *next
	case s.count < 0 || next.count < 0 || next.first != s.last+1:
		s.count = -1
	default:
		s.last, s.count = next.last, s.count+next.count
	}
	return nil
}

func (s *sequence) Result() (types.Value, error) {
	if s.count == 0 {
		return types.Null, nil
	}
	return types.NewInt(s.count), nil
}

func TestAggregateSeesItsRowsInOrder(t *testing.T) {
	fn := &functions.Func{
		Name: "bit_xor", Kind: functions.KindAggregate, Strict: true,
		Aggregate: func(*functions.Call) functions.Accumulator { return new(sequence) },
	}
	f := newFixture(t, plenty)
	f.numbers(30_000, nil)
	for sql, want := range map[string]string{
		"select bit_xor(a order by a) from t":                                                                            "30000",
		"select bit_xor(a order by a desc) from t":                                                                       "-1",
		"select bit_xor(a) from t where a < 0":                                                                           "NULL",
		"select bit_xor(nullif(a, 0) order by a) filter (where a < 10) from t":                                           "9",
		"select min(n), max(n) from (select bit_xor(a order by a) n from t group by a / 10) s":                           "10|10",
		"select min(n), max(n) from (select bit_xor(a) over (order by a) n from t) s":                                    "1|30000",
		"select min(n), max(n) from (select bit_xor(a) over (order by a rows 5000 preceding) n from t) s":                "1|5001",
		"select min(n), max(n) from (select bit_xor(a) over (partition by a) n from t) s":                                "1|1",
		"select min(n), max(n) from (select bit_xor(1::bigint) over () n from t) s":                                      "-1|-1",
		"select count(n) from (select bit_xor(a) over (order by a rows between 2 preceding and 1 preceding) n from t) s": "29999",
	} {
		f.gives(sql, want, fn)
	}
}

func TestSetReturningFunction(t *testing.T) {
	f := newFixture(t, plenty)
	f.gives("select a, p from t, string_to_table(nullif(repeat('x,', a::int), ''), ',', '') p where a < 3 order by 1, 2", "1|x;1|NULL;2|x;2|x;2|NULL")
	f.gives("select count(*), count(p), max(p) from t, string_to_table(repeat('more than twelve bytes,', a::int * 1000), ',', '') p",
		"45009|45000|more than twelve bytes")
}
