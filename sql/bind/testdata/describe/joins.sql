select * from t join p on t.id = p.id
select * from t join p using (id)
select * from t join p using (v, n, a)
select * from t left join p using (id, v, n)
select * from t right join p using (id, v, n)
select * from t full join p using (id, v, n)
select * from t natural join p
select * from p natural join pair
select id, t.id, p.id from t full join p using (id)
select * from t cross join p
select j.* from (t join p using (id)) j
select j.k, x from (t join p using (id)) j(k)
select t.id from (t join p using (id)) j
select k.id, k.*, t.a from t join p using (id) as k
select k.a from t join p using (id) as k
select 1 from t join p using (id) as t
select * from p a join p b using (id) join p c using (id) left join p d using (id)
select * from p a join (p b join p c using (id)) using (id)
select 1 from p a join p b on true join p c using (id)
select 1 from t join p using (nope)
select 1 from t join p using (txt)
select 1 from t join p using (id, id)
select 1 from t join (select 'a' id) s using (id)
select 1 from t join p on t.a
select 1 from t join p on count(*) > 1
select 1 from t join p on rank() over () > 1
select 1 from t, p join pair on t.a = k1
select 1 from t join t on true
select * from p, lateral (select p.a + 1 as b) s
select * from p left join lateral (select * from pair where k1 = p.a limit 1) s on true
select * from p, pair join lateral (select p.a, k1) s on true
select * from p right join lateral (select p.a) s on true
select * from p full join lateral (select p.a) s on true
select * from p, lateral (select max(p.a)) s
select (select b from (select t.a as b) s) from t
select (select 1 from p join pair on k1 = t.a) from t
select id from t full join p using (id) group by id
select * from generate_series(1, 3)
select * from generate_series(1, 3) g
select g, g.g from generate_series(1, 3) g
select g, g.x from generate_series(1, 3) g(x)
select * from generate_series(1.0, 3) with ordinality
select * from generate_series(1, 3) with ordinality g(x, n)
select * from generate_series(1, 3) g(x, n)
select e.* from t, unnest(arr) e
select e.* from t, unnest(arr, names) with ordinality e
select * from rows from (generate_series(1, 2), json_each('{}')) r
select * from json_each('{}') e
select e.* from t cross join jsonb_array_elements(jb) e
select e.* from t left join json_array_elements_text(j) e on true
select * from lower('A')
select * from lower('A') with ordinality l
select * from current_date, coalesce(1, 2), cast(1 as text)
select * from json_to_recordset('[]') as r(a int, b varchar(3))
select * from jsonb_to_record('{}') r(a int)
select * from json_to_record('{}')
select * from generate_series(1, 2) g(a int)
select * from generate_series(1, generate_series(1, 2))
select * from count(1)
select * from (values (1, 'a'), (2.5, null)) v
select * from (values (1), (2)) v(x) order by x
values (1, 'a'::varchar(3)), (2, 'b'::varchar(3))
values (1), (2) order by column1 + 1 desc limit 1
values (1), (2, 3)
values (1), ('a'::text)
values (1), ('a')
values (count(*))
values (generate_series(1, 2))
select * from p, lateral (values (p.*)) v
