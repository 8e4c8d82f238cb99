"""CSV and TSV, with whichever separator gives the most convincing header."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice

from mmcore.readers import own_export
from mmcore.readers.cells import Text
from mmcore.readers.entries import Entry, rejected
from mmcore.readers.files import File
from mmcore.readers.spool import Spool
from mmcore.readers.table import HEADER_WITHIN, Table, find_header, from_grid
from mmcore.settings import MAX_FILE_BYTES

# A tab comes first so that, in a table of one column, commas stay in the text.
_SEPARATORS = "\t,;|"

csv.field_size_limit(MAX_FILE_BYTES)


def read(file: File, text: Text) -> Table:
    separator = max(_SEPARATORS, key=lambda candidate: _header_of(text(), candidate)[1])
    header, _ = _header_of(text(), separator)
    padded = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:] if cell)
    unclosed: list[Entry] = []

    def grid() -> Iterator[tuple[int, list[str]]]:
        for number, cells in enumerate(_rows(text(), separator, padded=padded), 1):
            if cells is None:
                unclosed.append(rejected(file, number, "A quotation mark in this row is never closed."))
            else:
                yield number, cells

    table = from_grid(file, str(file), grid())
    table.others += unclosed
    if table.has(*own_export.SIGNATURE):
        table.rows = Spool(
            (number, {column: own_export.restore(cell) for column, cell in row.items()})
            for number, row in table.rows
        )
    return table


def starts_with_header(text: str) -> bool:
    """Tells a table saved as .txt from the text of an ad."""
    first = text[:1000].splitlines()[:1]
    strengths = (_header_of(first, separator)[1] for separator in _SEPARATORS)
    return any(known >= 2 and 2 * known >= width for known, width in strengths)


def _header_of(lines: Iterable[str], separator: str) -> tuple[list[str], tuple[int, int]]:
    top = [cells for cells in islice(_rows(lines, separator), HEADER_WITHIN) if cells] or [[]]
    index, (known, width) = find_header(top)
    # Without a familiar name, a separator counts only if it also divides the other rows alike.
    alike = sum(len(cells) == len(top[index]) for cells in top)
    return top[index], (known, width if known or 2 * alike > len(top) else 0)


def _rows(lines: Iterable[str], separator: str, *, padded: bool = False) -> Iterator[list[str] | None]:
    """None stands for a line with an open quote, which must not swallow the rows below it."""
    unread = iter(lines)
    of_this_row: list[str] = []
    put_back: list[str] = []

    def feed() -> Iterator[str]:
        while (line := put_back.pop() if put_back else next(unread, None)) is not None:
            of_this_row.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=padded, strict=True):
                of_this_row.clear()
                yield cells
            return
        except csv.Error:
            line, *swallowed = of_this_row
            put_back += reversed(swallowed)
            of_this_row.clear()
            if separator == "\t":
                yield line.rstrip("\r\n").split("\t")
            elif line.count('"') % 2:
                yield None
            else:
                yield next(csv.reader([line], delimiter=separator, skipinitialspace=padded))
