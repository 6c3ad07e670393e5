package functions

// The grammar that evaluates like a function. The caller coerces the arguments
// and gives each call its result type.
var (
	// Greatest and Least take arguments of the result's type, and ignore NULLs.
	Greatest = &Func{Name: "GREATEST", Kind: KindSyntax, Pure: true}
	Least    = &Func{Name: "LEAST", Kind: KindSyntax, Pure: true}
	// Array takes elements or, for more dimensions, arrays of the result's type.
	Array = &Func{Name: "ARRAY", Kind: KindSyntax, Pure: true, CanFail: true}
	// Row takes the fields, which are named f1, f2 and so on.
	Row = &Func{Name: "ROW", Kind: KindSyntax}
	// NamedRow takes a text constant with a field's name before each field.
	NamedRow = &Func{Name: "NAMED ROW", Kind: KindSyntax}
	// Field takes a record and an integer constant that counts its fields from 1.
	Field = &Func{Name: "FIELD", Kind: KindSyntax, Strict: true}
	// Subscript takes an array and an integer for each dimension, or a jsonb and
	// a text for each step.
	Subscript = &Func{Name: "SUBSCRIPT", Kind: KindSyntax, Strict: true, Pure: true}
	// Slice takes an array and two integer bounds for each dimension. An omitted
	// bound is math.MinInt32 or math.MaxInt32.
	Slice = &Func{Name: "SLICE", Kind: KindSyntax, Strict: true, Pure: true}
)
