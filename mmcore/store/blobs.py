"""Originals, kept byte for byte under their SHA-256."""

# Making Path objects takes longer than writing a small photo.
# ruff: noqa: PTH103, PTH105, PTH110, PTH120, PTH123

import os
import threading
from collections.abc import Callable
from pathlib import Path

from mmcore.errors import LeadlightError
from mmcore.store.case import Case

_HOW_TO_RESTORE = "Verifying the case names it, and importing its source again puts it back."


def path(case: Case, sha256: str) -> Path:
    return Path(_location(case, sha256))


def read(case: Case, sha256: str) -> bytes:
    try:
        return path(case, sha256).read_bytes()
    except FileNotFoundError as error:
        raise LeadlightError(f"An original is missing from the case. {_HOW_TO_RESTORE}") from error


def keep(case: Case, sha256: str, content: Callable[[], bytes]) -> None:
    """A blob appears whole or not at all. `content` is called only if the case lacks it."""
    target = _location(case, sha256)
    if not os.path.exists(target):
        if not os.path.exists(folder := os.path.dirname(target)):
            os.makedirs(folder, exist_ok=True)
        partial = f"{target}.{os.getpid()}-{threading.get_ident()}"
        try:
            with open(partial, "wb") as stream:
                stream.write(content())
        except OSError:
            Path(partial).unlink(missing_ok=True)
            raise
        os.replace(partial, target)


def _location(case: Case, sha256: str) -> str:
    return f"{case.folder}/blobs/{sha256[:2]}/{sha256}"
