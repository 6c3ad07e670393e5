== source a:postgres b:postgres
CREATE TABLE t (id integer PRIMARY KEY, k integer, s text);
INSERT INTO t VALUES (1, 1, '10'), (2, 1, 'x'), (3, NULL, '30'), (4, 0, NULL), (5, 2, '10');

== queries
SELECT x.id, y.id FROM a.t x LEFT JOIN b.t y ON x.k = y.k AND y.id > x.id;
SELECT x.id, y.id FROM a.t x JOIN b.t y ON x.k IS NOT DISTINCT FROM y.k;
SELECT x.id, y.id FROM a.t x JOIN b.t y ON x.id = y.id AND CASE WHEN y.k <> 0 THEN 2 / x.k END = y.id;
SELECT id, k IN (SELECT k FROM b.t y WHERE y.id > x.id), k > ALL (SELECT k FROM b.t y WHERE y.id < x.id) FROM a.t x;
SELECT id, (k, s) IN (SELECT k, s FROM b.t WHERE id > 2), (k, s) NOT IN (SELECT k, s FROM b.t y WHERE y.id <> x.id) FROM a.t x;
SELECT id, (WITH c AS MATERIALIZED (SELECT k FROM b.t y WHERE y.id <= x.id) SELECT (SELECT sum(k) FROM c) + count(*) FROM c) FROM a.t x;
SELECT id, (SELECT y.id FROM b.t y WHERE y.k = x.k AND y.s = '10' AND y.s::integer > x.id ORDER BY 1 LIMIT 1) FROM a.t x;
SELECT x.id, l.* FROM a.t x LEFT JOIN LATERAL (SELECT y.id, y.s FROM b.t y WHERE y.k >= x.k ORDER BY y.id DESC LIMIT 2 OFFSET 1) l ON true;
SELECT x.id FROM a.t x WHERE NOT EXISTS (SELECT FROM (SELECT k FROM b.t y WHERE y.id > x.id ORDER BY id LIMIT 1) f WHERE f.k = x.k);
SELECT x.id, g.* FROM a.t x JOIN b.t y USING (id), generate_series(x.k, y.id) WITH ORDINALITY g;
SELECT x.k, array_agg(DISTINCT y.s ORDER BY y.s DESC), string_agg(y.s, ',' ORDER BY y.k NULLS FIRST, y.id), count(DISTINCT y.k) FILTER (WHERE y.id > 1),
	mode() WITHIN GROUP (ORDER BY y.k DESC), rank(1) WITHIN GROUP (ORDER BY y.k DESC) FROM a.t x JOIN b.t y ON y.id >= x.id GROUP BY 1;
SELECT count(*), sum(y.k), avg(y.k), array_agg(y.k), percentile_cont(0.5) WITHIN GROUP (ORDER BY y.k) FROM a.t x JOIN b.t y ON x.id = y.id + 9;
SELECT x.id, row_number() OVER (PARTITION BY y.k ORDER BY x.id DESC) FROM a.t x JOIN b.t y USING (id);

-- This looks small and is not, so the engine takes over halfway.
SELECT count(*), sum(g) FROM a.t x JOIN b.t y USING (id), generate_series(1, 20000 * y.id) g;

-- error: 21000
SELECT (SELECT y.id FROM b.t y WHERE y.k >= x.k) FROM a.t x;
-- error: 22P02
SELECT (x.s || y.s)::integer FROM a.t x JOIN b.t y USING (id);

-- Equalities that follow from others are dropped.
SELECT x.id, y.id, z.id FROM a.t x JOIN b.t y ON x.k = y.k AND x.id = y.k JOIN a.t z ON z.k = x.k AND z.k = y.k AND z.k = x.id;
SELECT x.id, y.id, z.id FROM a.t x LEFT JOIN b.t y ON x.k = y.k JOIN a.t z ON z.k = x.k AND z.k = y.k;

-- A small table of fedproxy's own is kept in memory from its second reading.
CREATE TEMP TABLE own AS SELECT id, k FROM a.t WITH NO DATA;
INSERT INTO own SELECT id, k FROM a.t;
SELECT * FROM own;
SELECT sum(k) FROM own;
SELECT * FROM own WHERE k = 1;
BEGIN;
UPDATE own SET k = 7 WHERE id < 3;
SELECT * FROM own;
SELECT sum(k) FROM own;
ROLLBACK;
SELECT sum(k) FROM own;

-- A left join that keeps only the rows without a partner still has their NULL columns.
SELECT x.id FROM a.t x LEFT JOIN b.t y ON x.id = y.k AND x.s = y.s JOIN a.t z ON z.id = x.id WHERE y.s IS NULL AND CASE WHEN y.id > 1 THEN x.s < y.s ELSE z.k IS NOT NULL END;
SELECT x.id, s.id FROM a.t x LEFT JOIN (SELECT y.id, y.k, z.k AS other FROM b.t y LEFT JOIN a.t z ON y.k <> z.k) s ON x.k <> s.k WHERE s.other IS NULL;
SELECT x.id, y.*, coalesce(y.s, x.s) FROM a.t x LEFT JOIN b.t y ON x.k = y.id WHERE y.id IS NULL AND y.s IS DISTINCT FROM x.s;
SELECT x.id, y.id FROM a.t x LEFT JOIN b.t y ON x.k IS NOT DISTINCT FROM y.k WHERE y.k IS NULL;
SELECT x.id, y.id FROM a.t x LEFT JOIN b.t y ON x.id = y.id AND (y.k = 1 OR y.s = '30') WHERE y.k IS NULL;
SELECT id, (SELECT count(*) + count(z.k) FROM a.t y LEFT JOIN b.t z ON z.k = y.k AND z.id > x.id WHERE z.k IS NULL) FROM a.t x;

-- A ROLLUP has its grand total even for an outer row that gives it no input.
SELECT x.id, l.* FROM a.t x JOIN LATERAL (SELECT s, grouping(s), count(*) FROM b.t y WHERE y.k = x.id GROUP BY ROLLUP (s)) l ON true;
SELECT id, (SELECT count(*) FROM (SELECT sum(y.k + x.id) FROM b.t y WHERE y.k = x.id GROUP BY GROUPING SETS ((), (s), ())) g) FROM a.t x;
SELECT id FROM a.t x WHERE EXISTS (SELECT FROM b.t y WHERE y.k = x.id GROUP BY CUBE (s, k) HAVING count(*) = 0);
