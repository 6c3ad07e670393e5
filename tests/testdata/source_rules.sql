-- Ways in which a source's own rules could leak into an answer.
== only my:mysql
create table birds (id int, name varchar(9) collate utf8mb4_general_ci, key (name));
insert into birds values (1, 'wren'), (2, 'WREN'), (3, 'Tern'), (4, 'auk'), (5, 'wrén');
== oracle my
create table birds (id int, name varchar(9));
insert into birds values (1, 'wren'), (2, 'WREN'), (3, 'Tern'), (4, 'auk'), (5, 'wrén');
== source pg:postgres
create table seen (name text);
insert into seen values ('WREN'), ('tern');

== only my
create table codes (id int, a varchar(6) collate utf8mb4_bin, b varchar(6) charset latin1, c char(4) charset utf8mb3, key (a), key (b), key (c));
insert into codes values (1, 'x1', 'é', 'é'), (2, 'x1  ', 'E', 'x1'), (3, 'é', 'x1', null);
== oracle my
create table codes (id int, a varchar(6), b varchar(6), c char(4));
insert into codes values (1, 'x1', 'é', 'é'), (2, 'x1  ', 'E', 'x1'), (3, 'é', 'x1', null);
== source pg
create table wanted (k text);
insert into wanted values ('é'), ('😀'), (E'a\\''b'), ('x1');

== only my
create table shirts (id int, size enum('small', 'large', '1'), tags set('b', 'a'), key (size));
insert into shirts values (1, 'small', 'a,b'), (2, 'large', 'a'), (3, '1', '');
== oracle my
create table shirts (id int, size text, tags text);
insert into shirts values (1, 'small', 'b,a'), (2, 'large', 'a'), (3, '1', '');

== only my
create table essays (id int primary key, body longtext);
insert into essays values (1, concat(repeat('z', 250000), 'b')), (2, concat(repeat('z', 250000), 'a')), (3, 'y');
== oracle my
create table essays (id int primary key, body text);
insert into essays values (1, repeat('z', 250000) || 'b'), (2, repeat('z', 250000) || 'a'), (3, 'y');

== source my
create table odd ("a`b" int, "order" int, "1e1" int);
insert into odd values (1, 2, 3);
== source pg
create table "Yard" ("Len" int, len int, "a""b" int, "select" int);
create table yard (len int);
insert into "Yard" values (1, 2, 3, 4);
insert into yard values (5);

== only my
create table gauges (a int unsigned, b bigint unsigned, c tinyint(3) zerofill, y year, key (b));
insert into gauges values (4100000000, 18446744073709551615, 7, 2069);
== oracle my
create table gauges (a bigint, b numeric(20,0), c smallint, y smallint);
insert into gauges values (4100000000, 18446744073709551615, 7, 2069);
== source pg
create table readings (b bigint);
insert into readings values (-1), (69);

== only my
create table valves (step tinyint(1), open bit(1), mask bit(12));
insert into valves values (0, b'0', 1), (9, b'1', 4095), (-4, b'1', 256), (1, null, null);
== oracle my
create table valves (step smallint, open boolean, mask bigint);
insert into valves values (0, false, 1), (9, true, 4095), (-4, true, 256), (1, null, null);

== only my
set sql_mode = 'ALLOW_INVALID_DATES';
create table passes (id int, day date not null, seen datetime, key (day));
insert into passes values (1, '0000-00-00', '0000-00-00'), (2, '1991-00-09', '1991-04-00'), (3, '2022-03-04', '2022-03-04 05:06:07'),
  (4, '1995-02-31', '1995-02-31'), (5, '0000-07-01', null);
== oracle my
create table passes (id int, day date, seen timestamp);
insert into passes values (1, null, null), (2, null, null), (3, '2022-03-04', '2022-03-04 05:06:07'), (4, null, null), (5, null, null);

== only my
create table laps (took time);
insert into laps values ('51:10:00'), ('-03:45:00'), ('24:00:00');
== oracle my
create table laps (took interval);
insert into laps values ('51:10:00'), ('-03:45:00'), ('24:00:00');
== source pg
create table goals (took interval);
insert into goals values ('1 day');

== source my
create table limits (v decimal(7,4), f double precision);
insert into limits values (7.5, 0.5), (0, 0);
== source pg
create table doses (v numeric);
insert into doses values (3e41), (0.000000000000000000000000000000000009), (7.50);
create table samples (v numeric(6,2), f float8);
insert into samples values (7.5, 0.5), ('NaN', 'NaN'), (1, '-Infinity'), (2, '-0');

== only my
set time_zone = '+08:00';
create table calls (at timestamp null);
insert into calls values ('2030-01-01 08:00:00');
set time_zone = '+00:00';
== oracle my
create table calls (at timestamptz);
insert into calls values ('2030-01-01 00:00:00+00');
== source pg
create table rings (at timestamptz);
insert into rings values ('2030-01-01 00:00:00+00'), ('infinity'), ('1900-01-01');

== source my
create table pairs (a varchar(6), b varchar(6), x int, y int);
insert into pairs values ('Éa', null, 13, null), ('b', 'c', -13, 1), ('d', '', 3, 0);

== source my
create table rooms (id int primary key);
insert into rooms values (1), (2), (3), (4), (5), (6);
create view upper_rooms as select id from rooms where id > 2;
== source pg
create table booked (id int);
insert into booked values (5), (6);

== source my
create table rides (id int, area int, band int);
insert into rides values (1, 2, null), (2, 2, 9), (3, 3, null);
== source pg
create table tariffs (area int, band int);
insert into tariffs values (2, null), (40, 40);

== source pg
create type mood as enum ('sad', 'fine', 'elated');
create table notes (id int, m mood);
insert into notes values (1, 'elated'), (2, 'sad'), (3, 'fine');

== only my
create table scraps (body text);
insert into scraps values (concat('a', char(0 using ascii), 'b'));

== queries pg,my
set time zone 'America/Denver';

-- A collation that ignores case.
select id from birds where name <> 'wren';
select id from birds where name = 'WREN' limit 1;
select id from birds where name like 'wr%';
select name from birds order by name limit 1;
select min(name), max(name) from birds;
select id from birds join seen using (name);
select count(*) from birds a join birds b using (name) where a.name = 'wren';

-- Collations that pad, and other character sets.
select id from codes where a = 'x1';
select id from codes where a <> 'x1';
select count(*) from codes l join codes r using (a);
select l.id, r.id from codes l join codes r on l.a = r.b;
select id from codes where b = '😀' or c = '😀' or b in ('é', '😀');
select a from codes union select b from codes;
select id from codes join wanted on k = b;
select id from codes join wanted on k = c;
select id from codes join wanted on k = a;

-- Enums and sets compare as text.
select id from shirts order by size limit 2;
select id from shirts where size = '1' or size = 'LARGE';
select max(size), min(tags) from shirts;

-- Long strings.
select id, length(body) from essays;
select * from essays;
select id from essays order by body limit 2;
select count(distinct body), right(min(body), 1), right(max(body), 1) from essays;

-- Names that differ in case, or need quotes.
select * from "Yard" where "select" = 4;
select Len from Yard;
select * from odd where "order" = 2;

-- Unsigned integers.
select *, a - 4100000003, -a, b + 1, c::text from gauges;
select count(*) from gauges join readings using (b);
select count(*) from gauges join readings r on r.b = y;
select count(*) from gauges where y = 69 or a - 4100000003 > 0;

-- Tinyint(1) and bits.
select step from valves where open;
select open, sum(step), max(mask) from valves group by open;
select * from valves where not open or mask > 255;

-- Zero, part-zero and impossible dates.
select * from passes;
select count(day), min(day), min(seen) from passes;
select id from passes where day is null;
select id from passes where day < '2001-01-01' or seen <> '2022-03-04 05:06:07';
select id from passes where not day > '2001-01-01';
select day, count(*) from passes group by day;
select id from passes order by day, id limit 2;
select count(*) from passes a join passes b using (day);

-- Times beyond a day.
select min(took), max(took), sum(took) from laps;
select took from laps where took > '2 days' or took < '00:00';
select laps.took from laps join goals using (took);

-- Numerics of any scale, and NaN.
select sum(v) from (select v from doses union all select v from limits) u;
select d.v, l.v from doses d join limits l using (v);
select min(v), max(v), sum(v) from samples;
select count(*) from samples join limits using (v);
select count(*) from samples join limits using (f);

-- The source's time zone.
select at from calls join rings using (at);
select at::date, extract(year from at), date_trunc('day', at) from calls;
select at::date, at::text, date_trunc('day', at), at + interval '6 months' from rings;
select count(*) from calls where at >= date '2030-01-01';

-- Functions and operators of one name.
select concat(a, b), a || b, greatest(x, y), length(a) from pairs;
select count(*) from pairs where concat(a, b) = 'Éa';
select sum(abs(x) / 5), min(x / 5), avg(x) from pairs;
select x from pairs where x / 5 = 2;
-- error: 22012
select x / 0 from pairs;

-- Limits, windows and filters keep their order.
select id from rooms join booked using (id) order by id limit 1;
select id from (select id from rooms order by id limit 4) r where id > 3;
select count(*) from (select id from rooms order by id limit 4) r join booked using (id);
select n from (select id, row_number() over (order by id) as n from rooms) r join booked using (id);
select count(*) from upper_rooms where id > 3 and id not in (select id from booked);

-- NULL keys.
select r.id from rides r join tariffs t on r.area = t.area and r.band is not distinct from t.band where t.area < 9;
select band from tariffs where band not in (select band from rides);
select band from tariffs where band not in (select band from rides where band > 0);
select band from tariffs where band not in (select band from rides where band > 99);
select band from tariffs t where not exists (select from rides r where r.band = t.band);
select id from rides join tariffs using (area, band);

-- An enum's order.
select id from notes where m > 'sad' order by m limit 1;
select max(m), array_agg(m order by m) from notes;
select n.id, m from notes n join rooms using (id) order by m;

-- refused: 22021
select body from scraps;
