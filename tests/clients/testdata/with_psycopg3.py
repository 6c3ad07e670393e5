import datetime
import decimal
import enum
import uuid

import psycopg
from psycopg.types import TypeInfo
from psycopg.types.enum import EnumInfo, register_enum
from psycopg.types.json import Jsonb

from common import FAILING, JOIN, SAMPLES, raises, show

Mood = enum.Enum("Mood", "sad ok happy")
VALUES = [
    True, 1, 2**40, 10**30, 1.5, decimal.Decimal("-0.00100"), "é", b"\0\xff", [1, None], ["a"], uuid.UUID(int=7), Jsonb({"a": [1]}),
    datetime.date(2024, 2, 29), datetime.time(1, 2, 3), datetime.timedelta(days=-1, seconds=5), datetime.datetime(2024, 7, 1, 12),
]

with psycopg.connect(autocommit=True) as db:
    print(TypeInfo.fetch(db, "int4"), TypeInfo.fetch(db, "nothing"))
    register_enum(EnumInfo.fetch(db, "mood"), db, Mood)
    for binary, mark in (False, "%t"), (True, "%b"):
        show("samples", db.execute(SAMPLES, binary=binary))
        show("echo", db.execute("SELECT " + ", ".join([mark] * len(VALUES)), VALUES, binary=binary))
        show("enum", db.execute(f"SELECT name FROM customers WHERE feeling > {mark} ORDER BY 1", [Mood.sad]))
        for customer in 1, 2:
            show("prepared", db.execute(JOIN + f" WHERE c.id = {mark} ORDER BY 1", [customer], prepare=True, binary=binary))

    with db.transaction(), db.cursor("orders") as orders:
        orders.execute(JOIN + " WHERE o.id > %s ORDER BY 1", [2])
        show("description", orders.description)
        show("first", orders.fetchmany(3))
        with raises(psycopg.errors.DivisionByZero), db.transaction():
            db.execute(FAILING)
        orders.scroll(4)
        show("rest", orders)

    with db.cursor().copy(f"COPY ({JOIN} ORDER BY 1) TO STDOUT (FORMAT binary)") as copy:
        copy.set_types(["int4", "varchar", "numeric", "timestamp"])
        show("copy", copy.rows())

    with db.pipeline():
        results = [db.execute("SELECT total FROM shop.orders WHERE id = %s", [i]) for i in range(1, 9)]
    show("pipeline", (result.fetchone() for result in results))
    with raises(psycopg.errors.DivisionByZero), db.pipeline():
        db.execute(FAILING)
        db.execute("SET application_name = 'skipped'")
    show("after the pipeline", db.execute("SHOW application_name"))
