"""A case as a native table with its labels and scores, and a receipt as CSV."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from mmcore.content import images
from mmcore.errors import LeadlightError
from mmcore.outputs import replacing
from mmcore.progress import Progress, silent
from mmcore.readers import columns, own_export
from mmcore.records import KINDS, Photo, Record
from mmcore.store import blobs, quarantine, receipts, records, scores
from mmcore.store.case import Case
from mmcore.workbench import checkpoints

Row = dict[str, Any]
_ROWS_A_REPORT = 1000
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CELL = 1_048_575, 16_384, 32_767


def check_target(out: Path) -> None:
    if out.suffix.lower() not in _WRITERS:
        raise LeadlightError(f"The name of an export must end in one of {', '.join(_WRITERS)}.")
    if not out.parent.is_dir():
        raise LeadlightError(f"There is no folder {out.parent}.")


def export_table(case: Case, out: Path, *, with_photos: bool = True, progress: Progress = silent) -> int:
    """Write the table, with its photos in a folder beside it, and say how many records it has."""
    check_target(out)
    counts = records.counts(case)
    slots = [slot.name for name, kind in KINDS.items() if name in counts for slot in kind.slots]
    extras: dict[str, None] = {}
    photos: dict[str, str] = {}
    for record in records.select(case):
        extras |= dict.fromkeys(map(own_export.column_for_extra, record.extra))
        photos |= {_photo_path(out.name, photo): photo.sha256 for photo in chain(*record.photos.values())}
    header = ["id", *slots, *columns.DETAILS[1:], *own_export.ADDED_COLUMNS, *extras]
    with replacing(out) as partial, partial.open("wb") as stream:
        _WRITERS[out.suffix.lower()](stream, header, _rows(case, out.name, progress))
    held = quarantine.quarantined(case)
    photos = {path: sha256 for path, sha256 in photos.items() if with_photos and sha256 not in held}
    for done, (path, sha256) in enumerate(photos.items()):
        progress("Copying photos", done / len(photos))
        (out.parent / path).parent.mkdir(exist_ok=True)
        (out.parent / path).write_bytes(blobs.read(case, sha256))
    case.log("export", file=out.name, with_photos=with_photos)
    return sum(counts.values())


def file_in_case(case: Case, ending: str) -> Path:
    """Where the app keeps its latest export, so that deleting the case deletes that too."""
    return case.folder / "exports" / f"records{ending}"


def export_task(case: Case, progress: Progress, ending: str, with_photos: bool) -> str:
    out = file_in_case(case, ending)
    out.parent.mkdir(exist_ok=True)
    count = export_table(case, out, with_photos=with_photos, progress=progress)
    return f"Records written: {count:,}. Download the table under Export."


def receipt_csv(case: Case, number: int) -> bytes:
    stream = io.BytesIO()
    _write_csv(stream, receipts.Line._fields, (line._asdict() for line in receipts.lines(case, number)))
    return stream.getvalue()


def _rows(case: Case, file_name: str, progress: Progress) -> Iterator[Row]:
    counts = records.counts(case)
    chosen = {name: checkpoints.active(case, KINDS[name]) for name in counts}
    scored = {stored.key: stored for choice in chosen.values() for stored in scores.ranked(case, choice.hash)}
    held = quarantine.quarantined(case)
    for done, record in enumerate(records.select(case)):
        if done % _ROWS_A_REPORT == 0:
            progress("Writing the table", done / sum(counts.values()))
        choice, stored = chosen[record.kind.name], scored.get(record.key)
        row = _native_row(record, file_name, held) | {"note": stored.note if stored else "Not scored yet."}
        if stored and stored.score is not None:
            row |= {"score": round(stored.score, 6), "flagged": int(stored.score >= choice.threshold)}
            row |= {"model": choice.name, "model_caveat": choice.caveat}
        yield row


def _native_row(record: Record, file_name: str, held: set[str]) -> Row:
    shown = (photo for photo in chain(*record.photos.values()) if photo.sha256 not in held)
    pictured = dict.fromkeys(photo.text for photo in shown if photo.text)
    return {
        **{field: getattr(record, field) or None for field in columns.DETAILS},
        **record.texts,
        **{
            slot: [_photo_path(file_name, photo) for photo in photos]
            for slot, photos in record.photos.items()
        },
        "kind": record.kind.name,
        "picture_text": "\n\n".join(pictured) or None,
        **{own_export.column_for_extra(name): text for name, text in record.extra.items()},
    }


def _photo_path(file_name: str, photo: Photo) -> str:
    suffix = PurePosixPath(photo.name).suffix.lower()
    folder = Path(file_name).stem.replace("|", "_")
    return f"{folder}_photos/{photo.sha256}{suffix if suffix in images.SUFFIXES else '.jpg'}"


def _cells(header: Sequence[str], rows: Iterable[Row]) -> Iterator[list[Any]]:
    yield list(header)
    for row in rows:
        yield ["|".join(cell) if isinstance(cell, list) else cell for cell in map(row.get, header)]


@contextmanager
def _as_text(stream: BinaryIO, encoding: str) -> Iterator[io.TextIOWrapper]:
    text = io.TextIOWrapper(stream, encoding, newline="")
    yield text
    text.detach()


def _write_csv(stream: BinaryIO, header: Sequence[str], rows: Iterable[Row]) -> None:
    # Excel needs the byte-order mark; quoting all cells keeps one whose separator is ";" from splitting them.
    with _as_text(stream, "utf-8-sig") as text:
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(
            [own_export.defuse(cell) if isinstance(cell, str) else cell for cell in cells]
            for cells in _cells(header, rows)
        )


def _write_json_lines(stream: BinaryIO, header: Sequence[str], rows: Iterable[Row]) -> None:
    for row in rows:
        shown = {name: row.get(name) for name in header if name in row or name in own_export.ADDED_COLUMNS}
        stream.write(json.dumps(shown, ensure_ascii=False).encode() + b"\n")


def _write_excel(stream: BinaryIO, header: Sequence[str], rows: Iterable[Row]) -> None:
    import xlsxwriter

    # In memory, because its temporary files would put case data outside the case.
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Records")
        sheet.freeze_panes(1, 1)
        for line, cells in enumerate(_cells(header, rows)):
            longest = max(len(cell) for cell in cells if isinstance(cell, str))
            if line > _EXCEL_ROWS or len(cells) > _EXCEL_COLUMNS or longest > _EXCEL_CELL:
                raise LeadlightError(
                    f"Record {cells[0][:60]} is more than Excel holds; export .csv or .jsonl."
                )
            for column, cell in enumerate(cells):
                if isinstance(cell, str) and cell.startswith("<r>") and cell.endswith("</r>"):
                    # XlsxWriter would take this for markup of its own and write it unescaped.
                    sheet.write_rich_string(line, column, cell[0], cell[1], cell[2:])
                elif cell is not None:
                    (sheet.write_string if isinstance(cell, str) else sheet.write_number)(line, column, cell)


_WRITERS: dict[str, Callable[[BinaryIO, Sequence[str], Iterable[Row]], None]] = {
    ".csv": _write_csv,
    ".xlsx": _write_excel,
    ".jsonl": _write_json_lines,
}
TABLE_ENDINGS = tuple(_WRITERS)
