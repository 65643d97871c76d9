"""Sizes past which input is refused at once. Each is set well above real use."""

MAX_COLUMNS = 100_000
MAX_CLASSES = 1_000
# The engine packs a row's number into 31 bits; larger tables go through Dask in partitions.
MAX_ROWS_IN_MEMORY = 2**31 - 1
MAX_MODEL_BYTES = 512 * 2**20
MAX_WORKBOOK_BYTES = 2 * 2**30
# A sheet is loaded as one rectangle, its empty cells included.
MAX_SHEET_CELLS = 50_000_000
# Real tables pack some 3 to 50 times; a file built to fill the memory packs 1,000 times.
MAX_PACKING_RATIO = 200
UNPACKED_BYTES_ALWAYS_ALLOWED = 256 * 2**20
# Each test of a column gets one for every category that did not reach it.
MAX_EMPTY_BRANCHES = 100_000
MAX_PICTURE_NODES = 20_000
# For PNG and PDF, whose converter shapes every line of text.
MAX_IMAGE_NODES = 5_000
# TeX runs out of memory on pictures not much larger.
MAX_TIKZ_NODES = 3_000
# No database parses a larger statement in useful time.
MAX_SQL_CHARACTERS = 64 * 2**20
# Protocol Buffers hold 2 GiB, and the tables of nodes need room too.
MAX_ONNX_ANSWER_BYTES = 2**30
MAX_PICTURE_PIXELS = 100_000_000
# Every task of a partitioned table works with its whole list of categories.
MAX_PARTITIONED_CATEGORIES = 500_000
# Bands or periods that no row has are added to an order only while it stays this short.
MAX_FILLED_LEVELS = 2_000
# Pairs of leaves that a monotonic constraint compares, which grow faster than the leaves do.
MAX_COMPARED_LEAVES = 30_000_000
# The app holds what a browser sends in memory: a table, and the choices about all its columns.
MAX_UPLOAD_BYTES = 2**30
MAX_FORM_BYTES = 64 * 2**20


def unpacked_bytes(packed_bytes: int) -> int:
    """The most that a gzip file or a workbook of this size may unpack to."""
    return max(UNPACKED_BYTES_ALWAYS_ALLOWED, MAX_PACKING_RATIO * packed_bytes)
