package functions

import (
	"slices"

	"fedproxy/sql/types"
)

// candidate is an overload as one call would use it.
type candidate struct {
	f *Func
	// params has the declared type for each argument, in the order of the call.
	params []types.OID
	// positions has each argument's place in the declaration. It is nil without named arguments.
	positions []int
}

// fit arranges f's parameters for the request, if their number and names allow that.
func fit(f *Func, r Request) (candidate, bool) {
	given, declared := len(r.Args), len(f.Args)
	switch {
	case len(r.Names) > 0:
		return fitNamed(f, r)
	case f.Variadic != 0 && !r.Variadic && given >= declared:
		repeated := slices.Repeat([]types.OID{f.Variadic}, given-declared+1)
		return candidate{f: f, params: slices.Concat(f.Args[:declared-1], repeated)}, true
	case given > declared || given < f.requiredArgs():
		return candidate{}, false
	}
	return candidate{f: f, params: f.Args[:given]}, true
}

func (f *Func) requiredArgs() int { return len(f.Args) - len(f.proc.Defaults) }

func fitNamed(f *Func, r Request) (candidate, bool) {
	if len(r.Args) > len(f.Args) || len(f.proc.Names) == 0 || f.Variadic != 0 && !r.Variadic {
		return candidate{}, false
	}
	c := candidate{f: f}
	firstNamed := len(r.Args) - len(r.Names)
	for i := range r.Args {
		position := i
		if i >= firstNamed {
			position = slices.Index(f.proc.Names[:len(f.Args)], r.Names[i-firstNamed])
		}
		if position < 0 || slices.Contains(c.positions, position) {
			return c, false
		}
		c.positions, c.params = append(c.positions, position), append(c.params, f.Args[position])
	}
	for position := range f.requiredArgs() {
		if !slices.Contains(c.positions, position) {
			return c, false
		}
	}
	return c, true
}

func (c candidate) isExact(args []types.Type) bool {
	return slices.EqualFunc(c.params, args, func(p types.OID, t types.Type) bool { return p == t.OID })
}

func (c candidate) accepts(args []types.Type) bool {
	for i, param := range c.params {
		if param != Any && !isPolymorphic(param) && !CanCoerce(args[i], param.Type(), Implicit) {
			return false
		}
	}
	_, ok := bindPolymorphic(c.params, args)
	return ok
}

// bestMatches narrows the candidates by the rules of the PostgreSQL manual's
// chapter on type conversion. More than one is left if the call is ambiguous.
func bestMatches(candidates []candidate, args []types.Type) []candidate {
	candidates = keepIf(candidates, func(c candidate) bool { return c.accepts(args) })
	candidates = keepMost(candidates, args, func(param types.OID, arg types.Type) bool { return param == arg.OID })
	candidates = keepMost(candidates, args, func(param types.OID, arg types.Type) bool {
		return param == arg.OID || isPreferred(param.Type()) && categoryOf(param.Type()) == categoryOf(arg)
	})
	if len(candidates) > 1 {
		candidates = byCategoryOfUnknowns(candidates, args)
	}
	if len(candidates) > 1 {
		candidates = byTypeOfKnowns(candidates, args)
	}
	return candidates
}

func keepIf(candidates []candidate, keep func(candidate) bool) (kept []candidate) {
	for _, c := range candidates {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// keepMost keeps the candidates with the most known arguments that score.
func keepMost(candidates []candidate, args []types.Type, scores func(types.OID, types.Type) bool) []candidate {
	score := func(c candidate) (n int) {
		for i, arg := range args {
			if arg.OID != types.Unknown && scores(c.params[i], arg) {
				n++
			}
		}
		return n
	}
	best := 0
	for _, c := range candidates {
		best = max(best, score(c))
	}
	return keepIf(candidates, func(c candidate) bool { return score(c) == best })
}

// byCategoryOfUnknowns reads each unknown literal as a string if some candidate
// takes one there, or else as the one category that all take.
func byCategoryOfUnknowns(candidates []candidate, args []types.Type) []candidate {
	kept := candidates
	for i, arg := range args {
		if arg.OID != types.Unknown {
			continue
		}
		category := func(c candidate) types.Category { return categoryOf(c.params[i].Type()) }
		chosen := category(candidates[0])
		if slices.ContainsFunc(candidates, func(c candidate) bool { return category(c) == types.CategoryString }) {
			chosen = types.CategoryString
		} else if slices.ContainsFunc(candidates, func(c candidate) bool { return category(c) != chosen }) {
			return candidates
		}
		preferred := func(c candidate) bool { return category(c) == chosen && isPreferred(c.params[i].Type()) }
		if slices.ContainsFunc(candidates, preferred) {
			kept = keepIf(kept, preferred)
		} else {
			kept = keepIf(kept, func(c candidate) bool { return category(c) == chosen })
		}
	}
	if len(kept) == 0 {
		return candidates
	}
	return kept
}

// byTypeOfKnowns gives unknown literals the type that all other arguments share.
func byTypeOfKnowns(candidates []candidate, args []types.Type) []candidate {
	known := slices.DeleteFunc(slices.Clone(args), func(t types.Type) bool { return t.OID == types.Unknown })
	if len(known) == 0 || len(known) == len(args) ||
		slices.ContainsFunc(known, func(t types.Type) bool { return t.OID != known[0].OID }) {
		return candidates
	}
	assumed := slices.Repeat(known[:1], len(args))
	if kept := keepIf(candidates, func(c candidate) bool { return c.accepts(assumed) }); len(kept) == 1 {
		return kept
	}
	return candidates
}
