-- Key sets of each common type, long enough for the sources to plan them as joins.
== source big:mysql english:icu lite:sqlite
create table digits (d bigint);
insert into digits values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
create view numbers as select a.d + 10 * b.d + 100 * c.d + 1000 * e.d + 10000 * f.d as n from digits a, digits b, digits c, digits e, digits f where f.d < 3;
create table named (n bigint primary key, name text);
insert into named select n, case when n % 2 = 0 then 'k' else 'K' end || (n - n % 2) from numbers;
== source big english
create table facts (n int primary key, name varchar(9), loose varchar(9), code char(7), price numeric(9,2), weight real, day date, at timestamp);
insert into facts select n, name, name, name, n * 0.25, n * 0.5, date '1990-01-01', timestamp '2000-01-01 00:00:00' from named;
create index facts_name on facts (name, n);
create index facts_day on facts (day);
== only big
update facts set day = day + interval n day, at = at + interval n microsecond;
analyze table facts, named;
== oracle big
update facts set day = day + n, at = at + n * interval '1 microsecond';
== source english
update facts set day = day + n, at = at + n * interval '1 microsecond';
analyze facts, named;
== source few:postgres
create table keys as
select n::bigint, 'k' || n as name, ('k' || n)::char(8) as code, n * 0.2500 as price, (n * 0.5)::real as weight,
  date '1990-01-01' + n as day, timestamp '2000-01-01' + n * interval '1 microsecond' as at
from generate_series(0, 3600, 3) n;
insert into keys values (9000000000, E'k\\''', '😀', 'NaN', 'NaN', 'infinity', '0044-03-15 BC');
analyze keys;

== queries few,big few,english
-- plan has: IN (
select count(*), max(f.loose) from facts f join keys k using (n);
select count(*), sum(f.n) from facts f join keys k on f.n = k.price;
select count(*), sum(f.n) from facts f join keys k using (name);
select count(*), sum(f.n) from facts f join keys k on f.loose = k.name;
select count(*), sum(f.n) from facts f join keys k using (code);
select count(*), sum(f.n) from facts f join keys k using (price);
select count(*), sum(f.n) from facts f join keys k using (weight);
select count(*), sum(f.n) from facts f join keys k using (day);
select count(*), sum(f.n) from facts f join keys k using (at);
select count(*), sum(f.n) from facts f join keys k on f.day = k.at;
select count(*), sum(f.price) from facts f join keys k using (name, n);
select count(*), sum(f.n) from facts f join keys k using (day, code, price);

== queries few,lite
select count(*), sum(f.n) from named f join keys k using (name);
select count(*), max(f.n) from named f join keys k using (name, n);
