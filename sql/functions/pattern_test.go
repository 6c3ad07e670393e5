package functions_test

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"

	"fedproxy/sql/functions"
	"fedproxy/sql/functions/functionstest"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

func textCase(name string, arity int) functionstest.Case {
	c, oids := functionstest.Case{}, []types.OID{}
	for range arity {
		c.Args, oids = append(c.Args, types.Text.Type()), append(oids, types.Text)
	}
	c.Func = functions.Lookup(name, oids...)
	return c
}

type writer struct{ *rand.Rand }

func (w writer) oneOf(choices string) string {
	words := strings.Split(choices, " ")
	return words[w.IntN(len(words))]
}

func (w writer) several(most int, choices string) (text string) {
	for range w.IntN(most + 1) {
		text += w.oneOf(choices)
	}
	return text
}

func (w writer) regexp(depth int) (pattern string) {
	for range 1 + w.IntN(3) {
		switch kind := w.IntN(12); {
		case kind == 0:
			pattern += w.oneOf(`^ $ \y \m \M \Y | | (?=a) (?!b) (?<=a) (?<!ab)`)
			continue
		case kind < 5 && depth > 0:
			pattern += w.oneOf("( ( (?:") + w.regexp(depth-1) + ")"
		default:
			pattern += w.oneOf(`a a b b c . . [ab] [^a] \w é`)
		}
		pattern += w.oneOf("    * * + ? *? +? ?? {2} {0,2} {1,2}? {1,1}? {0}")
	}
	return pattern
}

func TestRandomRegexpsMatchPostgres(t *testing.T) {
	o, w, c := newOracle(t), writer{rand.New(rand.NewPCG(1, 2))}, textCase("regexp_matches", 3)
	for range 30 * *rowsPerOverload {
		pattern := w.regexp(2)
		if w.IntN(8) == 0 {
			pattern = "(" + w.regexp(0) + ")" + w.oneOf(`\1 \1 .*\1 \1+ \1? b\1{2}`)
		}
		c.Rows = append(c.Rows, []string{w.several(8, "a a a b b c A é , \n"), pattern, w.oneOf("g g gi gn ")})
	}
	o.compare(t, o.callProbes(t, c))
}

func TestRegexpSyntaxMatchesPostgres(t *testing.T) {
	o, w, c := newOracle(t), writer{rand.New(rand.NewPCG(3, 4))}, textCase("regexp_match", 3)
	const tokens = `a b 1 , - ^ $ ( ) [ [ ] ] { } {1 {1,} * + ? | . # \ \d \W \1 \12 \x61 \141 \u0062 \B \q \é \cJ \0 ` +
		"[:alpha:] [:upper:] [:x:] [[.a.]] [=a=] (?: (?= (?# (?i) (?x) ***= ***: \n"
	for range 30 * *rowsPerOverload {
		c.Rows = append(c.Rows, []string{w.several(5, "a a b 1 - ] { \n"), w.several(5, tokens), w.oneOf("   x i")})
	}
	o.compare(t, o.callProbes(t, c))
}

func TestRandomLikesMatchPostgres(t *testing.T) {
	o, w, c := newOracle(t), writer{rand.New(rand.NewPCG(5, 6))}, textCase("~~", 2)
	for range 30 * *rowsPerOverload {
		c.Rows = append(c.Rows, []string{w.several(5, "a a b é %"), w.several(5, `a b é % % _ \`)})
	}
	o.compare(t, o.callProbes(t, c))
}

func TestSlowCallsEndWithTheStatement(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for f, args := range map[*functions.Func][]types.Value{
		textCase("~", 2).Func:                      {types.NewStr(strings.Repeat("a", 500)), types.NewStr(`^(a*)*(a*)*\1\2\1$`)},
		textCase("~*", 2).Func:                     {types.NewStr(strings.Repeat("a", 1<<20)), types.NewStr(`a(?=.*b)`)},
		textCase("~~", 2).Func:                     {types.NewStr(strings.Repeat("a", 1<<20)), types.NewStr("%a_a_b%")},
		functions.Lookup("pg_sleep", types.Float8): {types.NewFloat(3600)},
	} {
		if _, err := f.Scalar(&functions.Call{Env: &functions.Env{Ctx: ctx}}, args); pgerr.CodeOf(err) != pgerr.QueryCanceled {
			t.Errorf("%s: got %v", f.Signature(), err)
		}
	}
}

func TestHugePatternsAreRefused(t *testing.T) {
	call := &functions.Call{Env: &functions.Env{Ctx: t.Context()}}
	for _, pattern := range []string{strings.Repeat("(", 50_000), "((((a{255}){255}){255}){255}){255}", "(((((){255}){255}){255}){255}){255}"} {
		_, err := textCase("~", 2).Func.Scalar(call, []types.Value{types.NewStr("a"), types.NewStr(pattern)})
		if pgerr.CodeOf(err) != pgerr.InvalidRegularExpression {
			t.Errorf("%.40s: got %v", pattern, err)
		}
	}
}
