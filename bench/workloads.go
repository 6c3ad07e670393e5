package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strconv"

	"fedproxy/internal/oracle"
	"fedproxy/internal/tpc"
	"fedproxy/internal/tpcdb"
)

// task is one query to time.
type task struct {
	// name is a line of the report. The time of tasks that share it is their median.
	name    string
	query   string
	inMySQL tpcdb.Layout
	// mysqlAlone makes MySQL the direct source.
	mysqlAlone bool
	// want is PostgreSQL's answer, or nil if it took too long.
	want *oracle.Expected
	// rows, if set, is the size of a result that is too large to keep, and is only counted.
	rows int
}

// workloads make tasks, with the help of the PostgreSQL that has every table.
var workloads = map[string]func(*bench, context.Context, *postgresClient) ([]task, error){
	"queries": (*bench).suiteTasks,
	"point":   (*bench).pointTasks,
	"export":  (*bench).exportTasks,
}

func (b *bench) suiteTasks(ctx context.Context, reference *postgresClient) (tasks []task, err error) {
	for i, query := range b.data.Queries {
		if len(b.queries) > 0 && !slices.Contains(b.queries, i+1) {
			continue
		}
		want, err := b.expect(ctx, reference, query)
		if err != nil {
			log.Printf("PostgreSQL has no answer to query %d: %v", i+1, err)
		}
		tasks = append(tasks, task{name: strconv.Itoa(i + 1), query: query, inMySQL: b.inMySQL, want: want})
	}
	return tasks, context.Cause(ctx)
}

// expect has PostgreSQL keep the time, so that the connection lasts.
func (b *bench) expect(ctx context.Context, reference *postgresClient, query string) (*oracle.Expected, error) {
	if _, err := reference.ask(ctx, fmt.Sprintf("SET statement_timeout = %d", b.timeout.Milliseconds())); err != nil {
		return nil, err
	}
	want, err := oracle.Expect(ctx, reference.conn, oracle.Statement{SQL: query})
	switch {
	case err != nil:
		return nil, err
	case want.Error != nil:
		return nil, want.Error
	}
	return want, nil
}

// sampleTable is a large table whose key is one column.
func (b *bench) sampleTable() (name, key string) {
	if b.data.Suite == tpc.H {
		return "orders", "o_orderkey"
	}
	return "customer", "c_customer_sk"
}

func (b *bench) pointTasks(ctx context.Context, reference *postgresClient) (tasks []task, err error) {
	table, key := b.sampleTable()
	keys, err := reference.ask(ctx, fmt.Sprintf("SELECT %s FROM %s ORDER BY hashint8(%[1]s) LIMIT 100", key, table))
	if err != nil {
		return nil, err
	}
	for _, row := range keys.Rows {
		t := task{query: fmt.Sprintf("SELECT * FROM %s WHERE %s = %s", table, key, row[0])}
		if t.want, err = b.expect(ctx, reference, t.query); err != nil {
			return nil, err
		}
		tasks = append(tasks, onEachSource(t, table)...)
	}
	return tasks, nil
}

func (b *bench) exportTasks(ctx context.Context, reference *postgresClient) (tasks []task, err error) {
	table, _ := b.sampleTable()
	t := task{query: "SELECT * FROM " + table}
	t.rows, err = reference.count(ctx, t.query)
	return onEachSource(t, table), err
}

func onEachSource(t task, table string) []task {
	inMySQL := t
	t.name = table + " in PostgreSQL"
	inMySQL.name, inMySQL.inMySQL, inMySQL.mysqlAlone = table+" in MySQL", tpcdb.Layout{table}, true
	return []task{t, inMySQL}
}
