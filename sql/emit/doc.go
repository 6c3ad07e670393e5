// Package emit turns plans into SQL: one generator, and a description of each dialect.
//
// A plan.Relation comes in; a Statement goes out, or the reason why the dialect
// cannot compute the plan as PostgreSQL would. It does no I/O.
//
// What always holds:
//   - Judge and Generate run the same code, so what is judged fit can be generated.
//   - Constants are encoded and names are quoted: data never becomes syntax.
//   - A volatile expression is written once, and the text grows in step with the plan.
//   - The engine's dialect runs every plan whose functions have a Go
//     implementation. What no built-in computes alike becomes a Callback.
package emit
