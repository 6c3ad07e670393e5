// Package rewrite turns a plan into one that gives the same answer with less
// work. It knows nothing of sources.
//
// Each rule is a pure function in a file of its own, with the reason why it is
// safe. The entry points list the rules in the order that they run: Normalize
// for every plan, Decompose and Share for one that is not simply sent whole, and
// Simplify after a stage has put actual values into it.
package rewrite
