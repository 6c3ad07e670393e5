select count(*), count(a), sum(s), sum(a), sum(big), sum(n), sum(r), avg(a), avg(f), avg(i), min(v), max(c), max(n), bool_and(ok), array_agg(v), stddev(a) from t
select count(distinct a), sum(a) filter (where ok), string_agg(txt, ',' order by a desc, 1), array_agg(distinct a order by a), count(distinct 'a'), count(distinct (a, s)) from t
select percentile_cont(0.5) within group (order by a), percentile_disc(array[0.5]) within group (order by v desc), mode() within group (order by d), rank(1, 'a') within group (order by n, txt) from t
select percentile_cont(0.5, a) from t
select sum(a) within group (order by a) from t
select sum() within group (order by a) from t
select mode() within group (order by a) over () from t
select count() from t
select sum(txt) from t
select sum('1') from t
select array_agg(distinct a order by s) from t
select count(distinct j) from t
select sum(sum(a)) from t
select sum(a) filter (where count(*) > 1) from t
select sum(a) filter (where a) from t
select 1 from t where sum(a) > 1
select a, count(*) from t
select a, s from t group by a
select a + 1, sum(s), s + 1 from t group by a + 1
select * from p group by id
select a from t group by a having s > 1
select a from t group by a order by s
select count(*) from t order by a
select a from t having true
select 1 from t having true
select a + 1, (a + 1) * 2, lower(v) from t group by 1, lower(v)
select a + 1 as k from t group by k
select s as a from t group by a
select a k, s k from t group by k
select a, a from t group by 1, 2, a
select 'x', null, 1 from t group by 1, 2, 3
select a from t group by 2
select a from t group by 'a'
select count(*) from t group by 1
select 1 from t group by count(*)
select rank() over () from t group by 1
select 1 from t group by j
select 1 from t group by ()
select a, s from t group by (a, s)
select * from t group by id
select t.txt, count(*) from t join p using (a) group by t.id order by t.d
select p.x from t, p group by t.id
select val from pair group by k1, k2
select val from pair group by k1
select txt, (select t.v) from t group by id, rollup (a)
select txt from t group by rollup (id)
select txt from (select * from t) s group by id
select a, s, grouping(a, s), sum(n) from t group by rollup (a, s) having grouping(a) = 0 order by grouping(s)
select a, s, v from t group by cube (a, (s, v))
select a, s from t group by distinct grouping sets ((a), (a, s), (), rollup (a), grouping sets (s)), a
select grouping(a), a + 1 from t group by a
select grouping(s) from t group by a
select grouping(a) from t
select 1 from t where grouping(a) = 0 group by a
select 1 from t group by cube (a, a, a, a, a, a, a, a, a, a, a, a, a)
select 1 from t group by cube (a, a, a, a, a, a, a), cube (a, a, a, a, a, a)
select row_number() over (), rank() over (order by a), sum(n) over (partition by a order by s), lag(v) over (), lead(a, 1, 2.5) over (), ntile(2) over (), count(*) filter (where ok) over () from t
select a, sum(sum(n)) over (order by count(*)), rank() over (partition by grouping(a)) from t group by rollup (a)
select sum(a) over w, avg(a) over (w order by s), min(a) over x from t window w as (partition by v), x as (w order by d rows 1 preceding)
select sum(a) over w, min(a) over w from t window w as (partition by (select a) order by random() rows (select 1) preceding)
select sum(a) over (order by a rows between 1 preceding and 2.0 following exclude ties), sum(a) over (order by s range between 1 preceding and current row), sum(a) over (order by d range '1 day' preceding), sum(a) over (order by n range between 1 following and unbounded following), sum(a) over (order by a groups 1 preceding exclude group) from t
select distinct rank() over (order by a) from t order by rank() over (order by a)
select rank() from t
select rank() over nope from t
select rank() over (nope) from t
select 1 from t window w as (), w as ()
select 1 from t window w as (order by nope)
select 1 from t window w as (x), x as ()
select rank() over (w partition by a) from t window w as ()
select rank() over (w order by a) from t window w as (order by s)
select rank() over (w) from t window w as (rows 1 preceding)
select 1 from t where rank() over () = 1
select 1 from t having rank() over () = 1
select sum(rank() over ()) from t
select sum(rank() over ()) over () from t
select rank() over (order by rank() over ()) from t
select count(distinct a) over () from t
select array_agg(a order by a) over () from t
select rank() filter (where ok) over () from t
select rank() over (order by s) from t group by a
select sum(a) over (rows a preceding) from t
select sum(a) over (rows true preceding) from t
select sum(a) over (range 1 preceding) from t
select sum(a) over (groups 1 preceding) from t
select sum(a) over (order by txt range 1 preceding) from t
select sum(a) over (order by a range 1.5 preceding) from t
select sum(a) over (partition by j) from t
select a from t order by s desc nulls last, 1, a + 1, a using >
select a as s from t order by s
select a as k from t order by k + 1
select a k, s k from t order by k
select a, a from t order by a
select 'a', null from t order by 1, 2
select a from t order by 0
select a from t order by 1.5
select a from t order by j
select a from t order by a using =
select distinct a, a, 'x' from t order by a
select distinct a from t order by s
select distinct j from t
select distinct count(*) from t group by a
select distinct on (a) a, s from t order by a, d desc
select distinct on (s, a + 1) txt from t order by a + 1
select distinct on (1) a, j from t
select distinct on (a) a from t order by s, a
select distinct on (a, s) a from t order by a, d
select a from t limit 1 offset '2'
select a from t limit all offset null
select a from t limit (select 1) offset 1.5
select a from t order by a offset 1 fetch first 2 rows with ties
select a from t order by a fetch first (select 2) rows with ties
select a from t order by a fetch first null rows with ties
select a from t limit a
select a from t limit 'x'::text
select a from t limit count(*)
select (select 1 limit t.a) from t
select percentile_cont(f) within group (order by a) from t
select rank(a) within group (order by s) from t group by a
select array_agg(distinct v order by v), string_agg(distinct v, ',' order by v), string_agg(distinct v::text, ',' order by v::text) from t
select string_agg(distinct v, ',' order by v::text) from t
select distinct v::text from t order by v
select v::text, lower(v) from t group by v
select v from t group by v::text
select a between 1 and 2, nullif(a, 1), case a when 1 then 2 end, ok is true from t group by a between 1 and 2, nullif(a, 1), case a when 1 then 2 end, ok is true
select sum(a) from t order by sum(a) + max(s), count(*)
select a from t order by count(*)
select count(*) over (), a from t group by a having min(s) > 0
select mode() within group (order by j) from t
select min('a'), max(null), count(null), array_agg(row(a, v)), json_agg(t), sum(1.5), avg(s), bit_or(a) from t
