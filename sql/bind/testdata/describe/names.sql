select * from t
select
select from t
select t.*, p.* from t, p
select t.a, public.t.a, (a), a as "B", a b from t
select public.t.id, other.t.id, z from t, other.t
select 1, 'a', null, true, 1.5, 1e3, 2147483648, -2147483648, 9223372036854775808, -a from t
select a::text, 1::int, '1'::numeric(5,2), (a + 1)::bigint, a::text::int, cast(1 as float), date '2020-01-01', interval '1' day from t
select case when ok then 1 end, case when ok then 1 else a end, case when ok then 1 else 2::int end, (case when ok then 1 end)::text from t
select coalesce(a, 1), nullif(a, 1), greatest(a, 1), least(a, 1), array[a], row(a), (a, a), exists (select), array(select 1) from t
select (select a from p), (select 1), (select max(a) from p), (select a as q from p)::text, (select 1)::text, (select * from (select 1 k) s), (values (1)) from t
select arr[1], (arr)[1:2], txt collate "C", a is null, a in (1, 2), not ok from t
select current_date, current_time, current_time(2), current_timestamp, current_timestamp(0), localtime, localtime(1), localtimestamp, localtimestamp(3)
select current_user, current_role, user, session_user, current_catalog, current_schema
select extract(year from d), substring(txt from 1 for 2), trim(txt), trim(leading 'x' from txt), position('a' in txt), overlay(txt placing 'a' from 1), ts at time zone 'UTC', (d, d) overlaps (d, d) from t
select pg_catalog.lower(txt), a operator(pg_catalog.+) 1, txt operator(pg_catalog.~) 'a' collate pg_catalog.default from t
select x.q, x.a, v from p x(q)
select * from p x(a, b, c, d, e, f)
select a from p x(a)
select * from (select 1 a, 2 a) s
select a from (select 1 a, 2 a) s
select * from (select a, a as b, 'x', null from t) s(k)
select * from summary
select key, s.total from summary s join busy using (key)
table p
table p order by a limit 1
select *
select nope from t
select 'é', t.nope from t
select txtt from t
select x.a from t
select t.a from t x
select t.* from t x
select a from t, p
select id from t, other.t
select t.id from t, other.t
select other.p.id from p
select 1 from t, t
select 1 from t x, p x
select 1 from nope
select 1 from t, (select t.a) s
select 1 from t, (select a) s
select a.b.c.d.e from t
select * from (select 1)
select default
select row_to_json(t), to_jsonb(t.*), count(t.*) over () from t
select (t).a + 1, lower((t.*).v), row((p).*) from t, p
select count(p), count(s), bool_or(p is null) from t left join p on true left join (select 1) s on false
select count(pair) from t left join pair on false
select (row(1, 'a'::text)).f2, (row(a, v)).* from t
select (row(1)).f2
select (a).x from t
select (a).* from t
select row(p.*, 1) from p
