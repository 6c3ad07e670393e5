== also clickhouse lake
-- Joins across PostgreSQL and MySQL, whichever holds which table.
== source crm:postgres shop:mysql
CREATE TABLE customers (id integer PRIMARY KEY, name varchar(20), vip boolean, since timestamp);
INSERT INTO customers VALUES
  (1, 'Ann', true, '2020-01-02 03:04:05.678'), (2, 'ANN', false, NULL), (3, 'ann ', NULL, '1999-12-31 23:59:59'),
  (4, NULL, false, '2024-02-29 00:00:00'), (5, 'O''Neil\', true, NULL);
CREATE TABLE orders (id bigint PRIMARY KEY, customer integer, buyer varchar(20), total numeric(10,2), weight real);
INSERT INTO orders VALUES
  (1, 1, 'Ann', 10.50, 0.1), (2, 1, 'ann', 0.25, NULL), (3, 2, 'ANN', NULL, 2.5),
  (4, NULL, NULL, 7.00, 3), (5, 9, 'O''Neil\', -1.10, 1e10);

== queries crm shop
SELECT * FROM customers;
SELECT * FROM orders ORDER BY total DESC;
SELECT c.name, o.total FROM customers c JOIN crm.orders o ON o.customer = c.id;
SELECT c.name, o.total FROM customers c JOIN shop.orders o ON o.customer = c.id WHERE c.vip;
SELECT c.id, o.id FROM customers c FULL JOIN shop.orders o ON o.buyer = c.name;
SELECT c.name, count(o.id), sum(o.total), avg(o.total)
FROM customers c LEFT JOIN shop.orders o ON o.customer = c.id GROUP BY 1 ORDER BY 1;
SELECT id FROM customers WHERE id NOT IN (SELECT customer FROM shop.orders);
SELECT id FROM customers c WHERE NOT EXISTS (SELECT FROM crm.orders WHERE customer = c.id);

-- param: Ann
SELECT o.id FROM customers c JOIN shop.orders o ON o.customer = c.id WHERE c.name = $1;

-- error: 22012
SELECT o.total / (c.id - 1) FROM customers c JOIN shop.orders o ON o.customer = c.id;

-- error: 42P01
SELECT * FROM invoices;

-- refused: 25006
DELETE FROM orders;

-- A constant on the padded side is NULL where there is no partner.
SELECT o.customer, min(o.day), max(o.one), count(o.one) FROM customers c
	LEFT JOIN (SELECT customer, date '2024-01-01' AS day, 1 AS one FROM orders) o ON o.customer = c.id GROUP BY 1;
