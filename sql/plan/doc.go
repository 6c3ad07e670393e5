// Package plan holds the typed logical plan, which the binder makes and every
// later stage reads.
//
// What always holds:
//   - Nodes and expressions are never changed once built; a rewrite makes new ones.
//   - A *Column is its own identity. One node defines it, and any expression above
//     that node, or in a subquery or lateral input there, may refer to it.
//   - Every coercion is an explicit Cast. Only the Digits and the Mod of types
//     that meet (in a Compare, a Case, a set operation, an Assignment) may differ.
//   - The order of a node's columns means nothing. A Relation gives one.
//   - Rows keep the order of a Sort through Project, Filter, Limit and Expand only.
//   - An And evaluates an operand that CanFail only for rows that no earlier
//     operand rejected; Or, Case and Coalesce guard their operands likewise.
package plan
