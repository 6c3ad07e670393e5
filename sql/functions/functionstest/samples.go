package functionstest

import (
	"slices"
	"strings"

	"fedproxy/sql/functions"
	"fedproxy/sql/types"
)

var (
	elementTypes = []types.Type{types.Int4.Type(), types.Text.Type(), types.Numeric.Type()}
	anyTypes     = slices.Concat(elementTypes, []types.Type{
		types.Bool.Type(), types.Float8.Type(), types.Timestamptz.Type(), types.Timestamp.Type(), types.Date.Type(),
		types.Bytea.Type(), types.JSON.Type(), types.JSONB.Type(), types.Int4.Type().ArrayOf(),
	})
)

// list splits at "¦", which no sample contains.
func list(samples string) []string {
	return strings.Split(strings.ReplaceAll(samples, "\n\t\t", "¦"), "¦")
}

var (
	texts     = list("¦a¦b¦ ¦abc¦ABC¦ab  ¦ a b¦abcabc¦a,b,,c¦,¦héllo wörld¦ßǆİı¦日本語😀¦it's \"x\"¦a\\b¦a%_¦x\ny¦12¦select¦foo_bar 9x-y")
	documents = list(`null¦1¦1.50¦-2e2¦"a"¦"é\n\"x"¦true¦[]¦{}¦[1, 2.0, "a", null]¦[2]¦[[1,2], {"a":[]}, "b"]¦{"a": 1}
		{"b":null, "a":{"b":[1,{"c":null}], "abc":"x"}}¦{"a":1, "a":2, "0":[]}¦ { "abc" : [ 1 , "a" ] } ¦{"a":{}}`)
	bitStrings = list("¦0¦1¦10¦101¦110¦100000001¦x80000001¦x180000001¦xfedcba9876543210¦x0fedcba9876543210")
	moments    = list(`2024-02-29 12:34:56.789¦2024-03-10 02:30:00¦2023-11-05 01:30:00¦2000-01-01 00:00:00¦1999-12-31 23:59:59.999999
		2021-01-03 08:00:00¦1883-01-31 06:07:08¦0044-03-15 12:00:00 BC¦12345-06-07 01:02:03¦infinity¦-infinity`)
)

var samplesByType = map[string][]string{
	"bool":   list("t¦f"),
	"int2":   list("0¦1¦-1¦2¦7¦-7¦100¦32767¦-32768"),
	"int4":   list("0¦1¦1¦-1¦2¦2¦3¦-3¦7¦12¦40¦233¦2147483647¦-2147483648"),
	"int8":   list("0¦1¦-1¦2¦-7¦20¦10239¦10240¦4294967296¦20971008¦9223372036854775807¦-9223372036854775808"),
	"oid":    list("0¦1¦4294967295"),
	"float4": list("0¦-0¦1¦-1.5¦0.1¦2.5¦16777217¦3e38¦1e-40¦NaN¦Infinity¦-Infinity"),
	"float8": list("0¦-0¦1¦-1¦0.5¦-0.3¦0.75¦2.5¦3¦-8¦30¦45¦90¦-200.25¦710¦1e15¦1e308¦5e-324¦NaN¦Infinity¦-Infinity"),
	"numeric": list(`0¦0.00¦1¦1.000¦-1¦2¦-3¦17¦0.5¦-2.5¦1.05¦0.9999¦10¦100¦12345.678¦-99.995¦0.000012¦1e20¦1e-25
		123456789012345678901234567890123456789012.5¦99999999999999999999999999999999999999¦NaN¦Infinity¦-Infinity`),
	"text": texts, "bpchar": texts, "varchar": texts,
	"name":  list("¦a¦abc¦ABC¦ab  ¦a%_¦x\ny"),
	"char":  list("¦a¦Z"),
	"bytea": list(`¦a¦abc¦a%¦_b_¦\x00¦\x00ff80615c00¦\xc3a9¦\x81¦` + strings.Repeat("xyz", 19) + "¦" + strings.Repeat("xyz", 40)),
	"bit":   bitStrings, "varbit": bitStrings,
	"uuid": list("00000000-0000-0000-0000-000000000000¦a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
	"json": documents, "jsonb": documents,
	"date":      list("2024-02-29¦2024-03-10¦2000-01-01¦2021-01-03¦1969-12-31¦0044-03-15 BC¦5874897-12-31¦infinity¦-infinity"),
	"time":      list("00:00¦12:34:56.789¦23:59:59.999999¦24:00¦07:00"),
	"timetz":    list("00:00+00¦12:34:56.789-05:30¦24:00+14"),
	"timestamp": moments, "timestamptz": moments,
	"interval": list(`0¦1 day¦24 hours¦1 mon¦30 days¦-1 year 2 mons -3 days 04:05:06.7¦00:00:00.000001¦-90 minutes¦100 years¦1 mon -1 hour`),
	"_int4":    list("{}¦{1}¦{2}¦{1,2,3}¦{3,NULL,1,1}¦{NULL}¦[0:1]={2,7}¦{{1,2},{3,NULL}}¦{{1,2,3}}¦[2:2][-1:0]={{7,2}}¦{{{1},{2}}}"),
	"_numeric": list("{}¦{1.0,2}¦{1,NaN,NULL}¦{0.5,1.000,10}¦{{1},{2}}"),
	"_float8":  list("{}¦{0.5}¦{0,0.25,NULL,1}¦{{0.1},{0.9}}¦{2}"),
	"_text":    list(`{}¦{a}¦{a,b}¦{a,b,1}¦{a,b,-1,c}¦{0}¦{-1}¦{9}¦{-9}¦{1,a}¦{abc,0}¦{a,NULL}¦{NULL,a}¦{"","x y"}¦{{a,1},{b,2}}¦[3:4]={b,abc}`),
}

// Samples returns awkward values of a type in text form, or nil if there are none.
func Samples(t types.Type) []string { return samplesByType[t.Info().Name] }

var (
	regexps = list(`¦a¦^a¦c$¦b*¦(a)(x)?¦a|ab|abc¦(?i)A.¦[[:alpha:]]+¦\w+?¦\s¦,¦(.)(.)\1?¦\y¦(?<=a)b¦x.y¦^y¦[^a-c]¦(¦a{2,1}¦l+(.)`)
	flags   = list("¦¦¦¦i¦g¦gi¦n¦x¦q¦z")
	likes   = list(`¦%¦_¦a%¦%c¦%b%¦A_C¦a\%\_¦%_%_¦___%b_¦a\¦%\¦h_llo%¦%語_¦ab¦%a%b%c¦a\\b¦a#%#_#`)
	similar = list(`¦%¦a_c¦(a|b)%¦%\"b\"%¦a#"%#"c¦[a-c]+¦[]%_]%¦[^]a]%¦[[:alpha:]_]*¦a.c¦\"\"\"¦a\¦a{1,2}%¦[\]`)
	units   = list(`microseconds¦milliseconds¦second¦minute¦hour¦day¦week¦month¦quarter¦year¦decade¦century¦millennium
		dow¦isodow¦doy¦isoyear¦epoch¦julian¦timezone¦timezone_hour¦YEARS¦fortnight`)
	zones       = list("UTC¦America/New_York¦asia/kolkata¦PST¦UTC+3¦+03:30¦Nowhere")
	charsets    = list("UTF8¦utf-8¦LATIN1¦WIN1252")
	dateFormats = list(`YYYY-MM-DD¦YYYY-MM-DD HH24:MI:SS.US¦FMDay, FMDDth FMMonth YYYY BC¦Dy DD Mon YY HH12:MI am¦IYYY-IW-ID DDD Q W WW J CC¦"at" HH:MI TZ OF`)
	numFormats  = list("999¦FM999.00¦9,999.99S¦0000.0MI¦999PR¦99.9EEEE¦RN¦999th¦L99G999D99¦99V9")
)

// samplesByRole has the samples for text arguments that mean something, by function and position.
var samplesByRole = []struct {
	names     string
	positions []int
	samples   []string
}{
	{"~ !~ ~* !~* substring regexp_like regexp_count regexp_instr regexp_substr regexp_match regexp_matches " +
		"regexp_replace regexp_split_to_array regexp_split_to_table", []int{1}, regexps},
	{"regexp_replace", []int{2}, list(`¦X¦<\1\2>¦\&\&¦\\¦\x\`)},
	{"regexp_like regexp_count regexp_instr regexp_substr regexp_match regexp_matches regexp_replace " +
		"regexp_split_to_array regexp_split_to_table", []int{2, 3, 4, 5}, flags},
	{"~~ !~~ ~~* !~~* like notlike", []int{1}, likes},
	{"like_escape", []int{0}, likes},
	{"similar_to_escape", []int{0}, similar},
	{"like_escape similar_to_escape", []int{1}, list(`¦#¦\¦é¦ab`)},
	{"substring", []int{2}, list(`¦#¦\¦ab`)},
	{"format", []int{0}, list(`¦%s¦%%%s-%s¦%I.%L¦%2$s %1$L %s¦[%5s]¦[%-5I]¦%¦%z¦%0$s¦%9$s¦%1$¦%99999999999s`)},
	{"encode decode", []int{1}, list("hex¦BASE64¦escape¦rot13")},
	{"decode", []int{0}, list(`¦61 62¦6¦YWJj¦YQ==¦YQ¦a\\b\001¦\x61¦\9¦!`)},
	{"convert convert_from convert_to", []int{1, 2}, charsets},
	{"normalize is_normalized", []int{1}, list("NFC¦NFD¦nfkc¦NFKD¦X")},
	{"unistr", []int{0}, list(`a\\b¦d\0061t\+000061¦\u00e9\U0001F600¦\d83d\de00¦\d83d¦\de00x¦\0000¦\12¦\+110000¦\`)},
	{"parse_ident", []int{0}, list(`¦a¦A.b¦ "A""b" . É1$ ¦a.¦.a¦a.b(int)¦""¦"a¦"a""¦1a¦a b`)},
	{"jsonb_set_lax", []int{4}, list("use_json_null¦delete_key¦return_target¦raise_exception¦x")},
	{"json_extract_path json_extract_path_text jsonb_extract_path jsonb_extract_path_text -> ->> ? -", []int{1, 2, 3, 4}, list("a¦a¦b¦abc¦0¦1¦-1¦")},
	{"date_part extract date_trunc", []int{0}, units},
	{"timezone", []int{0}, zones},
	{"date_trunc make_timestamptz", []int{2, 6}, zones},
	{"to_date to_timestamp", []int{0}, list("2024-02-29¦2023-02-29¦2024-03-10 02:30:00.5¦Mon 01 Jan 24 01:02 pm¦x")},
	{"to_date to_timestamp", []int{1}, dateFormats},
	{"to_number", []int{0}, list("12¦-12.50¦1,234.5-¦<12>¦x")},
	{"to_number", []int{1}, numFormats},
}

func samplesFor(f *functions.Func, position int, t types.Type) []string {
	switch {
	case f.Name == "width_bucket" && t.OID == types.Float8:
		// Where its arithmetic overflows, PostgreSQL 15 returns whatever the processor makes of that.
		return slices.DeleteFunc(slices.Clone(Samples(t)), func(s string) bool { return s == "1e308" })
	case f.Name == "make_interval" && t.OID == types.Float8:
		// Likewise, where fedproxy raises an error.
		return list("0¦-0.3¦2.5¦710¦0.0000005¦NaN¦Infinity")
	case t.OID != types.Text && t.OID != types.Name:
		return Samples(t)
	case f.Name == "substring" && len(f.Args) == 3 && position == 1:
		return similar
	case f.Name == "to_char" && f.Args[0].Type().Info().Category == types.CategoryNumeric:
		return numFormats
	case f.Name == "to_char":
		return dateFormats
	}
	for _, role := range samplesByRole {
		if slices.Contains(role.positions, position) && slices.Contains(strings.Fields(role.names), f.Name) {
			return role.samples
		}
	}
	return Samples(t)
}
