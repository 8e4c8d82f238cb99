"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from mmcore.readers import columns
from mmcore.readers.cells import Text
from mmcore.readers.entries import rejected
from mmcore.readers.files import File, Unreadable
from mmcore.readers.spool import Spool
from mmcore.readers.table import Row, Table, from_objects
from mmcore.settings import MAX_JSON_DEPTH

_START = re.compile(r'\s*(\{\s*["}]|\[\s*[{\]])')
_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TOO_DEEP = f"is nested more than {MAX_JSON_DEPTH} levels deep"


def looks_like_json(file: File, text: str) -> bool:
    return file.suffix in _SUFFIXES or bool(_START.match(text))


def read(file: File, text: Text) -> Table:
    faults = []

    def objects() -> Iterator[tuple[int, Row]]:
        for number, item in _items(text):
            if isinstance(item, dict):
                yield number, item
            else:
                cause = item if isinstance(item, Unreadable) else "is not a JSON object"
                faults.append(rejected(file, number, f"It {cause}."))

    return from_objects(file, Spool(objects()), faults)


def _items(text: Text) -> Iterator[tuple[int, Any]]:
    def lines() -> Iterator[tuple[int, str]]:
        return ((number, line.rstrip("\r\n")) for number, line in enumerate(text(), 1) if line.strip())

    top = [line for _, line in islice(lines(), 2)]
    if len(top) < 2 or not isinstance(_parse_line(top[0]), dict):
        try:
            document = _parse(text().read())
            return enumerate(document if isinstance(document, list) else [document], 1)
        except Unreadable:
            # A damaged document laid out over many lines is not JSON Lines with a few bad ones.
            has_objects = any(isinstance(_parse_line(line), dict) for _, line in lines())
            if top and (top[0].strip() in "[{" or not has_objects):
                raise
    return ((number, _parse_line(line)) for number, line in lines())


def unwrapped(table: Table) -> Table:
    """The rows inside a document such as {"ads": [...]}, or inside what pandas writes by default."""
    if len(table.rows) != 1:
        return table
    document = table.rows[0][1]
    values = list(document.values())
    lists = [value for value in values if isinstance(value, list) and value]
    lists = [value for value in lists if all(isinstance(item, dict) for item in value)]
    if values and all(isinstance(value, dict) and "0" in value for value in values):
        rows = [{column: cells.get(index) for column, cells in document.items()} for index in values[0]]
    elif len(lists) == 1 and not set(columns.guess(table.columns)) & set(columns.SLOTS):
        rows = lists[0]
    else:
        return table
    return from_objects(table.file, list(enumerate(rows, 1)), table.others)


def _parse(text: str) -> Any:
    try:
        value = json.loads(text, strict=False)
    except RecursionError as error:
        raise Unreadable(_TOO_DEEP) from error
    except ValueError as error:
        raise Unreadable(f"is not valid JSON ({error})") from error
    level = [value]
    for _ in range(MAX_JSON_DEPTH):
        inner = (
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        )
        level = [child for children in inner for child in children if isinstance(child, dict | list)]
        if not level:
            return value
    raise Unreadable(_TOO_DEEP)


def _parse_line(line: str) -> Any:
    try:
        return _parse(line)
    except Unreadable as error:
        return error
