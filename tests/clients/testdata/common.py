"""What the Python clients share."""
import contextlib

SAMPLES = "SELECT * FROM samples ORDER BY id"
JOIN = "SELECT o.id, c.name, o.total, o.placed FROM customers c JOIN shop.orders o ON o.customer = c.id"
FAILING = "SELECT 1 / (id - 1) FROM shop.orders"


def show(title, rows):
    print(title)
    for row in rows:
        print(" ", [bytes(value) if isinstance(value, memoryview) else value for value in row])


@contextlib.contextmanager
def raises(error):
    try:
        yield
    except error:
        print(error.__name__)
    else:
        raise AssertionError(f"no {error.__name__}")
