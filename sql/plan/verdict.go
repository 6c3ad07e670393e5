package plan

// Fit compares a source's answer for a plan with PostgreSQL's.
type Fit uint8

// The fits. The zero value is the safe one.
const (
	// Unfit work runs locally.
	Unfit Fit = iota
	// Superset is for a plan whose top node is a Filter that may keep extra
	// rows at the source: send it, and check again.
	Superset
	// Exact means the same rows, values and errors.
	Exact
)

// Verdict is a Fit with, unless it is Exact, the reason in words for EXPLAIN.
type Verdict struct {
	Fit    Fit
	Reason string
}
