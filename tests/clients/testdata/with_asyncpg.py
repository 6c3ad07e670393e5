import asyncio
import datetime
import decimal
import io

import asyncpg

from common import FAILING, JOIN, SAMPLES, raises, show


async def work(db):
    show("samples", await db.fetch(SAMPLES))
    join = await db.prepare(JOIN + " WHERE o.total > $1 AND o.placed < $2 AND c.name = ANY ($3) AND c.feeling = $4 ORDER BY 1 LIMIT $5")
    print([parameter.name for parameter in join.get_parameters()], join.get_attributes())
    show("join", await join.fetch(decimal.Decimal("9.5"), datetime.datetime(2024, 11, 1), ["Ann", "Bo"], "happy", 2))
    show("record", await db.fetch("SELECT (id, name), $1::date[] FROM customers ORDER BY id", [datetime.date(2024, 2, 29), None]))

    async with db.transaction(isolation="repeatable_read", readonly=True):
        show("cursor", [row async for row in db.cursor(JOIN + " ORDER BY 1", prefetch=5)])
        orders = await db.cursor("SELECT id FROM shop.orders ORDER BY id")
        print(await orders.forward(4), await orders.fetch(2))
        with raises(asyncpg.DivisionByZeroError):
            async with db.transaction():
                await db.fetch(FAILING)

    csv = io.BytesIO()
    print(await db.copy_from_query(JOIN + " WHERE c.id = $1 ORDER BY 1", 2, output=csv, format="csv"), csv.getvalue())
    with raises(asyncio.TimeoutError):
        await db.execute("SELECT pg_sleep(60)", timeout=0.3)
    await db.execute("SET application_name = 'borrowed'")


async def main():
    async with asyncpg.create_pool(min_size=1, max_size=1) as pool:
        async with pool.acquire() as db:
            await work(db)
        show("after the pool's reset", await pool.fetch("SHOW application_name"))


asyncio.run(main())
