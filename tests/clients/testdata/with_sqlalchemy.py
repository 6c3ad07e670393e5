import pandas
import sqlalchemy as sa

from common import JOIN, show

engine = sa.create_engine("postgresql+psycopg2://")
inspector = sa.inspect(engine)
print(inspector.default_schema_name, inspector.get_schema_names(), inspector.get_enums("*"))
print(inspector.get_view_definition("solvent"), inspector.has_table("customers"), inspector.has_table("nothing"))
for schema in "crm", "shop":
    tables, views = sorted(inspector.get_table_names(schema)), sorted(inspector.get_view_names(schema))
    print(schema, tables, views, inspector.get_foreign_table_names(schema))
    for table in tables + views:
        for column in inspector.get_columns(table, schema):
            # fedproxy shows no sequences, and SQLAlchemy knows an identity column by its sequence.
            if (table, column["name"]) == ("customers", "id"):
                column.pop("identity", None)
                del column["autoincrement"]
            print(table, column)
        for part in "pk_constraint", "foreign_keys", "indexes", "unique_constraints", "check_constraints", "table_comment":
            print(table, part, getattr(inspector, "get_" + part)(table, schema))

metadata = sa.MetaData()
customers = sa.Table("customers", metadata, autoload_with=engine)
orders = sa.Table("orders", metadata, schema="shop", autoload_with=engine)
spending = (
    sa.select(customers.c.name, sa.func.sum(orders.c.total), sa.func.avg(orders.c.total))
    .join(orders, orders.c.customer == customers.c.id)
    .where(customers.c.feeling.in_(["sad", "happy"]))
    .group_by(customers.c.name)
    .order_by(customers.c.name)
)
with engine.connect() as db:
    show("streamed", db.execution_options(stream_results=True).execute(spending))

for frame in pandas.read_sql_table("orders", engine, schema="shop"), *pandas.read_sql(JOIN + " ORDER BY 1", engine, chunksize=8):
    print(frame.dtypes, frame.sort_values("id").to_csv(index=False))
