-- Each line is a table and an expression, which is compared as a result and within a filter.

-- Integers
nums: s + s
nums: s - i
nums: i * b
nums: -i
nums: - -s
nums: abs(s)
nums: i / 4
nums: s / i
nums: b / -3
nums: i % 4
nums: b % -1
nums: mod(s, 3)
nums: 10 % nullif(i, 0)
nums: i - (s - 1)
nums: i / 2 * 2
nums: i::smallint
nums: b::int
nums: (i > 0)::int
nums: i::text
nums: i::float8
nums: b::float4
nums: i::numeric(12,3)
nums: greatest(s, i, b)
nums: least(i, null, 3)
edges: s + 1::smallint
edges: s - 1::smallint
edges: s + 1
edges: i + 1
edges: i - 1
edges: i + 0
edges: i * 2
edges: -i
edges: abs(i)
edges: i / -1
edges: i % -1
edges: b + 1
edges: b - 1
edges: 0 - b
edges: -b
edges: b * 2
edges: b % -1
edges: i::smallint
edges: b::numeric * b
edges: d * d * d
edges: d + d
edges: d::int

-- Decimals
nums: d + e
nums: d - 0.005
nums: d * d
nums: d * (1 - d) * (1 + d)
nums: e * e
nums: d * 5
nums: -d
nums: abs(e)
nums: d / 3
nums: d / i
nums: d % 2
nums: round(d)
nums: round(d, 1)
nums: round(d, 3)
nums: round(d, -1)
nums: d::numeric(12,1)
nums: d::numeric(4,1)
nums: d::int
nums: d::bigint
nums: d::float8
nums: e::float8
nums: d::text
nums: d = e
nums: d < 1.505
nums: d / 2 = e / 2
nums: d / 3 > e
nums: d in (1.5, 2.500, 7.777)
nums: d / 1 in (1.5, 2.500)
nums: i = d
nums: coalesce(d, 1)
nums: case when i > 0 then d else e end
nums: greatest(d, e)
nums: d < 'NaN'

-- Floats
nums: g + 1
nums: g * g - g
nums: f * i
nums: f + f
nums: f / 3::float4
nums: 1 / g
nums: -g
nums: abs(f)
nums: floor(g)
nums: ceil(g)
nums: round(g)
nums: f = 0.1
nums: f = 0.1::float4
nums: f = 16777217
nums: f::float8
nums: f::numeric
nums: g::int
nums: g::text
nums: g < 'NaN'
nums: sqrt(g)
nums: ln(g)
edges: g * 10
edges: g + g
edges: g * g
edges: g / 1e300
edges: g::float4

-- Strings
words: v = 'sage'
words: v <> 'sage'
words: v = 'Zoë'
words: v = '😀x'
words: v < 'a'
words: v >= 'sage'
words: v between 'Z' and 'sage'
words: v in ('sage', 'zoe', '')
words: v not in ('sage', 'Zoë')
words: v = t
words: v = c
words: v is distinct from t
words: c = 'sage'
words: c = 'sage    '
words: c = 'longer than six'
words: c < 'sage'
words: c in ('sage', 'é')
words: c::text
words: c::char(3)
words: v::char(5)
words: v::varchar(3)
words: v::bpchar
words: v like 's%'
words: v like '_x'
words: v like 'Zo_'
words: v not like '%e'
words: t like '50\%\_%'
words: t like '%[a*]?'
words: t like v
words: c like 'sage'
words: c like 'sage%'
words: c like '% '
words: c like 'sage_%'
words: v ilike 'SAGE%'
words: v ilike 'ZOË'
words: t not ilike '%SS%'
words: v similar to '(s|d)%'
words: v ~ '^\w+$'
words: v || t
words: c || '|'
words: v || id
words: concat(v, t, id)
words: length(v)
words: length(c)
words: char_length(t)
words: octet_length(v)
words: octet_length(c)
words: upper(t)
words: lower(v)
words: initcap(t)
words: substring(v from 2 for 2)
words: substr(t, 3)
words: substr(v, -2, 4)
words: substr(v, 1, -1)
words: substring(c, 4, 3)
words: left(v, 1)
words: left(v, -1)
words: right(v, 2)
words: right(v, 0)
words: trim(t)
words: ltrim(t)
words: rtrim(v)
words: reverse(v)
words: replace(t, 'a', 'AA')
words: replace(t, '', 'x')
words: strpos(v, 'x')
words: position('' in v)
words: starts_with(v, 'sa')
words: md5(v)
words: greatest(v, t)
words: coalesce(v, 'none')
words: coalesce(c, 'none')
words: nullif(v, 'sage')
words: case when id > 3 then v else 'x ' end
words: t = E'a\\b'
words: t = 'it''s [a*]?'

-- Dates and times
times: d < '2000-01-01'
times: d >= '2000-01-01' and d < '2025-01-01'
times: not d < '2000-01-01'
times: d in ('2000-01-01', '2024-02-29')
times: d < 'infinity'
times: d > '0044-03-15 BC'
times: d = ts
times: d < timestamp '2000-01-01 00:00:01'
times: d::timestamp
times: ts::date
times: d::text
times: d + 1
times: d - 400
times: d - date '2000-01-01'
times: d + interval '1 month'
times: ts + interval '1 month 1 day -3 hours'
times: ts - interval '13 months'
times: ts - d
times: extract(year from d)
times: extract(year from d) / 10
times: extract(year from d - 400)
times: extract(quarter from ts)
times: extract(month from d)
times: extract(day from ts)
times: extract(hour from ts)
times: extract(hour from d)
times: extract(minute from ts)
times: extract(second from ts)
times: date_part('year', d)
times: date_part('minute', ts)
times: date_trunc('month', ts)
times: date_trunc('week', ts)
times: date_trunc('hour', ts)
times: date_trunc('century', ts)
times: date_trunc('year', d)
times: ts::timestamptz
times: ts::timestamptz::text
times: to_char(ts, 'YYYY-Mon-DD')
times: ts at time zone 'UTC+3'

-- Logic and rows
nums: (s, i) = (7, 2)
nums: (s, i) < (7, null)
nums: (s, i) in ((7, null), (0, -11))
nums: (s, i) is null
nums: i is not distinct from b
nums: (i > 0) is not true
nums: (i > 0) = (s > 0)
nums: i = any (array[2, null])
nums: i <> all (array[s, 11])
nums: (array[s, i])[-1]
nums: (array[s, i, 3])[2:]
