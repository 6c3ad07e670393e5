package postgres

import (
	"context"

	"fedproxy/connectors"
)

// detailsQuery describes schema $1, with names as they print from within it.
// Printing an expression waits for its table's lock, so the wait is bounded.
// Both settings last for this statement only.
const detailsQuery = `
SELECT json_object_agg(c.relname, json_strip_nulls(json_build_object(
	'View', CASE WHEN c.relkind IN ('v', 'm') THEN ARRAY[pg_get_viewdef(c.oid), pg_get_viewdef(c.oid, true)] END,
	'PartitionKey', CASE WHEN c.relkind = 'p' THEN pg_get_partkeydef(c.oid) END,
	'PartitionBound', pg_get_expr(c.relpartbound, c.oid),
	'PartitionCheck', CASE WHEN c.relispartition THEN pg_get_partition_constraintdef(c.oid) END,
	'Parents', (SELECT json_agg(json_build_object('Schema', pn.nspname, 'Table', p.relname) ORDER BY inhseqno)
		FROM pg_inherits JOIN pg_class p ON p.oid = inhparent JOIN pg_namespace pn ON pn.oid = p.relnamespace
		WHERE inhrelid = c.oid),
	'Columns', (SELECT json_object_agg(a.attname, json_build_object(
			'Identity', a.attidentity, 'Generated', a.attgenerated,
			'Default', (SELECT ARRAY[pg_get_expr(adbin, adrelid), pg_get_expr(adbin, adrelid, true)]
				FROM pg_attrdef WHERE adrelid = c.oid AND adnum = a.attnum)))
		FROM pg_attribute a WHERE a.attrelid = c.oid AND NOT a.attisdropped AND (a.atthasdef OR a.attidentity <> '')),
	'Indexes', (SELECT json_agg(json_build_object(
			'Name', x.relname, 'Method', m.amname, 'Unique', i.indisunique, 'Primary', i.indisprimary, 'Keys', i.indnkeyatts,
			'Comment', (SELECT description FROM pg_description WHERE objoid = x.oid AND classoid = x.tableoid),
			'Parts', ARRAY(SELECT json_build_object(
					'Column', (SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum = i.indkey[k - 1]),
					'Text', CASE WHEN i.indkey[k - 1] = 0 THEN ARRAY[pg_get_indexdef(x.oid, k, false), pg_get_indexdef(x.oid, k, true)] END,
					'Options', i.indoption[k - 1])
				FROM generate_series(1, i.indnatts) k),
			'Definition', ARRAY(SELECT substr(d, strpos(d, ' USING ' || m.amname || ' (') + 1)
				FROM unnest(ARRAY[pg_get_indexdef(x.oid), pg_get_indexdef(x.oid, 0, true)]) d),
			'Expressions', ARRAY[pg_get_expr(i.indexprs, c.oid), pg_get_expr(i.indexprs, c.oid, true)],
			'Predicate', ARRAY[pg_get_expr(i.indpred, c.oid), pg_get_expr(i.indpred, c.oid, true)]) ORDER BY x.relname)
		FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid JOIN pg_am m ON m.oid = x.relam
		WHERE i.indrelid = c.oid AND i.indisvalid),
	'Constraints', (SELECT json_object_agg(k.conname, json_build_object(
			'Kind', k.contype, 'Index', (SELECT relname FROM pg_class WHERE oid = k.conindid AND k.contype <> 'f'),
			'Comment', (SELECT description FROM pg_description WHERE objoid = k.oid AND classoid = k.tableoid),
			'Columns', ARRAY(SELECT (SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum = n) FROM unnest(k.conkey) n),
			'Definition', CASE WHEN k.contype <> 'f' THEN ARRAY[pg_get_constraintdef(k.oid), pg_get_constraintdef(k.oid, true)] END,
			'OnUpdate', k.confupdtype, 'OnDelete', k.confdeltype, 'Match', k.confmatchtype,
			'Deferrable', k.condeferrable, 'Deferred', k.condeferred, 'NotValid', NOT k.convalidated))
		FROM pg_constraint k WHERE k.conrelid = c.oid AND k.contype <> 't'))))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = $1 AND c.relkind IN ('r', 'v', 'm', 'f', 'p')
	AND (SELECT set_config('search_path', quote_ident($1), true) || set_config('lock_timeout', '1s', true)) IS NOT NULL`

func (s *source) Details(ctx context.Context, schema string) (details map[string]connectors.Details, err error) {
	err = s.pool.Inspect(ctx, func(c *conn) error { return queryJSON(c, &details, detailsQuery, schema) })
	return details, err
}
