"""The native table: one row, one record."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from mmcore.readers import columns, dates
from mmcore.readers.cells import as_label, as_text
from mmcore.readers.entries import EVERY_TABLE, DateOrder, Entry, Question, Unclear
from mmcore.readers.files import File, Unreadable
from mmcore.readers.layout import Layout, layouts_of_rows
from mmcore.readers.reading import WEB_ADDRESS, Reading, photos_and_notes
from mmcore.readers.table import Row, Table
from mmcore.records import Record

_PREVIEW_ROWS, _PREVIEW_CHARACTERS = 5, 200
_NOTHING = {"n/a", "na", "nan", "null", "none", "-", "#n/a"}
_LIST_ITEM = re.compile(r"""\s*(?:"([^"]+)"|'([^']+)')\s*[,\]]""")


def read(table: Table, reading: Reading) -> Iterator[Entry]:
    """Raises Unclear at once, before any row is handed on."""
    options = reading.options
    layouts = layouts_of_rows(
        table, options.kind, options.columns.get(table.name, options.columns.get(EVERY_TABLE))
    )
    dated = (
        zip(table.rows, layouts, strict=True) if any("posted_at" in each.fields for each in layouts) else ()
    )
    written_dates = ((number, _text(row, layout, "posted_at")) for (number, row), layout in dated)
    order = dates.settle_order(written_dates, options.dates)
    if any(slot in layout.fields for layout in layouts[:1] for slot in columns.PHOTO_SLOTS):
        reading.owners.setdefault(table.file.folder, table.name)
    rows = zip(table.rows, layouts, strict=True)
    return (_entry(table, number, row, layout, order, reading) for (number, row), layout in rows)


def question(table: Table, doubt: Unclear) -> Question:
    rows = (row for _, row in table.rows[:_PREVIEW_ROWS])
    preview = [[as_text(row.get(column))[:_PREVIEW_CHARACTERS] for column in table.columns] for row in rows]
    names = [as_text(column) for column in table.columns]
    guess = columns.guess(names)
    words = {name: sum(len(row[at].split()) for row in preview) for at, name in enumerate(names)}
    free = [name for name in names if not columns.field_of(name)]
    if free and not {"text", "comment"} & set(guess):
        guess["text"] = [max(free, key=words.__getitem__)]
    return Question(table.name, doubt.about, as_text(str(doubt)), names, preview, guess)


def _entry(table: Table, number: int, row: Row, layout: Layout, order: DateOrder, reading: Reading) -> Entry:
    texts = {slot.name: text for slot in layout.kind.text_slots if (text := _text(row, layout, slot.name))}
    photos, notes = {}, [table.remarks[number]] if number in table.remarks else []
    extra = {
        name: text for column, name in layout.extras.items() if (text := as_text(row.get(column))).strip()
    }
    for slot in layout.kind.photo_slots:
        paths = [
            p for column in layout.fields.get(slot.name, ()) for p in _paths(row.get(column), table.file)
        ]
        if paths:
            found, lost = photos_and_notes(reading.photo_named(table.file, path) for path in paths)
            notes += lost
            if found:
                photos[slot.name] = found
            if addresses := [path for path in paths if WEB_ADDRESS.match(path)]:
                extra[f"{slot.name}_addresses"] = "|".join(addresses)

    details = {field: _text(row, layout, field).strip() for field in columns.DETAILS}
    written_date, written_label = details.pop("posted_at"), details.pop("label")
    posted_at, label = (
        written_date and dates.as_iso(written_date, order),
        written_label and as_label(written_label),
    )
    remarks = []
    if written_date and not posted_at:
        extra["posted_at_as_written"] = written_date
        if order is not DateOrder.AS_WRITTEN and written_date.lower() not in _NOTHING:
            remarks.append(f'"{written_date[:60]}" was not understood as a date, so it is kept as written.')
    if written_label and not label:
        extra["label_as_written"] = written_label
        if written_label.lower() not in _NOTHING:
            remarks.append(f'The label "{written_label[:60]}" is not 0/1, yes/no or one of the seven levels.')
    record = Record(
        kind=layout.kind,
        texts=texts,
        photos=photos,
        posted_at=posted_at,
        label=label or None,
        extra=extra,
        notes=tuple(notes),
        **details,
    )
    return Entry(table.name, number, record, tuple(remarks))


def _text(row: Row, layout: Layout, field: str) -> str:
    texts = [text for column in layout.fields.get(field, ()) if (text := as_text(row.get(column))).strip()]
    return (", " if field == "location" else "\n").join(texts)


def _paths(cell: Any, table: File) -> list[str]:
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    if isinstance(cell, list | tuple):
        paths = [as_text(item) for item in cell]
    else:
        paths = [path for part in re.split(r"[|\r\n]", as_text(cell)) for path in _split(part.strip(), table)]
    return [path.strip() for path in paths if path.strip() and path.strip().lower() not in _NOTHING]


def _split(text: str, table: File) -> list[str]:
    """People also list photos with commas or brackets, which a file's own name may hold too."""
    if not re.search(r"[,;\[]", text) or WEB_ADDRESS.match(text):
        return [text]
    with suppress(Unreadable):
        if table.tree.find(table.folder, text):
            return [text]
    if text.startswith("[") and text.endswith("]"):
        return [double or single for double, single in _LIST_ITEM.findall(text)] or text[1:-1].split(",")
    return re.split("[,;]", text)
