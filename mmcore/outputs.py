"""Files that appear whole or not at all."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mmcore.errors import LeadlightError


@contextmanager
def replacing(out: Path, *, shared: bool = False) -> Iterator[Path]:
    """A file to write to, which takes the place of `out` if all goes well.

    `shared` is for one that several writers may make at once. Else a new try reuses what a killed one left.
    """
    if not out.parent.is_dir():
        raise LeadlightError(f"There is no folder {out.parent}.")
    if out.is_dir():
        raise LeadlightError(f"{out} is a folder; name a file.")
    writer = f".{os.getpid()}-{threading.get_ident()}" * shared
    partial = out.with_name(f".{out.name}{writer}.partial")
    try:
        yield partial
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)
