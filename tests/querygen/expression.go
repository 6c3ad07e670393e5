package querygen

// scope lists the columns in reach, by their qualified names.
type scope []column

func (s scope) ofKind(k kind) scope {
	var found scope
	for _, c := range s {
		if c.kind == k {
			found = append(found, c)
		}
	}
	return found
}

// template is an expression with a %s for an operand of each kind listed.
type template struct {
	format   string
	operands []kind
}

func of(format string, operands ...kind) template { return template{format, operands} }

var templates = [kinds][]template{
	small: {
		of("(%s::integer + %s)", small, small), of("(%s::integer - %s)", small, small), of("((%s %% 100)::integer * 3)", small),
		of("(%s / 2)", small), of("(%s %% 3)", small), of("(%s / nullif(%s, 0))", small, small), of("abs(%s)", small), of("(- %s)", small),
		of("(%s %% 7)", big), of("length(%s)", str), of("strpos(%s, %s)", str, str), of("ascii(%s::text)", str),
		of("extract(month FROM %s)::integer", date), of("extract(dow FROM %s)::integer", stamp), of("((%s - %s) %% 1000)", date, date),
		of("%s::integer", boolean), of("sign(%s)::integer", decimal), of("(%s %% 1000)::integer", decimal),
		of("(ARRAY[%s, 7])[%s %% 3]", small, small), of("(jsonb_build_array(%s) ->> 0)::integer", small), of("(%s & 6)", small),
	},
	big: {of("%s::bigint", small), of("(%s / 3)", big)},
	decimal: {
		of("(%s + %s)", decimal, decimal), of("(%s - %s)", decimal, small), of("(%s * %s)", decimal, decimal), of("(%s * 0.5)", small),
		of("(%s / 3)", decimal), of("(%s / nullif(%s, 0))", decimal, decimal), of("round(%s, 1)", decimal), of("trunc(%s)", decimal),
		of("ceil(%s)", decimal), of("abs(%s)", decimal), of("%s::numeric", big), of("%s::numeric", small), of("(%s %% 2)", decimal),
		of("extract(year FROM %s)", date), of("extract(second FROM %s)", stamp), of("extract(epoch FROM %s - %s)", stamp, stamp),
	},
	float: {of("(%s::float8 + %s)", float, float), of("(%s::float8 - 0.25)", float), of("%s::float8", small), of("abs(%s)", float)},
	str: {
		of("(%s || %s)", str, str), of("upper(%s)", str), of("lower(%s)", str), of("substr(%s, 2)", str), of("substring(%s FROM 1 FOR 1)", str),
		of("trim(%s)", str), of("replace(%s, 'a', 'bb')", str), of("concat(%s, %s)", str, small), of("left(%s, 1)", str), of("%s::text", small),
		of("%s::text", decimal), of("%s::text", date), of("%s::varchar(1)", str), of("%s::char(3)", str), of("to_char(%s, 'YYYY-MM')", stamp),
		of("split_part(%s, 'a', 2)", str), of("lpad(%s, 3, '*')", str), of("right(%s, -1)", str), of("(to_jsonb(%s) #>> '{}')", decimal),
	},
	date: {of("(%s + (%s %% 40)::integer)", date, small), of("%s::date", stamp), of("date_trunc('month', %s)::date", date)},
	stamp: {
		of("%s::timestamp", date), of("(%s + interval '1 month')", date), of("(%s - interval '36 hours')", stamp),
		of("date_trunc('day', %s)", stamp), of("date_trunc('year', %s)", stamp), of("(%s + %s %% 50 * interval '1 day')", stamp, small),
		of("(%s AT TIME ZONE 'America/New_York' AT TIME ZONE 'UTC')", stamp),
	},
	boolean: {
		of("(%s AND %s)", boolean, boolean), of("(%s OR %s)", boolean, boolean), of("(%s OR %s)", boolean, boolean), of("(NOT %s)", boolean),
		of("((%s AND %s) OR (%s AND %s))", boolean, boolean, boolean, boolean), of("(%s IS NOT TRUE)", boolean),
		of("(%s LIKE 'a%%')", str), of("(%s NOT LIKE '_')", str), of("(%s ILIKE '%%B')", str), of(`(%s LIKE '%%\_%%')`, str), of("(%s ~ '^[a-z]')", str),
		of("(%s < %s)", small, decimal), of("(%s = %s)", big, decimal), of("(%s >= %s)", date, stamp), of("(%s <> %s)", small, float),
		of("((%s, %s) < (%s, %s))", small, str, small, str), of("(%s = ANY (ARRAY[%s, %s]))", small, small, small),
		of("(%s - %s > interval '1 month')", stamp, stamp), of("(%s <> ALL ('{a,b,\"\"}'::text[]))", str),
	},
}

var comparisons = []string{"=", "=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"}

func (g *Generator) anyKind() kind {
	return pick(g, []kind{small, small, small, big, decimal, decimal, float, str, str, date, stamp, boolean})
}

// kindIn prefers the kinds that the scope has columns of.
func (g *Generator) kindIn(s scope) kind {
	if len(s) == 0 || g.oneIn(8) {
		return g.anyKind()
	}
	return pick(g, s).kind
}

func (g *Generator) literal(k kind) *Syntax {
	value := text("%s", pick(g, literals[k]))
	value.others = literals[k]
	switch k {
	case small, decimal, boolean:
		return form("(%s)", value)
	default:
		return form("(%s)::"+sqlTypes[k][0], value)
	}
}

func (g *Generator) leaf(k kind, s scope) *Syntax {
	if columns := s.ofKind(k); len(columns) > 0 && !g.oneIn(7) {
		return text("%s", pick(g, columns).name)
	}
	if g.oneIn(15) {
		return text("NULL::%s", sqlTypes[k][0])
	}
	return g.literal(k)
}

func (g *Generator) expr(k kind, s scope, depth int) *Syntax {
	if k == boolean && depth > 0 && !g.oneIn(3) {
		return g.predicate(s, depth).or(text("true"), text("false"))
	}
	leaf := g.leaf(k, s)
	if depth <= 0 || k != boolean && g.oneIn(2) {
		return leaf
	}
	a, b := g.expr(k, s, depth-1), g.expr(k, s, depth-1)
	switch g.IntN(12) {
	case 0:
		return form("CASE WHEN %s THEN %s ELSE %s END", g.expr(boolean, s, depth-1), a, b).or(a, b, leaf)
	case 1:
		return form("coalesce(%s, %s)", a, b).or(a, b, leaf)
	case 2:
		return form("nullif(%s, %s)", a, b).or(a, leaf)
	case 3:
		return form(pick(g, []string{"greatest", "least"})+"(%s, %s)", alike(k, a), alike(k, b)).or(a, b, leaf)
	}
	t := pick(g, templates[k])
	filled := form(t.format)
	for _, operandKind := range t.operands {
		operand := g.expr(operandKind, s, depth-1)
		if filled.parts = append(filled.parts, operand); operandKind == k {
			filled = filled.or(operand)
		}
	}
	return filled.or(leaf)
}

func (g *Generator) predicate(s scope, depth int) *Syntax {
	k := g.kindIn(s)
	operand := g.expr(k, s, depth-1)
	switch g.IntN(10) {
	case 0:
		return form("(%s IS "+pick(g, []string{"", "NOT "})+"NULL)", operand)
	case 1:
		return form("(%s "+pick(g, []string{"", "NOT "})+"IN (%s, %s, %s))", operand, g.literal(k), g.literal(k), g.leaf(k, nil))
	case 2:
		return form("(%s BETWEEN %s AND %s)", operand, g.literal(k), g.leaf(k, s))
	case 3, 4:
		return form("(%s "+pick(g, comparisons)+" %s)", operand, g.expr(k, s, depth-1))
	}
	return form("(%s "+pick(g, comparisons)+" %s)", operand, g.literal(k))
}

// alike makes equal values print the same, for places where one stands for them all.
func alike(k kind, e *Syntax) *Syntax {
	switch k {
	case decimal:
		return form("round(%s, 3)", e)
	case str:
		return form("%s::text", e)
	default:
		return e
	}
}

// aggregate draws an aggregate call of some kind, up to where OVER could follow, and what must wrap it.
func (g *Generator) aggregate(s scope, windowed bool) (call *Syntax, k kind, wrap string) {
	k, wrap = g.kindIn(s), "%s"
	arg := g.expr(k, s, 1)
	distinct := ""
	if !windowed && g.oneIn(5) {
		distinct, arg = "DISTINCT ", alike(k, arg)
	}
	switch choice := g.IntN(6); {
	case choice == 0:
		call, k = text("count(*)"), big
	case choice == 1:
		call, k = form("count("+distinct+"%s)", arg), big
	case k == boolean:
		call = form(pick(g, []string{"bool_and", "bool_or"})+"(%s)", arg)
	case choice < 5 && k == float:
		call = form("sum("+distinct+"%s::float8)", arg)
	case choice < 5 && k <= decimal:
		call, k, wrap = form(pick(g, []string{"sum", "sum", "avg"})+"("+distinct+"%s)", arg), decimal, "%s::numeric"
	case choice == 2 && k == str && !windowed:
		call, wrap = form("string_agg(%[1]s::text, ',' ORDER BY %[1]s::text)", arg), "md5(%s)"
	default:
		call = form(pick(g, []string{"min", "max"})+"(%s)", alike(k, arg))
	}
	if g.oneIn(8) {
		call = form("%s%s", call, optional(" FILTER (WHERE %s)", g.expr(boolean, s, 1)))
	}
	return call, k, wrap
}

// window draws a call whose result does not depend on the order among peers.
func (g *Generator) window(s scope) (*Syntax, kind) {
	partition := optional("PARTITION BY %s", g.expr(g.kindIn(s), s, 0))
	order := form(" ORDER BY %s"+g.direction(), g.expr(g.kindIn(s), s, 1))
	if g.oneIn(3) {
		return form(pick(g, []string{"rank", "dense_rank"})+"() OVER (%s%s)", partition, order), big
	}
	call, k, wrap := g.aggregate(s, true)
	frame := pick(g, []string{"", "", " GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING"})
	return form(wrap, form("(%s OVER (%s%s))", call, partition, optional("%s"+frame, order))), k
}

func (g *Generator) direction() string {
	return pick(g, []string{"", "", " DESC", " NULLS FIRST", " DESC NULLS LAST"})
}
