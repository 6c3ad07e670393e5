package types_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
	"fedproxy/sql/types/json"
)

var randomLiterals = flag.Int("literals", 500, "random literals to try on each type")

// awkwardLiterals returns the literals of testdata by the name of their type.
func awkwardLiterals(t *testing.T) map[string][]string {
	t.Helper()
	data, err := os.ReadFile("testdata/literals.txt")
	if err != nil {
		t.Fatal(err)
	}
	literals := map[string][]string{}
	for _, section := range strings.Split(strings.TrimSuffix(string(data), "\n"), "\n== ")[1:] {
		lines := strings.Split(section, "\n")
		for name := range strings.FieldsSeq(lines[0]) {
			literals[name] = lines[1:]
		}
	}
	return literals
}

func TestAwkwardLiteralsMatchPostgres(t *testing.T) {
	o := newOracle(t)
	for name, literals := range awkwardLiterals(t) {
		t.Run(name, func(t *testing.T) { o.checkLiterals(t, named(t, name), literals) })
	}
}

func TestRandomLiteralsMatchPostgres(t *testing.T) {
	const dateFragments = "2024-02-29 |1/8/99 |1999 |8 |31 |jan |Dec-|03.|19990108 |060 |04:05:06 |23:59:59.5 |1:2 |0405 |101112 |" +
		"pm |bc |T|J|z |edt |msk |+02 |-0330 |Asia/Tokyo |utc-2 |mon |at |, |."
	o := newOracle(t)
	for name, fragments := range map[string]string{
		"timestamptz": dateFragments,
		// As a time, "Dec-31" names a POSIX zone whose offset the binary form refuses.
		"timetz":   strings.Replace(dateFragments, "Dec-|", "", 1),
		"interval": "1 |-2 |+3.25 |.7 |100000 |1-6 |4:05 |-1:02:03.5 |day |hours |mon |y |min |s |ms |week |ago |P|T|1Y|2.5M|-3D|4H|5",
		"numeric":  "0|0|00000|1|9|9999|12345678901234567890|.|.|-|e|e-",
		"jsonb":    `[|]|{|}|,|"a":|"bb":|"a"|1|2.0|-|null|true| |[1,2]|{"a":1}`,
		"_text":    `{|}|{a,|b}|{a}|,|"|\| |a|null|"x y"`,
	} {
		t.Run(name, func(t *testing.T) {
			random, choices := rand.New(rand.NewPCG(1, 2)), strings.Split(fragments, "|")
			literals := make([]string, *randomLiterals)
			for i := range literals {
				for range 1 + random.IntN(5) {
					literals[i] += choices[random.IntN(len(choices))]
				}
			}
			o.checkLiterals(t, named(t, name), literals)
		})
	}
}

func TestFloatsPrintAsInPostgres(t *testing.T) {
	o, random := newOracle(t), rand.New(rand.NewPCG(3, 4))
	for _, digits := range []int{1, 0, -3, -15} {
		if _, err := o.set(t, "extra_float_digits", strconv.Itoa(digits)); err != nil {
			t.Fatal(err)
		}
		o.format.ExtraFloatDigits = digits
		literals := make([]string, *randomLiterals/2)
		for i := range literals {
			literals[i] = strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(40)-10), 'e', random.IntN(18), 64)
		}
		o.checkLiterals(t, types.Float4.Type(), literals)
		o.checkLiterals(t, types.Float8.Type(), literals)
	}
}

func TestZoneSettingsMatchPostgres(t *testing.T) {
	o := newOracle(t)
	for _, setting := range []string{
		"utc", "europe/dublin", "Australia/Lord_Howe", "Pacific/Apia", "EST", "PST", "EST5EDT", "GMT+2", "utc-3:30", "+05:30", "-7",
		"5.5", "0", "200", "INTERVAL '+02:00'", "interval '1 day'", "<+03>-3", "CET-1CEST,M3.5.0,M10.5.0/3", "abc3def",
		"Mars/Base", "../../etc/passwd", "Local", "",
	} {
		shown, serverErr := o.set(t, "TimeZone", setting)
		zone, err := types.LoadZone(setting)
		if want := serverCode(t, serverErr); pgerr.CodeOf(err) != want || err == nil && zone.String() != shown {
			t.Errorf("%q: got %v, %v; want %q, %q", setting, zone, err, shown, want)
		} else if err == nil {
			o.format.Zone = zone
			o.checkLiterals(t, types.Timestamptz.Type(), []string{
				"2024-01-15 12:00", "2024-07-15 12:00Z", "2024-03-31 01:30", "2024-10-27 01:30", "2024-10-06 02:15",
				"2024-04-07 01:45", "2011-12-30 12:00", "1850-01-01", "2300-07-01",
			})
		}
	}
}

func TestDamagedBinaryIsRefusedOrReadable(t *testing.T) {
	format, random := types.DefaultFormat(), rand.New(rand.NewPCG(5, 6))
	for name, literals := range awkwardLiterals(t) {
		typ := named(t, name)
		for _, literal := range literals {
			v, err := types.Parse(typ, literal, format)
			if err != nil {
				continue
			}
			data := types.AppendBinary(nil, typ, v)
			for i := range data {
				damaged := append([]byte{}, data[:len(data)-random.IntN(2)*(len(data)-i-1)]...)
				damaged[i] = byte(random.IntN(256))
				if v, err := types.ParseBinary(typ, damaged); pgerr.CodeOf(err) == pgerr.InternalError {
					t.Errorf("%x as %s: %v", damaged, typ, err)
				} else if err == nil && types.CheckText(string(types.AppendText(nil, typ, v, format))) != nil {
					t.Errorf("%x as %s prints as invalid text", damaged, typ)
				}
			}
		}
	}
}

func TestBadTextIsRefused(t *testing.T) {
	for _, c := range []struct {
		oid  types.OID
		text string
		want pgerr.Code
	}{
		{types.Text, "a\x00b", pgerr.CharacterNotInRepertoire},
		{types.Int4, "\xff", pgerr.CharacterNotInRepertoire},
		{types.JSONB, strings.Repeat("[", 100*json.MaxDepth), pgerr.StatementTooComplex},
		{types.JSONB, "[" + strings.Repeat("1e131000,", 1000) + "0]", pgerr.ProgramLimitExceeded},
		{types.Timestamp, "294247-01-01", pgerr.DatetimeFieldOverflow},
		{named(t, "point").OID, "(1,2)", pgerr.FeatureNotSupported},
	} {
		if _, err := types.Parse(c.oid.Type(), c.text, types.DefaultFormat()); pgerr.CodeOf(err) != c.want {
			t.Errorf("%.20q as %s: got %v, want %s", c.text, c.oid.Type(), err, c.want)
		}
	}
}

func TestRecordsMatchPostgres(t *testing.T) {
	o := newOracle(t)
	field := func(oid types.OID, v types.Value) types.Field { return types.Field{Type: oid.Type(), Value: v} }
	inner := types.NewRecord([]types.Field{field(types.Text, types.NewStr(`a"\ b`)), field(types.Int4, types.Null)})
	record := types.NewRecord([]types.Field{field(types.Text, types.NewStr("")), field(types.Record, inner), field(types.Int8, types.NewInt(-1))})
	for format, got := range [][]byte{
		types.AppendText(nil, types.Record.Type(), record, o.format), types.AppendBinary(nil, types.Record.Type(), record),
	} {
		const query = `SELECT ROW(''::text, ROW('a"\ b'::text, NULL::int), -1::int8)`
		result := o.conn.PgConn().ExecParams(t.Context(), query, nil, nil, nil, []int16{int16(format)}).Read()
		if result.Err != nil || string(got) != string(result.Rows[0][0]) {
			t.Errorf("got %q, want %q, %v", got, result.Rows, result.Err)
		}
	}
}

func TestDeepRecordsAreRefused(t *testing.T) {
	record, depth := types.NewRecord(nil), 0
	var err error
	for ; err == nil && depth < 100; depth++ {
		record, err = types.BuildRecord([]types.Field{{Type: types.Record.Type(), Value: record}})
	}
	if pgerr.CodeOf(err) != pgerr.ProgramLimitExceeded || depth < 20 {
		t.Errorf("at depth %d: got %v", depth, err)
	}
}

func TestEnumsSortByPosition(t *testing.T) {
	size := (&types.Enum{Name: "size", OID: 20000, ArrayOID: 20001, Labels: []string{"small", "large"}}).Type()
	small, large := types.NewStr("small"), types.NewStr("large")
	for typ, wrap := range map[types.Type]func(types.Value) types.Value{
		size:                func(v types.Value) types.Value { return v },
		size.ArrayOf():      func(v types.Value) types.Value { return types.NewList([]types.Value{v}) },
		types.Record.Type(): func(v types.Value) types.Value { return types.NewRecord([]types.Field{{Type: size, Value: v}}) },
	} {
		if types.Compare(typ, wrap(small), wrap(large)) != -1 {
			t.Errorf("as %s, small is not below large", typ)
		}
	}
	if _, err := types.Parse(size.ArrayOf(), "{small,huge}", nil); pgerr.CodeOf(err) != pgerr.InvalidTextRepresentation {
		t.Errorf("an unknown label: got %v", err)
	}
}

func TestTypeNamesMatchPostgres(t *testing.T) {
	o := newOracle(t)
	for _, c := range []struct {
		name, sql string
		mods      []int32
	}{
		{"numeric", "numeric(7,2)", []int32{7, 2}}, {"numeric", "numeric(3,-2)", []int32{3, -2}}, {"_varchar", "varchar(5)[]", []int32{5}},
		{"bpchar", "char(3)", []int32{3}}, {"timestamptz", "timestamptz(9)", []int32{9}}, {"char", `"char"`, nil},
		{"interval", "interval day to second(2)", []int32{7176, 2}}, {"interval", "interval year", []int32{4}},
	} {
		typ, err := types.WithModifiers(named(t, c.name).OID, c.mods)
		result := o.conn.PgConn().ExecParams(t.Context(), "SELECT NULL::"+c.sql, nil, nil, nil, nil).Read()
		if err != nil || result.Err != nil {
			t.Fatal(err, result.Err)
		}
		var want string
		mod := result.FieldDescriptions[0].TypeModifier
		err = o.conn.QueryRow(t.Context(), "SELECT format_type($1, $2)", uint32(typ.OID), mod).Scan(&want)
		if err != nil || typ.String() != want || types.WithMod(typ.OID, mod) != typ {
			t.Errorf("got %s (%d), want %s (%d), %v", typ, typ.Mod, want, mod, err)
		}
	}
}
