package oracle

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v6"
)

// freedom is what a statement leaves open about its rows.
type freedom struct {
	// keys are the result's columns that it is sorted by.
	keys []int
	// hiddenKey says that it is sorted by something else too, so that ties cannot be seen.
	hiddenKey bool
	// unlimited is the statement without its LIMIT and OFFSET, if it has either.
	unlimited string
}

func freedomOf(sql string, columns []Column) (freedom, error) {
	tree, err := pg_query.Parse(sql)
	if err != nil {
		return freedom{}, err
	}
	if len(tree.GetStmts()) != 1 || tree.GetStmts()[0].GetStmt().GetSelectStmt() == nil {
		return freedom{hiddenKey: true}, nil
	}
	query := tree.GetStmts()[0].GetStmt().GetSelectStmt()
	var f freedom
	for _, item := range query.GetSortClause() {
		key := columnOf(item.GetSortBy().GetNode(), query, columns)
		if key < 0 {
			return freedom{hiddenKey: true}, nil
		}
		f.keys = append(f.keys, key)
	}
	if query.GetLimitCount() != nil || query.GetLimitOffset() != nil {
		query.LimitCount, query.LimitOffset, query.LimitOption = nil, nil, pg_query.LimitOption_LIMIT_OPTION_DEFAULT
		f.unlimited, err = pg_query.Deparse(tree)
	}
	return f, err
}

// columnOf returns the result's column that a sort key stands for, or -1.
func columnOf(key *pg_query.Node, query *pg_query.SelectStmt, columns []Column) int {
	if position := key.GetAConst().GetIval(); position != nil {
		return int(position.GetIval()) - 1
	}
	if parts := key.GetColumnRef().GetFields(); len(parts) == 1 {
		name := parts[0].GetString_().GetSval()
		if i := slices.IndexFunc(columns, func(c Column) bool { return c.Name == name }); i >= 0 {
			return i
		}
	}
	if len(query.GetTargetList()) != len(columns) {
		return -1
	}
	text := deparse(key)
	return slices.IndexFunc(query.GetTargetList(), func(target *pg_query.Node) bool {
		return text != "" && deparse(target.GetResTarget().GetVal()) == text
	})
}

// deparse spells an expression, or returns "".
func deparse(expr *pg_query.Node) string {
	tree, err := pg_query.Parse("SELECT 1")
	if err != nil {
		return ""
	}
	tree.GetStmts()[0].GetStmt().GetSelectStmt().GetTargetList()[0].GetResTarget().Val = expr
	text, _ := pg_query.Deparse(tree)
	return text
}
