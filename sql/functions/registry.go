package functions

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"fedproxy/sql/functions/signatures"
	"fedproxy/sql/types"
)

// registry holds every built-in Func. It changes only while packages initialize.
var registry = load()

type funcIndex struct {
	// byName has functions and operators alike: an operator's symbol is no function's name.
	byName map[string][]*Func
	// aliases groups the Funcs that PostgreSQL computes with one piece of code.
	aliases map[aliasKey][]*Func
}

type aliasKey struct {
	source   string
	proc     types.OID
	variadic bool
}

func (f *Func) aliasKey() aliasKey {
	if f.proc.Source == "" || f.Kind == KindAggregate {
		return aliasKey{proc: f.proc.OID}
	}
	return aliasKey{source: f.proc.Source, variadic: f.Variadic != 0}
}

func load() funcIndex {
	procs := signatures.Procs()
	index := funcIndex{make(map[string][]*Func, len(procs)), make(map[aliasKey][]*Func, len(procs))}
	byOID := make(map[types.OID]*signatures.Proc, len(procs))
	for i := range procs {
		byOID[procs[i].OID] = &procs[i]
		index.add(newFunc(&procs[i]))
	}
	for _, op := range signatures.Operators() {
		f := newFunc(byOID[op.Proc])
		f.Name, f.Kind, f.Result, f.Variadic, f.spread = op.Name, KindOperator, op.Result, 0, nil
		f.Args = []types.OID{op.Left, op.Right}
		if op.Left == 0 {
			f.Args = f.Args[1:]
		}
		index.add(f)
	}
	return index
}

func (x funcIndex) add(f *Func) {
	// pg_proc calls it immutable, but it counts months and days in the session's zone.
	if f.Name == "age" && f.Args[0] == types.Timestamptz {
		f.Volatility = Stable
	}
	f.Pure, f.CanFail = isPure(f), canFail(f)
	key := f.aliasKey()
	x.byName[f.Name] = append(x.byName[f.Name], f)
	x.aliases[key] = append(x.aliases[key], f)
}

func newFunc(p *signatures.Proc) *Func {
	f := &Func{
		Name: p.Name, Args: p.Args, Result: p.Result, Variadic: p.Variadic,
		Volatility: Volatility(strings.IndexByte("isv", p.Volatility)),
		Strict:     p.Strict, ReturnsSet: p.ReturnsSet, proc: p,
	}
	switch {
	case p.Kind == 'w':
		f.Kind = KindWindow
	case p.Kind == 'a':
		f.Kind, f.DirectArgs = KindAggregate, p.DirectArgs
		f.OrderedSet, f.Hypothetical = p.AggregateKind != 'n', p.AggregateKind == 'h'
		f.Strict = !f.OrderedSet && !aggregatesOfNulls[f.Name]
	case p.Variadic != 0:
		f.spread = &Func{
			Name: "VARIADIC " + p.Name, Kind: KindSyntax, Args: p.Args, Result: p.Result,
			Volatility: f.Volatility, Strict: p.Strict, CanFail: true,
		}
	}
	return f
}

// Lookup returns the function or operator with exactly these declared arguments, or nil.
func Lookup(name string, args ...types.OID) *Func {
	for _, f := range registry.byName[name] {
		if slices.Equal(f.Args, args) {
			return f
		}
	}
	return nil
}

// Overloads returns the functions or operators of a name. The slice is shared.
func Overloads(name string) []*Func { return registry.byName[name] }

// All yields every built-in function and operator, ordered by name.
func All() iter.Seq[*Func] {
	return func(yield func(*Func) bool) {
		for _, name := range slices.Sorted(maps.Keys(registry.byName)) {
			for _, f := range registry.byName[name] {
				if !yield(f) {
					return
				}
			}
		}
	}
}

// Signature returns the name and the declared arguments, as in "lower(text)".
func (f *Func) Signature() string {
	args := make([]types.Type, len(f.Args))
	for i, oid := range f.Args {
		args[i] = oid.Type()
	}
	return Request{Name: f.Name, Args: args}.String()
}

// Define gives built-in functions an implementation, which their aliases and
// operators share. Higher packages call it from init for functions that need
// Env.Session.
//
// A pattern is names and then arguments, as pg_type spells them:
// "ceil floor(float8|numeric)" covers the four overloads, "now" every overload
// of its name. A pattern that covers nothing is a fault in the program, and panics.
func Define(pattern string, scalar Scalar) { define(pattern, scalar) }

// DefineSet is Define for set-returning functions.
func DefineSet(pattern string, set SetFunc) { defineSet(pattern, set) }

func define(pattern string, scalar Scalar) {
	implement(pattern, func(f *Func) {
		f.Scalar = scalar
		if f.spread != nil {
			f.spread.Scalar = spreadLast(f)
		}
	})
}

func defineSet(pattern string, set SetFunc) {
	implement(pattern, func(f *Func) { f.Set = set })
}

func implement(pattern string, assign func(*Func)) {
	for _, f := range matching(pattern) {
		f.defined = true
		for _, alias := range registry.aliases[f.aliasKey()] {
			if (alias == f || !alias.defined) && isHeld(alias.Result.Type()) {
				assign(alias)
			}
		}
	}
}

// isHeld reports whether a result may be computed. An alias may declare a type that has no values here.
func isHeld(t types.Type) bool { return t.Supported() || t.Info().Pseudo }

func matching(pattern string) (found []*Func) {
	names, list, hasArgs := strings.Cut(strings.TrimSuffix(pattern, ")"), "(")
	args := strings.Fields(strings.ReplaceAll(list, ",", " "))
	for name := range strings.FieldsSeq(names) {
		before := len(found)
		for _, f := range registry.byName[name] {
			if !hasArgs || slices.EqualFunc(f.Args, args, isOneOf) {
				found = append(found, f)
			}
		}
		if len(found) == before {
			panic(fmt.Sprintf("functions: no overload of %s matches %q", name, pattern))
		}
	}
	return found
}

func isOneOf(oid types.OID, alternatives string) bool {
	for name := range strings.SplitSeq(alternatives, "|") {
		if name == oid.Type().Info().Name {
			return true
		}
	}
	return false
}
