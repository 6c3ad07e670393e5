-- Cached metadata heals when a source changes under a running server.
== source crm:postgres shop:mysql
CREATE TABLE t (id integer, gone integer, n smallint);
INSERT INTO t VALUES (1, 2, 3);
CREATE TABLE dropped (id integer);
== queries crm shop
SELECT * FROM t;
SELECT * FROM dropped;
-- error: 42P01
SELECT * FROM created;

== source crm shop
CREATE TABLE created (id integer);
DROP TABLE dropped;
== queries crm shop
-- error: 42P01
SELECT * FROM dropped;
SELECT * FROM created;

== source crm shop
ALTER TABLE t ADD COLUMN added varchar(3) DEFAULT 'new';
== queries crm shop
SELECT added FROM t;

== source crm shop
ALTER TABLE t DROP COLUMN gone;
== queries crm shop
SELECT * FROM t;

== source crm
ALTER TABLE t ALTER n TYPE numeric(4,1);
== only shop
ALTER TABLE t MODIFY n numeric(4,1);
== oracle shop
ALTER TABLE t ALTER n TYPE numeric(4,1);
== queries crm shop
SELECT n FROM t;
