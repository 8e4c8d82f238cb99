"""Records from a file, folder, ZIP, case or data frame, without importing them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from mmcore.errors import LeadlightError
from mmcore.progress import Progress, silent
from mmcore.readers.entries import DateOrder, Entry, Options, place
from mmcore.readers.files import File
from mmcore.readers.reading import Keeper
from mmcore.readers.source import read_path, read_rows
from mmcore.readers.spool import Spool
from mmcore.records import Kind, Record
from mmcore.store import records
from mmcore.store.case import Case, is_case
from mmcore.workbench.picture_text import read_pictures

if TYPE_CHECKING:
    import pandas

Source: TypeAlias = "str | Path | pandas.DataFrame"


@dataclass(frozen=True)
class Loaded:
    records: Sequence[Record]
    """Every row in input order, duplicates and rows without a slot included."""
    problems: list[str]
    """One sentence for each row that was rejected or not fully understood."""
    case: Case | None = None


def load(
    source: Source, kind: Kind | None = None, progress: Progress = silent, *, spooled: bool = False
) -> Loaded:
    """For a case, `kind` chooses among its records; elsewhere it says how to read the columns.

    `spooled` is for callers that only go through the records in order: memory then stays flat.
    """
    loaded: Spool[Record] | list[Record] = Spool(stays=_has_open_files) if spooled else []
    if isinstance(source, str | Path) and is_case(folder := Path(source).expanduser()):
        case = Case(folder)
        for record in records.of_kind(case, kind) if kind else records.select(case):
            loaded.append(record)
        return Loaded(loaded, [], case)
    remarked = []
    # No score depends on a date, so a doubtful one need not stop anybody here.
    for entry in entries(source, Options(kind, dates=DateOrder.AS_WRITTEN), Keeper(), progress):
        if entry.record:
            loaded.append(read_pictures(entry.record) if entry.is_screenshot else entry.record)
        if entry.remarks:
            remarked.append(replace(entry, record=None))
    problems = [
        f"{place(entry.file, entry.row)}: {remark}"
        + (" Rename the columns, or import the table with --map." if entry.question else "")
        for entry in remarked
        if not (entry.skipped and loaded)
        for remark in entry.remarks
    ]
    if not loaded:
        raise LeadlightError(problems[0] if problems else f"There are no records in {name_of(source)}.")
    return Loaded(loaded, problems)


def _has_open_files(record: Record) -> bool:
    return any(isinstance(photo.source, File) for photos in record.photos.values() for photo in photos)


def entries(source: Source, options: Options, keeper: Keeper, progress: Progress = silent) -> Iterator[Entry]:
    if not isinstance(source, str | Path):
        frame = source.reset_index() if any(source.index.names) else source
        rows = (
            frame.rename(columns=str).astype(object).where(frame.notna().to_numpy(), None).to_dict("records")
        )
        yield from read_rows(rows, options, keeper)
    elif is_case(path := Path(source).expanduser()):
        with Case(path) as case:
            for number, record in enumerate(records.select(case), 1):
                yield Entry(path.name, number, record)
    else:
        yield from read_path(path, options, keeper, progress)


def name_of(source: Source) -> str:
    return str(Path(source).expanduser().absolute()) if isinstance(source, str | Path) else "the table"
