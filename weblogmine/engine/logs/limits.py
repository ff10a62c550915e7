"""Limits on what one upload may hold. Each is far above real use; past one, the file is refused."""

MAX_FILE_BYTES = 20 * 2**30
MAX_UNPACKED_BYTES = 200 * 2**30
# Logs shrink 10 to 100 times. The ratio applies only once the allowance is used up.
MAX_UNPACK_RATIO = 1_000
UNPACK_ALLOWANCE_BYTES = 2**30
# Lines cost far more to read than padding does, so they are held to the packed bytes read so far.
MAX_LINES_PER_PACKED_BYTE = 20
LINE_ALLOWANCE = 2_000_000
MAX_ARCHIVE_MEMBERS = 20_000
MAX_NESTING = 5
# A longer line is skipped. Servers cap a request's line and headers far below this.
MAX_LINE_BYTES = 2**20
# A file is given up when this much of it has gone by without one readable request.
MAX_BYTES_BEFORE_FIRST_REQUEST = 256 * 2**20
MAX_LINES_BEFORE_FIRST_REQUEST = 2_000_000
# Different #Fields lines in one W3C log.
MAX_FIELD_LISTS = 100
# Baskets are held in memory, unlike logs.
MAX_BASKET_BYTES = 2**29
MAX_BASKET_CELLS = 50_000_000


def size_text(size: int) -> str:
    return f"{size / 2**30:g} GiB" if size >= 2**30 else f"{size / 2**20:g} MiB"
