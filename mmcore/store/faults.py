"""What the disk or a database refused, as a sentence that says what to do."""

import errno
import sqlite3
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from mmcore.errors import LeadlightError

_SAFE = "Nothing that was saved is lost."
_FULL = f"The disk is full. {_SAFE} Free some space, and try again."
_READ_ONLY = f"The case is read-only, so this cannot be done. {_SAFE} Work on a copy that you may write to."
_DAMAGED = (
    "A database of the case is damaged. If `leadlight verify` finds the case intact, delete vectors.sqlite "
    "and links.sqlite from its folder; else go back to a backup."
)
_OF_DATABASES = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: f"The disk refused a read or a write; it may be full or unplugged. {_SAFE}",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: f"The case is read-only, has been moved, or is on a full disk. {_SAFE}",
    sqlite3.SQLITE_BUSY: f"Another program has locked the case. {_SAFE} Close it, and try again.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


def sentence_for(error: BaseException) -> str | None:
    """None for a fault of Leadlight's own."""
    if isinstance(error, LeadlightError):
        return str(error)
    if isinstance(error, sqlite3.Error):
        return _OF_DATABASES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    if not isinstance(error, OSError):
        return None
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return _FULL
    if error.filename and error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return f"{error.filename} is read-only, or not yours to open. {_SAFE}"
    return f"{error.filename}: {error.strerror}." if error.filename else str(error)


@contextmanager
def in_plain_words() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        if sentence := sentence_for(error):
            raise LeadlightError(sentence) from error
        raise


def report(error: BaseException) -> str:
    """For the user. A fault of our own is also logged, but not its message, which can quote a record."""
    if sentence := sentence_for(error):
        return sentence
    print(*traceback.format_tb(error.__traceback__), type(error).__name__, sep="", file=sys.stderr)
    return f"Leadlight met a fault of its own ({type(error).__name__}). {_SAFE}"
