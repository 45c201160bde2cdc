"""The largest input that is taken."""

from linkreview.core.errors import InputError

ROWS = 100_000_000
COLUMNS = 2_000
CELL_LENGTH = 1_000_000
ROW_BYTES = 2**28
TEXT_BYTES = 16 * 2**30
UNPACKING_RATIO = 500
SPARSE_CELLS = 4_000_000
# Up to this size, unpacking costs so little that nothing need be checked beforehand.
SMALL_BYTES = 2**28


def check_size(name: str, rows: int = 0, columns: int = 0) -> None:
    if rows > ROWS:
        raise InputError(f"{name} has more rows than the limit of {ROWS:,}. Split it, by region for example.")
    if columns > COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns, and the limit is {COLUMNS:,}. Save it again with the columns you need."
        )


def check_extent(name: str, rows: int, columns: int, cells: int) -> None:
    """For a sheet that reaches this far, and holds no more than `cells`."""
    if rows * columns > max(SPARSE_CELLS, 20 * cells):
        raise InputError(
            f"{name} has a sheet that reaches row {rows:,} and column {columns:,}, but is nearly empty. Delete the "
            "stray cells far from its table (Ctrl+End goes to the last), and save it again."
        )


def long_cell(name: str, place: str) -> InputError:
    return InputError(
        f"{name}, {place}: a cell is longer than the limit of {CELL_LENGTH:,} characters. "
        "Look for a quotation mark that is never closed, or shorten the cell."
    )


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    """Tables compress about tenfold. Far more than that is no table, and would fill the memory."""
    limit = min(TEXT_BYTES, max(SMALL_BYTES, packed * UNPACKING_RATIO))
    if unpacked > limit:
        raise InputError(
            f"{name} holds more than {limit / 2**20:,.0f} MB, the limit for a file of its size. "
            "Unpack it, or save it again with the rows and columns you need."
        )
