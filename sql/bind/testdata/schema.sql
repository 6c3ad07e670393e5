create table t (
  id int primary key, a int, s smallint, big bigint, n numeric(10,2), w numeric, r real, f float8,
  txt text, v varchar(10), c char(3), ok boolean, d date, ts timestamp(3), tz timestamptz, i interval,
  arr int[], names varchar(5)[], j json, jb jsonb, u uuid, raw bytea, nm name
);
create table p (id bigint, a int, v varchar(20), n numeric(10,2), x text);
create table pair (k1 int, k2 int, val text, primary key (k1, k2));
create schema other;
create table other.t (id int, z text);
create view summary (key, total) as select a, sum(n) from t group by a;
create view busy as select key from summary s where total > 10;
