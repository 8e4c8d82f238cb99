"""The tables in a file of any native format, told apart by content."""

import io
import lzma
import re

from mmcore.readers import delimited, json_rows
from mmcore.readers.cells import opened_as_text
from mmcore.readers.files import ZIP_FAULTS, File, Unreadable, check_size, open_zip, unpacked_limit
from mmcore.readers.spool import Spool
from mmcore.readers.table import Table, from_grid, from_objects
from mmcore.settings import MAX_FILE_BYTES, MAX_SHEET_CELLS

SUFFIXES = frozenset(
    {
        ".csv",
        ".tsv",
        ".tab",
        ".xlsx",
        ".xlsm",
        ".xls",
        ".ods",
        ".json",
        ".jsonl",
        ".ndjson",
        ".parquet",
        ".xz",
    }
)
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_CHARACTERS_LOOKED_AT = 65_536
_LAST_CELL = re.compile(rb'dimension ref="\w+:([A-Z]{1,3}\d+)"')
_OLD_EXCEL, _PARQUET, _XZ = b"\xd0\xcf\x11\xe0", b"PAR1", b"\xfd7zXZ\0"


def read_tables(file: File, data: bytes) -> list[Table]:
    if data.startswith((*ZIP_SIGNATURES, _OLD_EXCEL)):
        return _sheets(file, data)
    if data.startswith(_PARQUET):
        return [_parquet(file, data)]
    with opened_as_text(_unpacked(data) if data.startswith(_XZ) else data) as text:
        is_json = json_rows.looks_like_json(file, text().read(_CHARACTERS_LOOKED_AT))
        return [(json_rows if is_json else delimited).read(file, text)]


def _sheets(file: File, data: bytes) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(ZIP_SIGNATURES):
            _check_sheet_sizes(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except (CalamineError, *ZIP_FAULTS) as error:
        raise Unreadable("is a damaged or password-protected workbook") from error
    tables = [from_grid(file, f"{file} [{name}]", enumerate(grid, 1)) for name, grid in grids.items() if grid]
    return tables or [from_objects(file, [])]


def _check_sheet_sizes(data: bytes) -> None:
    """One stray cell in a far corner would have the reader ask for more memory than there is."""
    from xlsxwriter.utility import xl_cell_to_rowcol

    with open_zip(io.BytesIO(data), MAX_FILE_BYTES) as book:
        for name in book.namelist():
            if name.startswith("xl/worksheets/") and (
                corner := _LAST_CELL.search(book.open(name).read(4096))
            ):
                row, column = xl_cell_to_rowcol(corner[1].decode())
                if (row + 1) * (column + 1) > MAX_SHEET_CELLS:
                    raise Unreadable(
                        f"has a sheet that reaches {corner[1].decode()}, past {MAX_SHEET_CELLS:,} cells"
                    )


def _parquet(file: File, data: bytes) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
        parquet = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups), MAX_FILE_BYTES)
        rows = (row for batch in parquet.iter_batches(4096) for row in batch.to_pylist())
        return from_objects(file, Spool(enumerate(rows, 1)))
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise Unreadable("is a damaged Parquet file") from error


def _unpacked(data: bytes) -> bytes:
    limit = min(MAX_FILE_BYTES, unpacked_limit(len(data)))
    try:
        with lzma.open(io.BytesIO(data)) as stream:
            unpacked = stream.read(limit + 1)
    except (lzma.LZMAError, EOFError) as error:
        raise Unreadable("is a damaged .xz file") from error
    check_size(len(unpacked), limit)
    return unpacked
