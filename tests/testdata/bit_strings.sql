== source crm:postgres
CREATE TABLE masks (id integer PRIMARY KEY, fixed bit(3), loose varbit(12), several bit(2)[]);
INSERT INTO masks VALUES (1, '101', '1', '{10,01}'), (2, '011', '100000001', '{}'), (3, '101', '', NULL), (4, NULL, '10', '{NULL}');
== source shop:mysql
CREATE TABLE codes (id integer PRIMARY KEY, n bigint, digits varchar(20));
INSERT INTO codes VALUES (1, 5, '101'), (2, -3, 'x7f'), (3, 4611686018427387904, 'b0110'), (4, NULL, NULL);

== queries crm,shop
SELECT * FROM masks ORDER BY loose;
SELECT fixed, count(*), count(DISTINCT loose) FROM masks GROUP BY 1 ORDER BY 1;
SELECT id FROM masks WHERE fixed = B'101' OR loose > '10' OR fixed IN ('011', X'F');
SELECT fixed::bit(2), fixed::bit(5), fixed::varbit(2), loose::bit, fixed::text, fixed::int, several::bit(3)[], to_json(fixed) FROM masks;
SELECT ~fixed, fixed & B'110', fixed | B'010', fixed # B'111', fixed || loose, length(loose), octet_length(loose), bit_count(loose) FROM masks;
SELECT n::bit(3), n::bit(70), id::bit(34), digits::varbit, digits::bit(4), n::bit(64)::bigint, n::bit(32)::int FROM codes;
SELECT m.id, c.id FROM masks m JOIN codes c ON m.fixed = c.n::bit(3);
SELECT m.id, c.id FROM masks m JOIN codes c ON m.loose = c.digits::varbit(2);
SELECT B'10', X'aF', B'', '101'::bit, 5::bit(4), B'1'::bit(3), coalesce(B'10', B'101'), 5::"bit";
-- param: 101
SELECT id FROM masks WHERE fixed = $1;
SELECT data_type, character_maximum_length FROM information_schema.columns WHERE table_name = 'masks';
SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'masks'::regclass AND attnum > 0;
-- error: 22P02
SELECT B'12';
-- error: 22003
SELECT n::bit(33)::int FROM codes;
-- error: 22026
SELECT fixed & B'1' FROM masks;
-- error: 22023
SELECT '1'::bit(0);
