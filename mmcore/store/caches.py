"""Derived tables and arrays, one file for each result. Any of them may be deleted."""

import io
import json
import os
import threading
import zipfile
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mmcore.store.case import Case


def _file(case: Case, name: str) -> Path:
    return case.folder / "caches" / f"{name}.zip"


def save(case: Case, name: str, parts: Mapping[str, Any]) -> None:
    """A part is a frame, an array, or anything that JSON holds. The file appears whole or not at all."""
    file = _file(case, name)
    file.parent.mkdir(exist_ok=True)
    partial = file.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
    try:
        with zipfile.ZipFile(partial, "w") as archive:
            for title, part in parts.items():
                _write(archive, title, part)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def _write(archive: zipfile.ZipFile, title: str, part: Any) -> None:
    if isinstance(part, pd.DataFrame):
        archive.writestr(f"{title}.parquet", part.to_parquet())
    elif isinstance(part, np.ndarray):
        with archive.open(f"{title}.npy", "w", force_zip64=True) as stream:
            np.save(stream, part)
    else:
        archive.writestr(f"{title}.json", json.dumps(part))


def load(case: Case, name: str) -> Mapping[str, Any] | None:
    """None if it is missing or damaged. Callers share the parts, and so must not change them."""
    try:
        stat = _file(case, name).stat()
        return _read(_file(case, name), (stat.st_ino, stat.st_mtime_ns, stat.st_size))
    except (FileNotFoundError, zipfile.BadZipFile):
        return None


def forget() -> None:
    _read.cache_clear()


@lru_cache(maxsize=8)
def _read(file: Path, written: tuple[int, ...]) -> dict[str, Any]:
    """`written` is there for the cache alone."""
    readers: dict[str, Any] = {".parquet": pd.read_parquet, ".npy": np.load, ".json": json.load}
    with zipfile.ZipFile(file) as archive:
        members = map(Path, archive.namelist())
        return {each.stem: readers[each.suffix](io.BytesIO(archive.read(each.name))) for each in members}
