"""Derived tables and arrays, one file for each result. Any of them may be deleted."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mmcore.outputs import replacing
from mmcore.store.case import Case
from mmcore.store.memory import remembered


def _file(case: Case, name: str) -> Path:
    return case.folder / "caches" / f"{name}.zip"


def save(case: Case, name: str, parts: Mapping[str, Any]) -> None:
    """A part is a frame, an array, or anything that JSON holds. The file appears whole or not at all."""
    file = _file(case, name)
    file.parent.mkdir(exist_ok=True)
    with replacing(file, shared=True) as partial, zipfile.ZipFile(partial, "w") as archive:
        for title, part in parts.items():
            _write(archive, title, part)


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
        stat = (file := _file(case, name)).stat()
        return remembered(case, file.name, (stat.st_ino, stat.st_mtime_ns, stat.st_size), lambda: _read(file))
    except (FileNotFoundError, zipfile.BadZipFile):
        return None


def _read(file: Path) -> dict[str, Any]:
    readers: dict[str, Any] = {".parquet": pd.read_parquet, ".npy": np.load, ".json": json.load}
    with zipfile.ZipFile(file) as archive:
        members = map(Path, archive.namelist())
        return {each.stem: readers[each.suffix](io.BytesIO(archive.read(each.name))) for each in members}
