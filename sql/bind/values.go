package bind

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
)

func (b *binder) values(stmt *pg.SelectStmt) (*selection, error) {
	b.level.clause = inValues
	rows, err := each(stmt.ValuesLists, func(n *pg.Node) ([]operand, error) { return b.exprsWithStars(n.GetList().Items) })
	if err != nil {
		return nil, err
	}
	node := &plan.Values{Rows: make([][]plan.Expr, len(rows))}
	for i, row := range rows {
		if len(row) != len(rows[0]) {
			return nil, b.errorAt(start(stmt.ValuesLists[i].GetList().Items[0]), pgerr.SyntaxError, "VALUES lists must all be the same length")
		}
		node.Rows[i] = make([]plan.Expr, len(row))
	}
	for j := range rows[0] {
		exprs, typ, err := b.unify("VALUES", plan.Map(rows, func(row []operand) operand { return row[j] }))
		if err != nil {
			return nil, err
		}
		for i, e := range exprs {
			node.Rows[i][j] = e
		}
		node.Cols = append(node.Cols, &plan.Column{Name: "column" + strconv.Itoa(j+1), Type: typ})
	}
	s := b.selectAll(node, columnsOf(node.Cols))
	if err := b.sortResult(s, stmt, "*VALUES*"); err != nil {
		return nil, err
	}
	return s, b.planSelect(s, &grouping{sets: [][]int{nil}})
}
