const { Pool } = require('pg');

const join = 'SELECT o.id, c.name, o.total, o.placed FROM customers c JOIN shop.orders o ON o.customer = c.id';
const show = ({ command, rowCount, rows }) => console.dir({ command, rowCount, rows }, { depth: null });
const failure = (query) => query.then(() => Promise.reject(new Error('no error')), (error) => console.log(error.code, error.position));

async function main() {
  const pool = new Pool({ max: 3 });
  show(await pool.query('SELECT * FROM samples ORDER BY id'));
  const text = `${join} WHERE c.id = $1 AND o.placed < $2 AND o.id = ANY ($3) ORDER BY 1`;
  const results = await Promise.all([1, 2, 3, 1, 2, 3].map((id) => pool.query({ name: 'orders', text }, [id, new Date('2024-11-01'), [1, 2, 3, 11]])));
  results.forEach(show);
  console.log(results[0].fields.map(({ name, columnID, dataTypeID, dataTypeSize, dataTypeModifier }) => [name, columnID, dataTypeID, dataTypeSize, dataTypeModifier]));
  show(await pool.query('SELECT $1::jsonb, $2::bytea, $3::bool, $4 AS untyped', [{ a: [1] }, Buffer.from([0, 255]), null, 'é']));

  const db = await pool.connect();
  (await db.query('BEGIN; SELECT count(*) FROM customers; SELECT sum(total) FROM shop.orders; COMMIT')).forEach(show);
  show(await db.query({ text: `${join} ORDER BY 1`, rows: 5, rowMode: 'array' }));
  await failure(db.query('SELECT nothing FROM customers'));
  await db.query('SET statement_timeout = 100');
  await failure(db.query('SELECT pg_sleep(60)'));
  db.release();
  await pool.end();
}

main();
