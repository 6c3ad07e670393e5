25006 insert into t (id) values (1)
25006 update t set a = 1
25006 delete from t
25006 with gone as (delete from t returning id) select * from gone
25006 select * from t for update
25006 select * from (select * from t for share) s
0A000 select * into copied from t
0A000 select * from t tablesample system (1)
0A000 select * from only t
0A000 select ctid from t
0A000 select txt collate "en_US" from t
0A000 select upper(txt collate "C") from t
0A000 select txt collate "POSIX" ilike 'a' from t
0A000 select '::1'::inet
0A000 select xmlelement(name a)
0A000 select 1 from t join p on nullif(random(), 0) > 0
0A000 select * from rows from (lower('a'), generate_series(1, 2))
0A000 with recursive c(n) as (select 1 union all select n from c) cycle n set looped using path select * from c
0A000 select case when ok then nullif(set_config('a.b', 'c', false), 'c') end from t
