package plan

// CompareOp is a comparison operator.
type CompareOp uint8

// The comparisons. NotDistinct and Distinct treat NULL as a value.
const (
	Eq CompareOp = iota
	Ne
	Lt
	Le
	Gt
	Ge
	NotDistinct
	Distinct
)

// String returns the operator as PostgreSQL spells it.
func (op CompareOp) String() string {
	return [...]string{"=", "<>", "<", "<=", ">", ">=", "IS NOT DISTINCT FROM", "IS DISTINCT FROM"}[op]
}

// Negated returns the operator that is true where op is false.
func (op CompareOp) Negated() CompareOp {
	return [...]CompareOp{Ne, Eq, Ge, Gt, Le, Lt, Distinct, NotDistinct}[op]
}

// Flipped returns the operator that means the same with its operands swapped.
func (op CompareOp) Flipped() CompareOp {
	return [...]CompareOp{Eq, Ne, Gt, Ge, Lt, Le, NotDistinct, Distinct}[op]
}

// IsOrdering reports whether op depends on the order of values and not just their equality.
func (op CompareOp) IsOrdering() bool { return op >= Lt && op <= Ge }

// IsStrict reports whether op gives NULL for a NULL operand.
func (op CompareOp) IsStrict() bool { return op < NotDistinct }

// Holds reports whether op is true of operands whose three-way comparison gave order.
func (op CompareOp) Holds(order int) bool {
	switch op {
	case Eq, NotDistinct:
		return order == 0
	case Lt:
		return order < 0
	case Le:
		return order <= 0
	default:
		return !op.Negated().Holds(order)
	}
}
