// Package rewrite turns a plan into one that gives the same answer with less
// work. It knows nothing of sources.
//
// Each rule is a pure function in a file of its own, with the reason why it is
// safe. The three entry points list the rules in the order that they run:
// Normalize for every plan, Decompose for one that no source takes whole, and
// Simplify after a stage has put actual values into it.
package rewrite
