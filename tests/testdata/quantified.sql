== source a:postgres b:postgres
CREATE TABLE t (id integer PRIMARY KEY, k integer, s text);
INSERT INTO t VALUES (1, 1, 'x'), (2, NULL, 'y'), (3, 5, NULL), (4, 4, 'x'), (5, NULL, 'z'), (6, 1, 'z');

== queries
-- A NULL that a correlated subquery gives for one row says nothing of the others, whatever else is in the subquery.
SELECT id FROM a.t x WHERE id NOT IN (SELECT k FROM b.t y WHERE y.id = x.id AND random() < 2);
SELECT id FROM a.t x WHERE k NOT IN (SELECT k + 1 FROM b.t y WHERE y.id = x.id + 1 AND y.s <> (SELECT s FROM a.t WHERE k = 4));
SELECT id, id IN (SELECT k FROM b.t y WHERE y.id = x.id AND y.id <> (SELECT id FROM a.t WHERE k = 5)) FROM a.t x;
SELECT id, k <> ALL (SELECT k FROM b.t y WHERE y.s = x.s AND y.id <> x.id AND random() < 2) FROM a.t x;
SELECT id, k > ANY (SELECT k FROM b.t y WHERE y.id < x.id AND random() < 2), k >= ALL (SELECT k FROM b.t y WHERE y.s = x.s) FROM a.t x;
SELECT id, (id, s) IN (SELECT k, s FROM b.t y WHERE y.id = x.id AND random() < 2) FROM a.t x;
SELECT id, (SELECT count(*) FROM a.t z WHERE random() < 2 AND z.id NOT IN (SELECT k FROM b.t y WHERE y.id = x.id)) FROM a.t x;
SELECT id FROM a.t x WHERE EXISTS (SELECT FROM a.t z WHERE z.id = x.id AND (z.id, z.k) NOT IN (SELECT id, k FROM b.t WHERE id < 4 AND random() < 2));
SELECT x.id, l.found FROM a.t x, LATERAL (SELECT (z.id, z.k) IN (SELECT id, k FROM b.t WHERE id < 4 AND random() < 2) AS found FROM a.t z WHERE z.id = x.id LIMIT 1) l;

-- The comparison may read no column of the subquery, or an aggregate of the outer query.
SELECT id, k IN (SELECT 4 FROM b.t y WHERE y.id > x.id), 1 IN (SELECT x.k FROM b.t y WHERE y.id < 3) FROM a.t x;
SELECT s, max(k) IN (SELECT k FROM b.t y WHERE y.s = x.s), count(*) NOT IN (SELECT k FROM b.t y WHERE y.s <> x.s) FROM a.t x GROUP BY s;
SELECT id, sum(k) OVER (ORDER BY id) IN (SELECT k FROM b.t y WHERE y.id >= x.id) FROM a.t x;
SELECT id, (SELECT max(k) FROM b.t) IN (SELECT k FROM b.t y WHERE y.id = x.id) FROM a.t x;
