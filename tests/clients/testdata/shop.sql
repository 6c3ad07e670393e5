CREATE TABLE orders (id integer PRIMARY KEY, customer integer NOT NULL, total numeric(8,2), placed timestamp);
INSERT INTO orders VALUES
  (1, 2, 7.13, '2024-02-02 10:00:00'), (2, 3, 14.26, '2024-03-03 10:00:00'),
  (3, 1, 21.39, '2024-04-04 10:00:00'), (4, 2, 28.52, '2024-05-05 10:00:00'),
  (5, 3, 35.65, '2024-06-06 10:00:00'), (6, 1, 42.78, '2024-07-07 10:00:00'),
  (7, 2, 49.91, '2024-08-08 10:00:00'), (8, 3, 56.04, '2024-09-09 10:00:00'),
  (9, 1, 63.17, '2024-10-10 10:00:00'), (10, 2, 70.30, '2024-11-11 10:00:00'),
  (11, 3, 77.43, '2024-12-12 10:00:00'), (12, 1, 84.56, '2024-01-13 10:00:00');
CREATE TABLE items (
  order_id integer, line smallint, sku varchar(12) NOT NULL, PRIMARY KEY (order_id, line),
  CONSTRAINT items_sku UNIQUE (sku), CONSTRAINT items_order FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE
);
