-- The SELECT language over types that only a PostgreSQL source has.
== source pg:postgres
CREATE TYPE mood AS ENUM ('sad', 'calm', 'glad');
CREATE TABLE note (id integer PRIMARY KEY, mood mood, doc json, tags text[], amount numeric);
INSERT INTO note VALUES (1, 'glad', '{"a":  1}', '{x,y}', 1.0), (2, 'sad', '[]', '{}', 1.00), (3, NULL, NULL, NULL, 'NaN');
== source my:mysql
CREATE TABLE vote (note integer, tag varchar(5));
INSERT INTO vote VALUES (1, 'x'), (1, 'X'), (3, NULL);

== queries pg,my
SELECT id FROM note WHERE mood > 'sad'::mood OR mood IN ('sad', 'calm') ORDER BY mood;
SELECT id, mood = ANY ('{glad}'::pg.mood[]), mood BETWEEN 'calm' AND 'glad', nullif(mood, 'sad')::text FROM note;
SELECT id, doc, tags, count(*) FROM note GROUP BY id;
SELECT n.id, n.doc, count(v.tag) FROM note n LEFT JOIN vote v ON v.note = n.id GROUP BY n.id;
SELECT n.id, v.tag FROM note n JOIN vote v ON v.tag = ANY (n.tags);
SELECT id, t.* FROM note LEFT JOIN unnest(tags) WITH ORDINALITY t ON true;
SELECT count(*) FROM note a JOIN note b USING (amount) WHERE amount IN (1, 'NaN');
SELECT DISTINCT ON (id) id, doc FROM note, vote ORDER BY id;
SELECT doc FROM note UNION ALL SELECT to_json(tag) FROM vote;
-- param: {1,3}
-- param: 2
SELECT id FROM note WHERE id = ANY ($1) ORDER BY id DESC LIMIT $2;
-- param: glad
-- param: x
SELECT id FROM note JOIN vote ON note = id WHERE (mood, tag) = ($1, $2);
