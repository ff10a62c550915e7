from io import BytesIO

import polars as pl
from django.db import connection, models

ROWS_PER_WRITE = 50_000
# SQLite takes rows nearly twice as fast in bunches.
ROWS_PER_STATEMENT = 200


def insert_frame(model: type[models.Model], frame: pl.DataFrame) -> None:
    """Insert without making an object per row. The frame's columns are the table's, and no default applies."""
    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(map(quote, frame.columns))})"
    # PostgreSQL's text cannot hold NUL.
    frame = frame.with_columns(pl.col(pl.String).str.replace_all("\0", "%00", literal=True))
    with connection.cursor() as cursor, connection.wrap_database_errors:
        for rows in frame.iter_slices(ROWS_PER_WRITE):
            if connection.vendor == "postgresql":
                cursor.copy_expert(f"COPY {table} FROM STDIN (FORMAT csv)", _as_csv(rows))
            else:
                _insert_values(table, rows)


def _insert_values(table: str, rows: pl.DataFrame) -> None:
    values: list[object] = [None] * (rows.height * rows.width)
    for place, column in enumerate(rows):
        values[place :: rows.width] = column.to_list()
    marks, step = f"({', '.join('?' * rows.width)})", ROWS_PER_STATEMENT * rows.width
    for start in range(0, len(values), step):
        some = values[start : start + step]
        connection.connection.execute(
            f"INSERT INTO {table} VALUES {', '.join([marks] * (len(some) // rows.width))}", some
        )


def _as_csv(rows: pl.DataFrame) -> BytesIO:
    buffer = BytesIO()
    hexadecimal = (pl.lit("\\x") + pl.col(pl.Binary).bin.encode("hex")).name.keep()
    rows.with_columns(hexadecimal).write_csv(buffer, include_header=False)
    buffer.seek(0)
    return buffer
