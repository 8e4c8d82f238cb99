"""A case folder: its database, format version, settings and event log."""

import getpass
import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from mmcore.errors import LeadlightError
from mmcore.store import faults

DATABASE = "case.sqlite"
MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
"""A case's format version is the number of these that it has had."""
SECONDS_FOR_A_LOCK = 20.0


def is_case(folder: Path) -> bool:
    return (folder / DATABASE).is_file()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def connect(file: Path) -> sqlite3.Connection:
    # SQLite reads a database in a read-only folder only if it is told that nobody will change it.
    frozen = file.is_file() and not os.access(file.parent, os.W_OK) and not Path(f"{file}-wal").exists()
    address = f"{file.as_uri()}?immutable=1" if frozen else file
    # Streamlit may run a fragment on another thread than the script that opened the case.
    db = sqlite3.connect(
        address, timeout=SECONDS_FOR_A_LOCK, isolation_level=None, check_same_thread=False, uri=frozen
    )
    db.execute("PRAGMA journal_mode = WAL")
    return db


class Case:
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder.expanduser().resolve()
        self._counted: dict[object, tuple[object, list[Any]]] = {}
        if not is_case(self.folder):
            if not create:
                raise LeadlightError(f"{folder} is not a Leadlight case.")
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(OSError):  # some drives have no permissions
                self.folder.chmod(0o700)
        try:
            self.db = connect(self.folder / DATABASE)
            self._migrate()
        except sqlite3.DatabaseError as error:
            cause = faults.sentence_for(error) or f"It says: {error}."
            raise LeadlightError(f"The case {folder} cannot be opened. {cause}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    @property
    def format_version(self) -> int:
        return self.db.execute("PRAGMA user_version").fetchone()[0]

    def _migrate(self) -> None:
        if self.format_version > len(MIGRATIONS):
            raise LeadlightError(f"The case {self.folder} was made by a newer Leadlight; update to open it.")
        if self.format_version == len(MIGRATIONS):
            return
        with self.transaction():
            for migration in MIGRATIONS[self.format_version :]:
                # executescript would commit, and so let a second process migrate at the same time.
                statement = ""
                for line in migration.read_text(encoding="utf-8").splitlines(keepends=True):
                    statement += line
                    if sqlite3.complete_statement(statement):
                        self.db.execute(statement)
                        statement = ""
            self.db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside another transaction it joins that one."""
        if self.db.in_transaction:
            yield
            return
        with faults.in_plain_words():
            self.db.execute("BEGIN IMMEDIATE")
            with self.db:
                yield

    def counted(self, query: str, *parameters: object) -> list[Any]:
        """The rows of a slow query, which is not run again until somebody writes to the case."""
        if self.db.in_transaction:  # it may yet be rolled back
            return self.db.execute(query, parameters).fetchall()
        state = self.db.execute("PRAGMA data_version").fetchone(), self.db.total_changes
        if (found := self._counted.get((query, parameters))) is None or found[0] != state:
            self._counted[query, parameters] = found = state, self.db.execute(query, parameters).fetchall()
        return found[1]

    def setting(self, name: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def change_setting(self, name: str, value: Any) -> None:
        with self.transaction():
            self.db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))
            self.log("setting", name=name, value=value)

    def log(self, action: str, **detail: Any) -> None:
        with self.transaction():
            previous = self.db.execute("SELECT hash FROM events ORDER BY seq DESC LIMIT 1").fetchone()
            event = (now(), getpass.getuser(), action, json.dumps(detail, sort_keys=True))
            digest = hashlib.sha256(json.dumps([previous and previous[0], *event]).encode()).hexdigest()
            self.db.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?)", (*event, digest))
