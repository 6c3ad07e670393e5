package session

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/sql/pgerr"
)

// refuse returns the error for a command that fedproxy does not run.
func refuse(c command) error {
	switch c.node.Node.(type) {
	case *pg.Node_InsertStmt:
		return refuseWrite("INSERT")
	case *pg.Node_UpdateStmt:
		return refuseWrite("UPDATE")
	case *pg.Node_DeleteStmt:
		return refuseWrite("DELETE")
	case *pg.Node_MergeStmt:
		return refuseWrite("MERGE")
	}
	name := commandName(c.statement.Text)
	switch n := c.node.Node.(type) {
	case *pg.Node_TruncateStmt, *pg.Node_AlterTableStmt, *pg.Node_IndexStmt, *pg.Node_CommentStmt, *pg.Node_RefreshMatViewStmt:
		return refuseWrite(name)
	case *pg.Node_RenameStmt:
		if n.RenameStmt.Relation != nil {
			return refuseWrite(name)
		}
	case *pg.Node_DropStmt:
		switch n.DropStmt.RemoveType {
		case pg.ObjectType_OBJECT_TABLE, pg.ObjectType_OBJECT_VIEW, pg.ObjectType_OBJECT_MATVIEW, pg.ObjectType_OBJECT_INDEX, pg.ObjectType_OBJECT_SCHEMA:
			return refuseWrite(name)
		}
	case *pg.Node_CreateStmt:
		return refuseCreation(name, n.CreateStmt.Relation)
	case *pg.Node_ViewStmt:
		return refuseCreation(name, n.ViewStmt.View)
	case *pg.Node_CreateTableAsStmt:
		return refuseCreation(name, n.CreateTableAsStmt.Into.Rel)
	}
	return pgerr.Unsupported("%s", name)
}

func readOnly(name string) *pgerr.Error {
	return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", name)
}

func refuseWrite(name string) error {
	return readOnly(name).WithDetail("fedproxy only reads its sources.")
}

// refuseCreation tells a write to a source from a table of fedproxy's own.
func refuseCreation(name string, relation *pg.RangeVar) error {
	if schema := relation.GetSchemaname(); schema == "" || schema == "public" || schema == "pg_temp" {
		return pgerr.Unsupported("%s", name)
	}
	return refuseWrite(name)
}

// commandName returns the keywords that a statement begins with, such as CREATE TEMP TABLE.
func commandName(text string) string {
	const mostWords = 4
	scanned, _ := pg.Scan(text) // the text has been parsed
	var words []string
	for _, token := range scanned.GetTokens() {
		if token.Token == pg.Token_SQL_COMMENT || token.Token == pg.Token_C_COMMENT {
			continue
		}
		if token.KeywordKind == pg.KeywordKind_NO_KEYWORD || token.Token == pg.Token_IF_P || len(words) == mostWords {
			break
		}
		words = append(words, strings.ToUpper(text[token.Start:token.End]))
	}
	return strings.Join(words, " ")
}
