"""A cache of encoder outputs. It is all derived, so it has a file of its own that may be deleted."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from mmcore.store.case import connect


class VectorStore:
    def __init__(self, folder: Path) -> None:
        self._db = connect(folder / "vectors.sqlite")
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._db.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL)")

    def close(self) -> None:
        self._db.close()

    def get(self, encoder: str, keys: Sequence[str]) -> Mapping[str, bytes]:
        query = "SELECT value, vector FROM json_each(?) CROSS JOIN vectors ON vectors.key = ? || value"
        return dict(self._db.execute(query, (json.dumps(list(keys)), encoder[:16])))

    def put(self, encoder: str, vectors: Mapping[str, bytes]) -> None:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            rows = ((encoder[:16] + key, vector) for key, vector in vectors.items())
            self._db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
