create table nums (id int primary key, s smallint, i int, b bigint, d decimal(10,2), e decimal(30,10), f real, g double precision);
insert into nums values
  (1, 7, 2, 10, 1.50, 1.5, 0.1, 0.1), (2, -7, 0, -3, -2.25, 0.0000000001, -2.5, 2.5), (3, 0, -11, 0, 0, 12345678901234567890.5, 0, 0),
  (4, null, null, null, null, null, null, null), (5, 100, 11, 4000000000, 99999999.99, -2.25, 16777216, 1e10), (6, 7, 2, 2, 2.50, 2.5, 1.5, -0.5);
create index nums_i on nums (i);

create table edges (id int primary key, s smallint, i int, b bigint, d decimal(18,0), g double precision);
insert into edges values
  (1, 32767, 2147483647, 9223372036854775807, 999999999999999999, 1e308),
  (2, -32768, -2147483648, -9223372036854775808, -999999999999999999, 1e-308);

create table words (id int primary key, v varchar(20), c char(6), t text);
insert into words values
  (1, 'sage', 'sage', 'sage'), (2, 'SAGE', 'SAGE', 'SAGE'), (3, 'sage ', 'sa ge', ' sage '), (4, null, null, null), (5, '', '', ''),
  (6, 'Zoë', 'Zoë', 'straße'), (7, 'zoe', 'zoe', '50%_off'), (8, '😀x', 'é', 'it''s [a*]?'), (9, 'dill', 'sage', 'dill');
create index words_v on words (v);

create table times (id int primary key, d date, ts timestamp);
insert into times values
  (1, '2024-02-29', '2024-02-29 23:59:59.999999'), (2, '1999-12-31', '2000-01-01 00:00:00'), (3, null, null),
  (4, '0001-01-01', '1969-12-31 12:30:12.5'), (5, '9999-12-31', '2021-01-31 01:02:03'), (6, '2000-01-01', '2000-01-01 00:00:00');
create index times_d on times (d);
