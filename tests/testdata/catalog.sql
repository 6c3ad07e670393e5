-- pg_catalog and information_schema. The test of psql uses these tables too.
== source crm:postgres
CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
CREATE TABLE customers (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  email varchar(80) NOT NULL UNIQUE,
  code char(3) DEFAULT 'abc',
  loose bpchar,
  feeling mood DEFAULT 'ok',
  moods mood[],
  tags text[],
  balance numeric(12,2) DEFAULT 0 CHECK (balance >= 0 AND balance < 1e9),
  doubled numeric GENERATED ALWAYS AS (balance * 2) STORED,
  seen timestamptz(3) DEFAULT now(),
  idle interval day to second(2),
  profile jsonb
);
COMMENT ON TABLE customers IS 'Who buys';
COMMENT ON COLUMN customers.email IS 'It''s unique';
CREATE INDEX customers_lower ON customers (lower(email), seen DESC) INCLUDE (code) WHERE balance > 0;
CREATE INDEX customers_profile ON customers USING gin (profile);
CREATE UNIQUE INDEX customers_code ON customers (code);
COMMENT ON INDEX customers_code IS 'Short';
CREATE TABLE "Order Lines" (
  id serial, "Line" smallint, customer integer REFERENCES customers ON DELETE CASCADE DEFERRABLE,
  "select" real, day date, PRIMARY KEY (id, "Line")
);
CREATE VIEW rich AS SELECT id, email FROM customers WHERE balance > 100;
CREATE MATERIALIZED VIEW totals AS SELECT code, sum(balance) AS total FROM customers GROUP BY code;
CREATE TABLE events (at date NOT NULL, what uuid) PARTITION BY RANGE (at);
CREATE TABLE events_2024 PARTITION OF events FOR VALUES FROM ('2024-01-01') TO ('2025-01-01');

== only crm
CREATE SCHEMA sales;
CREATE TABLE sales.leads (id bigint PRIMARY KEY, email varchar(80) REFERENCES customers (email) MATCH FULL);
== oracle crm
CREATE SCHEMA crm_sales;
CREATE TABLE crm_sales.leads (id bigint PRIMARY KEY, email varchar(80) REFERENCES customers (email) MATCH FULL);

== source shop:mysql
CREATE TABLE items (id integer PRIMARY KEY, sku varchar(12) NOT NULL, price numeric(8,2), CONSTRAINT sku_key UNIQUE (sku));
CREATE TABLE stock (item integer, shelf smallint, PRIMARY KEY (item, shelf),
  CONSTRAINT stock_item FOREIGN KEY (item) REFERENCES items (id) ON DELETE CASCADE);

== queries crm
-- Every relation has all its columns.
SELECT n.nspname, c.relname, c.relkind, array_agg(a.attname ORDER BY a.attnum)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0
WHERE n.nspname IN ('pg_catalog', 'information_schema') AND c.relkind IN ('r', 'v') GROUP BY 1, 2, 3;
SELECT * FROM pg_type WHERE oid < 10000;
SELECT * FROM pg_cast;
SELECT * FROM pg_range;
SELECT * FROM pg_am;
SELECT * FROM pg_trigger WHERE NOT tgisinternal;
SELECT oid, proname, proargtypes, proallargtypes, proargnames, prorettype, prokind, provolatile,
  pg_get_function_arguments(oid), pg_get_function_identity_arguments(oid), pg_get_function_result(oid),
  oid::regproc::text, oid::regprocedure::text
FROM pg_proc WHERE oid < 10000 AND prolang <> 13;
SELECT oid::regoperator::text, oid::regoper::text, oprkind, oprcode FROM pg_operator;
SELECT oid::regtype::text, format_type(oid, NULL), format_type(oid, -1), pg_type_is_visible(oid) FROM pg_type WHERE oid < 10000;
SELECT count(*) > 0 FROM pg_class WHERE xmin::text <> '' AND tableoid = 'pg_class'::regclass;

SELECT c.oid::regclass::text, relkind, relnatts, relchecks, relhasindex, relhasrules, relhastriggers, relispartition, relam,
  pg_table_is_visible(c.oid), obj_description(c.oid, 'pg_class'), reltype::regtype::text
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname IN ('crm', 'crm_sales', 'shop') AND relkind <> 'S';
SELECT attrelid::regclass::text, attname, attnum, format_type(atttypid, atttypmod), attlen, attnotnull, atthasdef, attidentity, attgenerated,
  attcollation, attstorage, pg_get_expr(adbin, adrelid), col_description(attrelid, attnum)
FROM pg_attribute JOIN pg_class c ON c.oid = attrelid LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
WHERE relnamespace IN ('crm'::regnamespace, 'shop'::regnamespace) AND relkind IN ('r', 'v', 'm', 'p') AND attnum > 0;
SELECT indexrelid::regclass::text, indkey, indkey[0], indkey::varchar, indoption, indnatts, indnkeyatts, indisunique, indisprimary,
  pg_get_indexdef(indexrelid), pg_get_indexdef(indexrelid, 0, true), pg_get_indexdef(indexrelid, 1, false),
  pg_get_expr(indpred, indrelid), pg_get_expr(indpred, indrelid, true), pg_get_expr(indexprs, indrelid)
FROM pg_index WHERE indrelid IN (SELECT oid FROM pg_class WHERE relnamespace IN ('crm'::regnamespace, 'shop'::regnamespace));
SELECT conname, contype, conrelid::regclass::text, confrelid::regclass::text, conindid::regclass::text, conkey, confkey,
  confupdtype, confdeltype, confmatchtype, condeferrable, pg_get_constraintdef(oid), pg_get_constraintdef(oid, true), pg_get_expr(conbin, conrelid)
FROM pg_constraint WHERE connamespace::regnamespace::text IN ('crm', 'crm_sales', 'shop');
SELECT typname, typtype, typcategory, typlen, typinput, typreceive, typelem::regtype::text, typarray::regtype::text
FROM pg_type WHERE typname IN ('mood', '_mood');
SELECT enumlabel, enumsortorder FROM pg_enum WHERE enumtypid = 'mood'::regtype ORDER BY 2;
SELECT (information_schema._pg_expandarray(indkey)).* FROM pg_index WHERE indrelid = '"Order Lines"'::regclass;
SELECT unnest(indkey), generate_subscripts(indkey, 1) FROM pg_index WHERE indexrelid = 'customers_lower'::regclass;
SELECT schemaname, tablename, hasindexes FROM pg_tables WHERE schemaname IN ('crm', 'shop');
SELECT viewname, definition FROM pg_views WHERE schemaname = 'crm';
SELECT matviewname, definition FROM pg_matviews;
SELECT * FROM pg_indexes WHERE schemaname IN ('crm', 'shop');
SELECT relname, description, objsubid FROM pg_description JOIN pg_class c ON c.oid = objoid WHERE relnamespace = 'crm'::regnamespace;

SELECT table_schema, table_name, table_type FROM information_schema.tables WHERE table_schema IN ('crm', 'crm_sales', 'shop');
SELECT table_schema, table_name, column_name, ordinal_position, column_default, is_nullable, data_type, character_maximum_length,
  character_octet_length, numeric_precision, numeric_precision_radix, numeric_scale, datetime_precision, interval_type,
  udt_schema, udt_name, is_identity, identity_generation, is_generated, generation_expression
FROM information_schema.columns WHERE table_schema IN ('crm', 'shop');
SELECT table_name, regexp_replace(constraint_name, '^\d+_\d+', ''), constraint_type, is_deferrable, nulls_distinct
FROM information_schema.table_constraints WHERE table_schema IN ('crm', 'shop');
SELECT constraint_name, table_name, column_name, ordinal_position, position_in_unique_constraint
FROM information_schema.key_column_usage WHERE table_schema IN ('crm', 'crm_sales', 'shop');
SELECT constraint_schema, constraint_name, unique_constraint_schema, unique_constraint_name, match_option, update_rule, delete_rule
FROM information_schema.referential_constraints;
SELECT table_name, column_name, constraint_name FROM information_schema.constraint_column_usage WHERE table_schema IN ('crm', 'shop');
SELECT DISTINCT check_clause FROM information_schema.check_constraints WHERE constraint_schema = 'shop' OR constraint_name ~ 'balance';

SELECT 'crm.customers'::regclass::text, 'CRM_SALES.Leads'::regclass::text, format('%I.%I', 'crm', 'Order Lines')::regclass::text, 'pg_class'::regclass;
SELECT 'int4[]'::regtype, 'character varying(3)'::regtype, 'timestamp with time zone'::regtype, '"char"'::regtype, 'crm.mood[]'::regtype::text;
SELECT 'pg_catalog.array_in'::regproc, 'lower(text)'::regprocedure, '+(int, int)'::regoperator, '"C"'::regcollation, '{int4,text}'::regtype[];
SELECT to_regclass('nothing'), to_regclass('no.thing'), to_regtype('nothing'), to_regnamespace('no'), to_regrole('no'), to_regproc('lower');
SELECT 4000000000::regclass, format_type(0, NULL), format_type(7, NULL), pg_get_indexdef(7), pg_table_is_visible(7), pg_get_userbyid(7);
SELECT has_table_privilege('customers', 'SELECT'), has_any_column_privilege('"crm"."Order Lines"', 'select, update'),
  has_column_privilege('customers', 'id', 'SELECT'), has_schema_privilege(current_user, 'shop', 'USAGE'),
  has_database_privilege(current_database(), 'CONNECT'), has_table_privilege(7, 'SELECT'), pg_has_role(current_user, 'USAGE');
SELECT privilege_type, is_grantable, grantee = 0 FROM aclexplode(acldefault('d', 10));
SELECT pg_encoding_to_char(encoding), datcollate FROM pg_database WHERE datname = current_database();
SELECT name, utc_offset FROM pg_timezone_names WHERE name IN ('UTC', 'Asia/Kolkata');

-- error: 42P01
SELECT 'nothing'::regclass;
-- error: 3F000
SELECT 'no.thing'::regclass;
-- error: 42602
SELECT 'a b'::regclass;
-- error: 42704
SELECT 'nothing'::regtype;
-- error: 42601
SELECT 'int, int'::regtype;
-- error: 42725
SELECT 'lower'::regproc;
-- error: 22023
SELECT has_table_privilege('customers', 'USAGE');
-- error: 42703
SELECT has_column_privilege('customers', 'nothing', 'SELECT');
