select a + s, a + big, a + n, a + f, r + r, r + a, n * w, a / 2, n / 2, a % 2, a ^ 2, -n, @ a from t
select d + 1, d - d, d + i, ts - ts, tz + '1 day', i * 2, d + time '10:00' from t
select txt || a, v || c, c || 'x', arr || 1, arr || arr, jb || '{}', j -> 'a', jb ->> 0, jb #> '{a}' from t
select a = big, s < 100000, n = a, f = n, r = f, r = 1.5, v = txt, c = v, c = txt, nm = txt, nm = 'a', d < ts, ts = tz, d = '2020-01-01', arr = '{1}', jb = '1', u <> u from t
select a = txt from t
select j = j from t
select a = 'x' from t
select d + '1' from t
select '1' + '2'
select -txt from t
select date '2020-13-01'
select 'x'::int
select d::int from t
select cast(ok as date) from t
select 1::nope
select 1::int4(3)
select 1::numeric(0)
select n::numeric, n::numeric(12,4), v::varchar, v::varchar(2), c::bpchar, c::char, txt::char(4), ts::timestamp, ts::timestamp(0), i::interval hour, 'a'::"char", names::text[], names::varchar(2)[] from t
select 'NaN'::numeric(5,2), 'abcd'::varchar(2), null::numeric(4,1), 1000::numeric(2,1), interval '1' year, interval(2) '1.234 s'
select text(a), int4(n), date(ts), float8('1') from t
select ok and a from t
select a or ok from t
select not txt from t
select 't' and null
select 1 from t where a
select 1 from t where 'x'
select ok is true, ok is not true, ok is false, ok is not false, ok is unknown, null is not unknown from t
select a is true from t
select a is distinct from big, a is not distinct from null, null is distinct from j, (a, v) is distinct from (1, 'x') from t
select a is distinct from txt from t
select a between 1 and 2.5, d not between '2020-01-01' and ts, a between symmetric s and big, a not between symmetric 2 and 1 from t
select a between 'x'::text and 2 from t
select (select a) between 1 and (select 2), random() between 0 and 1 from t
select a in (1), a in (1, 2.5), s in (1, 100000), a in (s, 1, 2, null), a not in (null, null), txt in ('a', 'b'), c in ('a', v), '1' in (1, 2), d in ('2020-01-01', now()), r in (1, 2) from t
select a in (1, 'x') from t
select a in (1, txt) from t
select a in (true, false) from t
select (a, v) in ((1, 'a'), (2, 'b')), (a, s) not in ((1, 2)), (random(), 1) in ((1, 2), (3, 4)) from t
select (a, v) = (1, 'a'), (a, s) <> (1, 2), (a, s, n) <= (1, 2, 3), row(a) > row(1), ((select 1), 2) < (a, s), (a, (s, 1)) = (1, (s, 2)) from t
select (a, s) = (1, 2, 3) from t
select (a, s) + (1, 2) from t
select (a, txt) = (1, 2) from t
select (a, s) is null, (a, s) is not null, t is null from t
select a = any (arr), big = any (arr), a <> all ('{1,2}'), n > any (array[1, 2]), txt like any (array['a%']), v = any (names), 'a' = any (names), a = any ('{}'), a = any (null), s = any (array[1, null]), d = any (array[now()]) from t
select a = any (a) from t
select a + any (arr) from t
select txt = any (arr) from t
select a = any ('x') from t
select txt like 'a', v not like 'a' escape '!', c ilike 'a', txt similar to 'a', txt not similar to 'a' escape '!', txt !~* 'a' from t
select a like 'a' from t
select case a when 1 then 'a' when 2 then v end, case when ok then v else v end, case when ok then n else 0 end, case 'a' when 'b' then 1 end, case when ok then c else v end, case when ok then null end from t
select case when ok then 1 else txt end from t
select case when a then 1 end from t
select case a when txt then 1 end from t
select case when ok then 1 else 'x' end from t
select coalesce(jb, j) from t
select case (random() * 3)::int when 1 then 'a' when 2 then 'b' end, case (select a) when 1 then 1 when 2 then 2 end from t
select coalesce(v, v), coalesce(v, 'a'), coalesce(n, n), coalesce(n, 1), coalesce(null, null), coalesce(d, tz), coalesce(a, f) from t
select coalesce(a, txt) from t
select greatest(v, v), least(a, 2.5), greatest('a', 'b') from t
select nullif(v, 'a'), nullif(n, 0), nullif(a, 1.5), nullif(s, 1), nullif(c, 'a'), nullif('a', 'b'), nullif(random(), 0), nullif((select max(a) from p), 0) from t
select nullif(a, txt) from t
select 1 from t join p on nullif((select t.a), 0) = p.a where nullif(random(), 0) > 0
select array[1, 2.5], array['a'], array[v, v], array[[1], [2]], array[arr, arr], array[]::int[], array[1, 2]::text[], array[['1']]::int[], array[null], array[row(1)] from t
select array[]
select array[1, txt] from t
select arr[1][2], arr[:2], arr[1:], arr[1][1:2], names[s], names[1:1], arr[1.5], arr['1'], jb['a'][0] from t
select a[1] from t
select arr[txt] from t
select jb[1:2] from t
select jb[1.5] from t
select a collate "C" from t
select lower(v), round(n, 1), round(f), length(c), abs(s), concat(a, 'x', null), format('%s', 1), make_interval(days => 1), concat(variadic arr), date_trunc('day', d), pg_typeof(a) from t
select lower(a) from t
select nope(1, 'a')
select make_interval(days => 1, 2)
select make_interval(days => 1, days => 2)
select lower(distinct txt) from t
select lower(txt order by a) from t
select lower(txt) filter (where ok) from t
select lower(txt) over () from t
select now(*)
select generate_series(1, a), unnest(arr) + 1, generate_series(1, generate_series(1, 2)) from t
select json_each(j), (json_each(j)).key, (jsonb_each_text(jb)).* from t
select (e).key, (s.e).value from (select json_each(j) e from t) s
select unnest(arr), count(*) from t group by 1 order by 1
select a, unnest(arr) from t order by a, s limit 3
select distinct unnest(arr) from t order by 1
select generate_series(1, count(*)) from t
select 1 from t where unnest(arr) = 1
select case when ok then unnest(arr) end from t
select coalesce(unnest(arr), 1) from t
select sum(unnest(arr)) from t
select unnest(arr) = 1 and ok from t
select 1 limit generate_series(1, 2)
select 'pg_class'::name::text, 1::oid, '1 2'::int2vector, ('1 2'::int2vector)[0], ('1 2'::oidvector)[0:1], 1 = any ('1 2'::int2vector), 1::oid in (1, 2), 1::oid = 1, 'a'::"char" in ('a', 'b'), nm in ('a', 'b'), nm like 'a' from t
select (information_schema._pg_expandarray(arr)).n, information_schema._pg_expandarray(arr) from t
select - 2147483648, -(2147483648), - 1.5, + 1, 1e-2, .5, 5., 00012, 1e400
select 1e999999999
select interval '1 2' day to hour, '1'::interval minute, timestamp(0) '2020-01-01', char 'abc', varchar(2) 'abc', n'a', time with time zone '1:00+2'
select txt is normalized, normalize(txt), substring(txt similar 'a' escape '#'), substring(txt for 2), collation for (txt) from t
select array[1] = array[1.5]
select row(1) = null, row() is null, array[1] is null, t = t, (a, s)::text from t
select row() = row()
select a = all (array[]::int[]), a = any (array[[1], [2]]), v = any (array['a']::varchar[]), c = any ('{a,b}'), n = any ('{1.5,2}'), a = any ('{1,2}'::bigint[]) from t
select (array[1, 2])[1], ('{1}'::int[])[1], (select arr)[1], (select row(1, 2)) is null from t
select '{1}'[1]
select other.lower('a')
select 1_000
select 1, 0x1F
select text(txt order by a) from t
