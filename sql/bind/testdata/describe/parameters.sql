select $1
select $1::int, $1
select $1, $1::int
select $2::int
select $0
select $1::varchar(3), $2::numeric(4,1), $3::int[]
select * from p where a = $1 and v = $2 and n > $3 and id <> $4 limit $5 offset $6
select 1 from t where c = $1 and d between $2 and $3 and txt like $4 and $5
select 1 from t where $1 between a and big
select 1 from t where a in ($1, $2) and v in ($3, 'a') and s in ($4) and $5 in (1, 2.5)
select 1 from t where a = any ($1) and v <> all ($2) and $3 = any (arr)
select 1 from t where (a, v) > ($1, $2)
select 1 from t where $1 in (select a from p)
select 1 from t where $1 is null
select 1 from t where $1 is null or a = $1
select 1 from t where a = $1 or $1 is null
select 1 from t where a = $1 and txt = $1
select $1 + 1, $2 || 'a', lower($3), coalesce($4, 1.5), case when $5 then $6 else 1 end, nullif($7, 1), $8 = $9
select $1 + $2
select concat($1)
select array[$1, 1], arr[$2], now() - $3, now() - $4::interval, date_trunc($5, tz) from t
select $1 union select 1
values ($1, 1), (2, $2)
select * from (select $1) s
select * from generate_series($1, 10)
select a from t order by $1
select sum(a) over (order by d range $1 preceding), sum(a) over (rows $2 preceding) from t
select a + $1 from t group by a + $1
select a + $1 from t group by a + $2
select $1 order by $1
select $1, count(*) from t group by $1
select 1 from t where $1 between a and c
