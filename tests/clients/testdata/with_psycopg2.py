import datetime
import decimal
import sys
import uuid

import psycopg2.errors
import psycopg2.extras

from common import FAILING, JOIN, SAMPLES, raises, show

psycopg2.extras.register_uuid()
db = psycopg2.connect("")
db.set_session(isolation_level="REPEATABLE READ", readonly=True)
print(db.server_version // 10000, db.encoding, psycopg2.extras.HstoreAdapter.get_oids(db))
cursor = db.cursor()
cursor.execute("SET TIME ZONE 'America/New_York'")
cursor.execute(SAMPLES)
show("samples", cursor)
cursor.execute(JOIN + " WHERE o.id IN %s AND o.placed > %s AND c.name <> ALL (%s) ORDER BY 1", ((1, 2, 3), datetime.date(2024, 1, 1), ["Ann"]))
show("join", cursor)
show("description", cursor.description)
values = [
    None, True, -1, 1.5, float("inf"), decimal.Decimal("NaN"), "it's \\", b"\0\xff", [[1, 2], [3, None]], uuid.UUID(int=7),
    datetime.time(1, 2, 3), datetime.timedelta(days=-1, seconds=5), datetime.datetime(2024, 7, 1, tzinfo=datetime.timezone.utc),
]
cursor.execute("SELECT " + ", ".join(["%s"] * len(values)), values)
show("echo", cursor)

with db.cursor("orders", scrollable=True) as orders:
    orders.itersize = 4
    orders.execute(JOIN + " ORDER BY 1")
    show("first", orders.fetchmany(3))
    orders.scroll(-2)
    show("again", orders.fetchmany(2))
    orders.scroll(7, mode="absolute")
    show("rest", orders)
cursor.copy_expert(f"COPY ({JOIN} ORDER BY 1) TO STDOUT WITH CSV HEADER", sys.stdout)
cursor.copy_to(sys.stdout, "customers", sep="|", columns=["name", "balance"])

with raises(psycopg2.errors.DivisionByZero):
    cursor.execute(FAILING)
with raises(psycopg2.errors.InFailedSqlTransaction):
    cursor.execute("SELECT 1")
db.reset()
cursor.execute("SHOW transaction_isolation")
show("after the reset", cursor)
