"""Values of any type and nesting, as text."""

import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, time
from typing import Any, TextIO
from unicodedata import normalize

import chardet

from mmcore.readers.files import Unreadable
from mmcore.records import Label

# What Windows, macOS and Linux programs save; rarer encodings would only attract wrong guesses.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "cp949", "gb18030", "big5"),
)
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
_LABELS = {label.value: label for label in Label} | {
    **dict.fromkeys(("yes", "y", "true", "1.0", "1,0", "positive"), Label.YES),
    **dict.fromkeys(("no", "n", "false", "0.0", "0,0", "negative"), Label.NO),
}


Text = Callable[[], TextIO]
"""Opens a file's text from its start, so that a large one is never held whole."""


@contextmanager
def opened_as_text(data: bytes) -> Iterator[Text]:
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, prefer_superset=True)
    try:
        yield lambda: io.TextIOWrapper(io.BytesIO(data), found["encoding"] or "utf-8", newline="")
    except UnicodeError as error:
        raise Unreadable("is not text in a known encoding; save it as UTF-8") from error


def decode(data: bytes) -> str:
    with opened_as_text(data) as text:
        return text().read()


def as_text(value: Any) -> str:
    if isinstance(value, str):
        # Scrapers that cut a text in the middle of an emoji leave a half that UTF-8 cannot hold.
        return value if value.isascii() else _HALF_A_CHARACTER.sub("\ufffd", value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | dict):
        return as_text(json.dumps(value, ensure_ascii=False, default=str)) if value else ""
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value.isoformat() if isinstance(value, date | time) else str(value)


def as_label(text: str) -> Label | None:
    return _LABELS.get(" ".join(re.split(r"[\s_]+|(?<=\w)-", normalize("NFKC", text).strip().lower())))


def at(value: Any, *path: str) -> Any:
    """The value at a path of keys, or None: exports leave out, or set to null, any part of their shape."""
    for key in path:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def text_at(value: Any, *path: str) -> str:
    return as_text(at(value, *path))


def list_at(value: Any, *path: str) -> list[Any]:
    found = at(value, *path)
    return found if isinstance(found, list) else []
