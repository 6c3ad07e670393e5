select (select v from p), (select n from p where p.a = t.a), (select 'a'), array(select v from p order by 1), array(select arr) from t
select (select 1, 2)
select array(select 1, 2)
select (select)
select exists (select 1, 2 from p where p.a = t.a), not exists (select * from p) from t
select a in (select id from p), big not in (select a from p), a > all (select n from p), 'a' = any (select v from p), txt like any (select x from p), txt not like all (select x from p) from t
select (a, v) in (select a, x from p), (a, v) not in (select id, v from p), (a, s) < any (select a, id from p), (a, s) <> all (select a, id from p), (a, s) = all (select a, a from p) from t
select (a, v) = (select a, x from p), (a, s) < (select 1, 2) from t
select a in (select a, id from p) from t
select (a, s) in (select a from p) from t
select (a, s) = (select 1) from t
select a in (select x from p) from t
select a + any (select a from p) from t
select a in (select '1') from t
select (select max(t.a)) from t
select (select max(t.a) + p.a from p limit 1), s from t group by s
select a, (select max(t.a)) from t
select (select max(t.a + p.a) from p) from t
select 1 from t where a = (select max(t.a))
select 1 from t having exists (select from p where p.a = max(t.a))
select (select t.a) from t group by a
select (select t.s) from t group by a
select (select t.a from p group by p.id) from t
select (select t.a from p group by t.a) from t group by rollup (a)
select (select t.a + 1) from t group by a + 1
select (select p.x from p where p.a = t.a) from t group by 1
select a in (select a from p), count(*) from t group by a in (select a from p) order by a in (select a from p)
select max((select count(*) from p where p.a = t.a)) from t
select max((select max(t.a))) from t
select a from t union select id from p
select v, n, 'a', null, 1 from t union all select v, n, 'b', 1, '2' from p
select null union select null union select 1
select 1 union select 2 union all select 3 union select 2.5 union select 4
select 1 union all select 2 union all select 3 union select 4
select a from t intersect select a from p except all select 1 intersect all select 2
(select a from t order by s limit 1) union all (select a from p limit 2) order by a desc limit 3 offset 1
select a from t union select a from p order by 1 fetch first 1 row with ties
(select '1' limit 1) union select 2
select distinct '1' union select 2
select union select
select a, a from t union select 1, 2
select a from t union select a, id from p
select a from t union select x from p
select 1 union select 'x'
select j from t union select j from t
select j from t union all select j from t
select a from t union select a from p order by a + 1
select a from t union select a from p order by t.a
select a from t union select a from p order by id
select (select t.a union select t.s limit 1) from t
with c as (select a, v from t) select * from c
with c(x) as materialized (select a, v from t), d as not materialized (select x from c) select * from c, d, c e
with c as (select 1) select 2
with t as (select 1 k) select * from t, public.p
with p as (select * from p) select * from p
with c as (select 1 k) select (with d as (select k, t.a from c) select a from d), (select k from c) from t order by 1
with c as (select 1 k) select '1' from c union select k from c
with c as (select 'a') select * from c
with c as (select * from d), d as (select 1) select * from c
with c as (select 1), c as (select 2) select 1
with c(a, b) as (select 1) select 1
with c as (select nope) select 1
with recursive c as (select * from d), d as (select 1 k) select * from c
with recursive c(n) as (select 1 union all select n + 1 from c where n < 5) select * from c
with recursive c as (select 1.0 x, 'a' y union select x * 1.25, y || 'a' from c) select * from c
with recursive c as (select id, array[id] path from t union all select t.id, path || t.id from t join c on t.a = c.id) select * from c
with recursive c(n) as (select 1 union select 2) select * from c
with recursive c(n) as (select 1 union select 2 union all (with d as (select * from c) select n from d)) select * from c
with recursive c(n) as (select 1 union all select n from c left join p on true) select * from c
with recursive c(n) as (select 1 union all select n + 1.5 from c) select * from c
with recursive c(x) as (select v from t union all select x || 'a' from c) select * from c
with recursive c(n) as (select n from c union all select 1) select * from c
with recursive c(n) as (select n from c) select * from c
with recursive c(n) as (select 1 intersect select n from c) select * from c
with recursive c(n) as (select 1 union all select c.n from c, c d) select * from c
with recursive c(n) as (select 1 union all select (select n from c)) select * from c
with recursive c(n) as (select 1 union all select c.n from pair left join c on true) select * from c
with recursive c(n) as (select 1 union all (select 1 except select n from c)) select * from c
with recursive c(n) as (select 1 union all select max(n) from c) select * from c
with recursive c(n) as (select 1 union all select n from c limit 1) select * from c
with recursive c(n) as (select 1 union all select n from c order by 1) select * from c
with recursive c as (select * from d), d as (select * from c) select 1
