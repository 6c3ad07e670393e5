import datetime
import decimal
import os

import pyodbc

from common import FAILING, JOIN, SAMPLES, raises, show

LOGIN = (
    "Driver=PostgreSQL Unicode;Server={PGHOST};Port={PGPORT};Database={PGDATABASE};"
    "UID={PGUSER};PWD={PGPASSWORD};SSLmode={PGSSLMODE};"
).format(**os.environ)

db = pyodbc.connect(LOGIN)
cursor = db.cursor()
print(db.getinfo(pyodbc.SQL_DBMS_NAME), db.getinfo(pyodbc.SQL_MAX_IDENTIFIER_LEN))
for schema, table in ("crm", "customers"), ("crm", "notes"), ("crm", "samples"), ("shop", "items"):
    show("tables", cursor.tables(schema=schema))
    # The driver's own columns, after the standard's 18, hold OIDs.
    show("columns", (row[:18] for row in cursor.columns(table, schema=schema)))
    show("primary key", cursor.primaryKeys(table, schema=schema))
    show("imported", cursor.foreignKeys(foreignTable=table, foreignSchema=schema))
    show("exported", cursor.foreignKeys(table=table, schema=schema))
    show("indexes", cursor.statistics(table, schema=schema))
    show("identifier", cursor.rowIdColumns(table, schema=schema))
show("procedures", cursor.procedures(schema="crm"))

show("samples", cursor.execute(SAMPLES))
show("description", cursor.description)
for least in "10", "50.5":
    arguments = decimal.Decimal(least), datetime.datetime(2024, 11, 1), "Ann"
    show("join", cursor.execute(JOIN + " WHERE o.total > ? AND o.placed < ? AND c.name <> ? ORDER BY 1", arguments))
show("description", cursor.description)
show("escapes", cursor.execute("SELECT {fn ucase('a')}, {fn year(placed)}, {ts '2024-01-02 03:04:05'} FROM shop.orders WHERE id = 1"))

# The driver wraps each statement in a savepoint, so the transaction outlives an error.
with raises(pyodbc.DataError):
    cursor.execute(FAILING)
show("after the error", cursor.execute("SELECT count(*) FROM customers"))
db.commit()

db = pyodbc.connect(LOGIN + "UseDeclareFetch=1;Fetch=5")
orders = db.execute(JOIN + " ORDER BY 1")
show("first part", orders.fetchmany(7))
db.commit()
show("after the commit", orders)
