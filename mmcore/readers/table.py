"""Rows with named values, whatever file they came from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from mmcore.readers import columns
from mmcore.readers.cells import as_text
from mmcore.readers.entries import Entry, skipped
from mmcore.readers.files import File
from mmcore.readers.spool import Spool

HEADER_WITHIN = 40
Row = dict[str, Any]


@dataclass
class Table:
    file: File
    name: str
    columns: list[str]
    rows: Sequence[tuple[int, Row]]
    """Each with the number under which a user finds it: a spreadsheet's row, a line, or a list's item."""
    others: list[Entry] = field(default_factory=list)
    """Lines that are no rows."""
    remarks: dict[int, str] = field(default_factory=dict)

    def has(self, *names: str) -> bool:
        return set(names) <= set(self.columns)

    def resembles(self, *names: str) -> bool:
        """Has these columns, in whatever case and spacing."""
        return all(columns.named(self.columns, name) for name in names)

    def respell(self, *names: str) -> None:
        """Give these columns back the spelling that their tool writes."""
        changes = {
            found: name for name in names if (found := columns.named(self.columns, name)) not in (None, name)
        }
        if changes:
            self.columns = [changes.get(column, column) for column in self.columns]
            self.rows = Spool(
                (n, {changes.get(key, key): cell for key, cell in row.items()}) for n, row in self.rows
            )


def from_objects(file: File, rows: Sequence[tuple[int, Row]], others: Iterable[Entry] = ()) -> Table:
    return Table(file, str(file), list(dict.fromkeys(key for _, row in rows for key in row)), rows, [*others])


def find_header(lines: Sequence[Sequence[str]]) -> tuple[int, tuple[int, int]]:
    """Which of a grid's first lines is its header, and how convincing it is."""
    best, widest = (0, (0, 0)), 0
    for index, cells in enumerate(lines):
        filled = [cell for cell in cells if cell.strip()]
        known = sum(len(cell) < 50 and columns.field_of(cell) is not None for cell in filled)
        # One familiar word below an equally wide line is more likely a value than a header.
        if known == 1 and len(filled) <= widest > 1:
            known = 0
        widest = max(widest, len(filled))
        if (known, len(filled)) > best[1]:
            best = index, (known, len(filled))
    return best


def from_grid(file: File, name: str, grid: Iterable[tuple[int, Sequence[Any]]]) -> Table:
    """A table from numbered lines of cells, which may have titles above the header and gaps below."""
    texts = ((number, [as_text(cell) for cell in cells]) for number, cells in grid)
    lines = ((number, cells) for number, cells in texts if any(map(str.strip, cells)))
    rows: Spool[tuple[int, Row]] = Spool()
    table = Table(file, name, [], rows)
    if not (top := list(islice(lines, HEADER_WITHIN))):
        return table
    start, _ = find_header([cells for _, cells in top])
    header = top[start][1]
    table.others = [skipped(name, number, "It is a title above the header.") for number, _ in top[:start]]
    table.columns = _distinct(header, max(len(cells) for _, cells in top))
    for number, cells in chain(top[start + 1 :], lines):
        if cells == header and len(header) > 1:
            table.others.append(skipped(name, number, "It repeats the header."))
            continue
        if len(cells) > len(table.columns):
            table.columns = _distinct(header, len(cells))
        if any(map(str.strip, cells[len(header) :])):
            table.remarks[number] = "The row has more cells than the header, so its columns may be shifted."
        rows.append((number, dict(zip(table.columns, cells, strict=False))))
    return table


def _distinct(header: Sequence[str], width: int) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate([*header, *[""] * (width - len(header))], 1):
        name = cell.strip().lstrip("\ufeff") or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
