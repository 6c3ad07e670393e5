-- A column's own collation never shows, whether or not its database's is bytewise.
== only plain:postgres english:icu
create collation blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
create table notes (id int, a text collate blind, b text collate "en-x-icu", c text collate "C", d text);
insert into notes values (1, 'x', 'b', 'é', 'B'), (2, 'X', 'C', 'x', 'a'), (3, 'y', 'x', 'b', 'x');
== oracle plain english
create table notes (id int, a text, b text, c text, d text);
insert into notes values (1, 'x', 'b', 'é', 'B'), (2, 'X', 'C', 'x', 'a'), (3, 'y', 'x', 'b', 'x');

== queries plain english
select id, a = 'x', a in ('x', 'z'), a like 'x%', b < 'a', b = c, c < d, a || b = c, upper(c), greatest(b, c, d) from notes;
select min(b), max(d), count(distinct a), array_agg(distinct b), string_agg(d, '' order by d) from notes;
select a, count(*) from notes group by a order by a limit 2;
select l.id, r.id from notes l join notes r on l.b = r.c or l.a = r.d;
select id from notes where b in (select c from notes) and b = (select min(c) from notes);
select a from notes union select b from notes union select c from notes order by 1 limit 3;
with recursive r (s) as (select d from notes union select b from r, notes) select s from r;
