"""Records that wait for a verdict. Each order follows an index, so the first is found without sorting."""

import json
from collections.abc import Collection
from dataclasses import dataclass

from mmcore.records import Kind
from mmcore.store.case import Case

_UNLABELLED = "(SELECT label FROM labels WHERE record = {seq} ORDER BY seq DESC LIMIT 1) IS NULL"
_NOT_BY_REVIEWER = """NOT EXISTS (
    SELECT 1 FROM verdicts WHERE record = {seq} AND actor = :reviewer AND label IS NOT NULL AND NOT undone
)"""
_SCORED = """scores CROSS JOIN records ON records.seq = scores.record AND records.revision = scores.revision
    WHERE checkpoint = :checkpoint"""


@dataclass(frozen=True)
class Waiting:
    """The records without a label; or, given a reviewer, those without a verdict by that reviewer."""

    case: Case
    kind: Kind
    checkpoint: str
    reviewer: str | None = None
    without: Collection[str] = ()

    def highest(self) -> str | None:
        return self._first(_SCORED, "ORDER BY score DESC")

    def nearest(self, threshold: float) -> str | None:
        sides = ("AND score >= :at ORDER BY score", "AND score < :at ORDER BY score DESC")
        found = [
            row for side in sides for row in self._run("key, score", _SCORED, f"{side} LIMIT 1", threshold)
        ]
        return min(found, key=lambda row: abs(row[1] - threshold))[0] if found else None

    def shuffled(self) -> str | None:
        """Keys are hashes, so their order is random, yet the same for every reviewer."""
        return self._first("records WHERE +kind = :kind", "ORDER BY key")

    def flagged(self, threshold: float) -> int:
        return self._run("count(*)", _SCORED, "AND score >= :at", threshold)[0][0]

    def _first(self, source: str, order: str) -> str | None:
        return next((key for (key,) in self._run("key", source, f"{order} LIMIT 1")), None)

    def _run(self, columns: str, source: str, rest: str, at: float = 0.0) -> list[tuple]:
        # Asking by the score's own column spares reading the records that have a label.
        seq = "scores.record" if source == _SCORED else "records.seq"
        conditions = [
            (_NOT_BY_REVIEWER if self.reviewer else _UNLABELLED).format(seq=seq),
            "key NOT IN (SELECT value FROM json_each(:without))",
        ]
        parameters = {
            "kind": self.kind.name,
            "checkpoint": self.checkpoint,
            "reviewer": self.reviewer,
            "without": json.dumps(list(self.without)),
            "at": at,
        }
        query = f"SELECT {columns} FROM {source} AND {' AND '.join(conditions)} {rest}"
        return self.case.db.execute(query, parameters).fetchall()


def any_labelled(case: Case, keys: Collection[str]) -> bool:
    query = f"""
        SELECT 1 FROM records WHERE key IN (SELECT value FROM json_each(?))
        AND NOT {_UNLABELLED.format(seq="records.seq")} LIMIT 1
    """
    return bool(case.db.execute(query, (json.dumps(list(keys)),)).fetchall())
