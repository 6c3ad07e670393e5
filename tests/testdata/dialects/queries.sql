-- Each line is a query.

-- Guards
select sum(s / i) filter (where i <> 0), count(*) filter (where s > 0) from nums
select id, i <> 0 and s / i > 0, i = 0 or s / i > 0 from nums order by id
select id from nums where not (i <> 0 and s / i > 0) order by id
select id from nums where i = 0 or s / i > 0 order by id
select id from (select id, s / i as r from nums where i % 1000 <> 0) x where r > 0 order by id
select k from (select i as k from nums where i % 1000 <> 0 group by i) x where 22 / k > 0 order by k
select i from nums group by i having i <> 0 and 22 / i > 0 order by i
select id, case when id > 100 then (select i from nums) end from nums order by id
select id, coalesce(id, (select i from nums)) from nums order by id
select id, (select i from nums) from nums order by id
select id, case when i <> 0 then (select max(m.id / n.i) from nums m) end from nums n order by id
select id, i <> 0 and exists (select from nums m where m.id = 4 / n.i) from nums n order by id
select id, i in (select m.i from nums m where m.i <> 0) and s / i > 0 from nums where i <> 0 or id = 2 order by id
select id, random() < 2 and i <> 0 and s / i > 0 from nums order by id
select 22 / i from (select i from nums order by i desc nulls last limit 2) x order by 1

-- Volatile expressions run once
select count(*) from (select random() as r from nums) x where r = r
select bool_and(a = b) from (select r as a, r as b from (select random() as r from nums) x) y
select count(distinct r) from (select random() as r from nums) x, words
with x as (select id, random() as r from nums) select count(*) from (select * from x except select * from x) y
with x as (select id from nums limit 2) select count(*) from (select id from x where id > 3 union all select id from x where id <= 3) y
select count(*) from (select random() from nums union select random() from nums) x

-- Grouping
select v, count(*) from words group by v order by v
select c, count(*) from words group by c order by c
select t, count(*) from words group by t order by t desc
select distinct left(v, 4) from words order by 1 nulls first
select min(v), max(v), min(c), max(c), min(t), count(distinct v), count(distinct c) from words
select v from words group by v having v > 'a' and count(*) > 0 order by v
select sum(s), sum(i), sum(b), sum(d), sum(e), min(d), max(e), min(f), max(g), count(b) from nums
select sum(b), sum(d), sum(i) from edges
select count(*) from edges where id = 1 having sum(i) * sum(i) * sum(i) > 0
select sum(g), avg(g), avg(f), sum(distinct g), sum(g / 0.5) filter (where id > 2), sum(g + 'infinity') from nums
select sum(e.g) from edges e, words
select id, sum(g) over (order by id) from nums
select avg(i), avg(d), sum(b) / 2, sum(distinct s), avg(distinct s), var_samp(i) from nums
select sum(case when i > 0 then d else 0 end), sum(case when i > 100 then d else 0 end) from nums
select count(*), sum(i), min(d), regr_count(f, g), array_agg(i), bool_or(i > 0) from nums where id > 100
select 1 from nums having count(*) > 100
select 1 from (select count(*) from nums) x
select count(*) from (select 1 as one, 'a'::text as a from nums group by 1, 2) x
select i + 1, (i + 1) * 2, count(*) from nums group by i + 1 having i + 1 > 0 order by 1
select count(*) from (select distinct x from (select d / 1 as x from nums union all select e / 1 from nums) u) y
select count(distinct x) from (select d as x from nums union all select e from nums) u
select string_agg(v, ',' order by v desc), string_agg(distinct t, '|'), array_agg(distinct s order by s desc) from words join nums using (id)
select string_agg(v, null order by id), string_agg(v, t order by id), every(id > 0) from words
select percentile_cont(0.25) within group (order by i), mode() within group (order by s), rank(1) within group (order by i desc) from nums
select s, i, grouping(s, i), count(*), sum(s) from nums group by cube (s, i) order by 3, 1, 2
select d / 2, c, count(*) from nums join words using (id) group by rollup (d / 2, c) order by grouping(d / 2, c), 1, 2
select min(d), max(ts), count(d) from times
select extract(year from d), count(*) from times group by 1 order by 1
select id, (select sum(m.id + n.i) from nums m) from nums n order by id
select i, (select count(*) from words w where w.id < max(n.id)) from nums n group by i order by i

-- Order and limits
select v from words order by v limit 3
select v from words order by v desc limit 3
select c from words order by c desc nulls last, id limit 4 offset 1
select id from nums order by i nulls first, id offset 2
select id from nums order by d / 3 desc, id
select id from times order by d, id limit 5
select id from (select id from nums order by id limit 3) x where id > 2
select id * 2 from (select id, i from nums order by i, id desc limit 5) x where id <> 3
select id from (select id from nums order by id desc limit 4) x order by id limit 2
select id from nums order by id limit (select min(id) + 1 from words)
select id from nums order by id limit -1
select id from nums order by id offset -1
select id from nums order by id offset (select min(i) from nums)
select id from nums order by id limit 2 offset (select min(id) from nums)
select distinct on (s) s, id from nums order by s, id desc
select s from nums order by s fetch first 3 rows with ties

-- Joins and subqueries
select a.id, b.id from words a join words b on a.v = b.v order by 1, 2
select a.id, b.id from words a join words b on a.c = b.c order by 1, 2
select a.id, b.id from words a join words b on a.v = b.t order by 1, 2
select a.id, b.id from nums a join nums b on a.d = b.e order by 1, 2
select a.id, b.id from nums a join nums b on a.d / 1 = b.e order by 1, 2
select a.id, b.id from nums a join nums b on (a.s, a.i) = (b.s, b.i) order by 1, 2
select a.id, b.id from nums a join nums b on a.i is not distinct from b.b order by 1, 2
select a.id, b.id from times a join times b on a.d = b.ts order by 1, 2
select n.id, x.one, x.v from nums n left join (select id, 1 as one, coalesce(v, '-') as v from words where id > 3) x using (id) order by 1
select n.id, w.id, t.id from nums n left join (words w join times t on t.id = w.id + 1) on w.id = n.i order by 1
select n.id, w.id from (select * from nums where id > 2) n full join (select * from words where id < 5) w using (id) order by 1, 2
select id from nums n where exists (select from words w where w.id = n.i and w.v = 'SAGE') order by id
select id from nums n where not exists (select from words w where w.id = n.i) order by id
select id from nums where i not in (select b from nums) order by id
select id from nums where i not in (select b from nums where b > 0) order by id
select id, v in (select t from words), v > all (select t from words where id < 3) from words order by id
select id from words where id in (select id from nums order by i, id limit 2) order by id
select id, (s, i) in (select s, b from nums) from nums order by id
select id, (s, i) in (select m.s, m.b from nums m where m.id <> n.id) from nums n order by id
select id, (select max(m.i) from nums m where m.s = n.s) from nums n order by id
select id, (select m.id from nums m where m.id > n.id order by m.id limit 1) from nums n order by 1
select id from nums n where d > (select avg(d) / 1e9 from nums m where m.id <> n.id) order by id
select n.id, x.id from nums n left join lateral (select id from words w where w.id > n.i order by id limit 2) x on true order by 1, 2
select n.id, x.k from nums n join (values (1, 'a'), (2, 'A '), (3, null)) x (id, k) using (id) order by 1
select count(*) from (select from nums) x, (select from words limit 2) y

-- Set operations and recursion
select v from words union select t from words order by 1
select c from words union all select 'x' order by 1
select d from nums union all select i from nums order by 1 limit 2
select v from words intersect select t from words order by 1
select s from nums except all select 7 order by 1
select count(*) from (select d / 1 from nums intersect select e from nums) x
select count(*) from (select s / 1.0 from nums except all select 7.00) x
(select id from nums order by id desc limit 1) union all (select id from words order by id limit 2) order by 1
with recursive r (n) as (select min(id) from nums union all select n + 1 from r where n < 4) select n from r order by n
with recursive r (x) as (select d::numeric from nums where id = 1 union all select x * 1.25 from r where x < 2) select x from r order by x
with recursive r (x) as (select d::numeric from nums where id = 1 union select x * 1.0 from r) select x from r

-- Windows
select id, row_number() over (order by v, id), rank() over (order by c), count(*) over (partition by v) from words order by id
select id, sum(d) over (order by id), avg(i) over (order by id rows 1 preceding), min(d / 3) over () from nums order by id
select id, lag(d, 1, 0) over (order by id), lead(i, 2) over (order by id), ntile(4) over (order by id), nth_value(s, 2) over (order by id) from nums order by id
select id, count(*) over (order by d range between 1.005 preceding and 1 following), count(*) over (order by i desc range 2 preceding) from nums order by id
select id, count(*) over (order by i range between 1 preceding and 1 following) from edges order by id
select id, count(*) over (order by d range interval '1 day' preceding) from times order by id
select id, sum(i) over (order by s groups between 1 preceding and current row exclude ties) from nums order by id
select id, sum(s / i) filter (where i <> 0) over (order by id) from nums order by id
select nth_value(i, 0) over () from nums
select ntile(0) over () from nums
select id from (select id, row_number() over (order by id desc) as n from nums) x where n <= 2 and id < 6 order by id

-- Set-returning functions
select id, generate_series(1, i) from nums where id < 3 order by 1, 2
select id, generate_series(1, 2), unnest(array[d, 1, 2]) from nums where id = 1
select id, x, n from words, unnest(string_to_array(t, 'a')) with ordinality u (x, n) order by id, n
select sum(x * id) from generate_series(1, 1000, 7) x, nums
select id, key, value from nums, json_each_text(json_build_object('i', i, 'd', d)) order by id, key

-- Operators that merge into one block, or must not
select id, (select sum(x) from (select n.i as x from words) y) from nums n order by 1
select id, (select count(*) from words group by n.i) from nums n order by 1
select id, (select 1 from (select count(*) from words w where w.id = n.i) x) from nums n order by 1
select id from nums n where exists (select from words w where w.id >= n.id offset 5) order by 1
select id from nums n where exists (select from words w where w.id > n.id group by c having count(*) > 1) order by 1
select id from nums n where i in (select id from words where id = n.id union all select id from times) order by 1
select n.id, x.k from nums n left join lateral (select n.i as k from words where id = n.id + 5) x on true order by 1
select n.id, x.k from nums n left join (select 1 as k) x on n.id = 2 order by 1
select n.id, x.k from nums n left join (select id, i is null as k from nums) x on x.id = n.id + 3 order by 1
select n.id, w.id from nums n left join words w on w.id = n.id and exists (select from times t where t.id = w.id + n.i) order by 1
select n.id, w.id from nums n full join words w on w.id = n.id and w.v = 'sage' and n.s > 0 order by 1, 2
select k, count(*) from (select case when i > 0 then 'pos' else 'Pos ' end as k from nums) x group by k order by k
select 3, count(*) from nums where id > 100 group by 1
select a, b, count(*) from (select s as a, s as b from nums) x group by grouping sets ((a), (b), ())
select count(*) from nums group by grouping sets ((), ())
select max(total) from (select s, sum(d) as total from nums group by s) x where total < 100
select s, sum(sum(i)) over (order by s) from nums group by s order by s
select id from nums order by (select count(*) from words w where w.id <= nums.i), id limit 4
select id from nums order by (select 1), 1 desc limit 2
select array_agg(id) from (select id from nums order by i desc, id) x
select row_number() over (), id from (select id from nums order by i desc, id) x
select x, id from (select id from nums order by id desc limit 2) n, lateral (values (id), (id * 10)) v (x) order by 1
select generate_series(1, 2), id from (select id from nums order by id desc limit 2) n
with w as materialized (select v, count(*) as n from words group by v) select a.v, b.v from w a join w b on a.v < b.v and b.v < 'Z' order by 1, 2
select id, (with w as materialized (select m.id from nums m where m.id < n.id) select count(*) from w, w v) from nums n order by 1
select * from (select id, d from times union all select id, null from nums) x where d < '2000-01-01' order by 1, 2
select id, coalesce(d, '2001-01-01'), case when id > 2 then ts end from times order by 1
select max(x), min(y) from (select null::int as x, null::text as y from nums union all select i, 'a' from nums) u
select date_trunc('day', ts::timestamptz), extract(dow from ts::timestamptz), (ts::timestamptz + interval '3 hours')::date from times order by 1
select id from nums where i in (select x from generate_series(-20, 400, 2) x) order by 1
select id, i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i from nums order by 1
