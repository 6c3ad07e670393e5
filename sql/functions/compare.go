package functions

import "fedproxy/sql/types"

func init() {
	families := []string{
		"int2|int4|int8", "float4|float8", "text|name", "numeric", "bool", "bpchar", "char", "bytea", "oid", "uuid",
		"date", "time", "timestamp", "interval", "jsonb", "bit", "varbit",
	}
	for symbol, holds := range map[string]func(order int) bool{
		"=":  func(order int) bool { return order == 0 },
		"<>": func(order int) bool { return order != 0 },
		"<":  func(order int) bool { return order < 0 },
		"<=": func(order int) bool { return order <= 0 },
		">":  func(order int) bool { return order > 0 },
		">=": func(order int) bool { return order >= 0 },
	} {
		for _, family := range families {
			define(symbol+"("+family+", "+family+")", func(c *Call, args []types.Value) (types.Value, error) {
				return types.NewBool(holds(types.Compare(c.Args[0], args[0], args[1]))), nil
			})
		}
	}
	define("num_nulls", total(func(args []types.Value) types.Value { return newCount(countNulls(args)) }))
	define("num_nonnulls", total(func(args []types.Value) types.Value { return newCount(len(args) - countNulls(args)) }))
}

func countNulls(values []types.Value) (n int) {
	for _, v := range values {
		if v.IsNull() {
			n++
		}
	}
	return n
}
