"""Scores, by checkpoint hash. A score is current while its record's revision is.

A provisional score has a revision that no record has, so only `ranked` can see it. The full one replaces it.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from mmcore.records import Kind
from mmcore.store.case import Case

_CURRENT = "scores.record = records.seq AND scores.revision = records.revision AND scores.checkpoint = ?1"
_PROVISIONAL = -1


class Provisional(StrEnum):
    """What a provisional score rests on."""

    WORDS = "single words"
    TEXT = "text"


@dataclass(frozen=True)
class StoredScore:
    key: str
    score: float | None
    note: str
    is_provisional: bool = False


def unscored(
    case: Case, kind: Kind, checkpoint: str, basis: Provisional | None = None, limit: int = -1
) -> list[tuple[str, int]]:
    """The key and revision of each record that needs a score, highest provisional priority first.

    With `basis`, only those that have no provisional score as good as that.
    """
    query = f"""SELECT key, records.revision FROM records LEFT JOIN scores AS early
        ON early.checkpoint = ?1 AND early.record = seq AND early.revision = {_PROVISIONAL}
        WHERE kind = ?2 AND NOT EXISTS (SELECT 1 FROM scores WHERE {_CURRENT})
        AND (?3 IS NULL OR early.note IS NULL OR early.note NOT IN (?3, '{Provisional.TEXT}'))
        ORDER BY early.score DESC, seq LIMIT ?4"""
    return case.db.execute(query, (checkpoint, kind.name, basis, limit)).fetchall()


def add(case: Case, checkpoint: str, scores: Sequence[StoredScore], revisions: Sequence[int]) -> None:
    """`revisions` are those seen before scoring, so that a change made meanwhile is scored again."""
    with case.transaction():
        case.db.executemany(
            "INSERT OR IGNORE INTO scores SELECT ?, seq, ?, ?, ? FROM records WHERE key = ?",
            (
                (checkpoint, revision, s.score, s.note, s.key)
                for s, revision in zip(scores, revisions, strict=True)
            ),
        )
        case.db.executemany(
            f"""DELETE FROM scores WHERE checkpoint = ? AND revision = {_PROVISIONAL}
            AND record = (SELECT seq FROM records WHERE key = ?)""",
            ((checkpoint, s.key) for s in scores),
        )


def add_provisional(
    case: Case, checkpoint: str, basis: Provisional, scores: Iterable[tuple[str, float | None]]
) -> None:
    """By key."""
    with case.transaction():
        case.db.executemany(
            f"""INSERT OR REPLACE INTO scores SELECT ?1, seq, {_PROVISIONAL}, ?2, ?3 FROM records
            WHERE key = ?4 AND NOT EXISTS (SELECT 1 FROM scores WHERE {_CURRENT})""",
            ((checkpoint, score, basis, key) for key, score in scores),
        )


def ranked(
    case: Case, checkpoint: str, limit: int = -1, offset: int = 0, *, provisional_too: bool = False
) -> list[StoredScore]:
    """Highest first, and records without a score last."""
    query = f"""SELECT key, score, note, scores.revision = {_PROVISIONAL}
        FROM scores CROSS JOIN records ON scores.record = records.seq
        WHERE checkpoint = ?1
        AND (scores.revision = records.revision OR ?2 AND scores.revision = {_PROVISIONAL})
        ORDER BY score DESC LIMIT ?3 OFFSET ?4"""
    return [StoredScore(*row) for row in case.db.execute(query, (checkpoint, provisional_too, limit, offset))]


def of_keys(case: Case, checkpoint: str, keys: Sequence[str]) -> dict[str, StoredScore]:
    """Without the records that have not been put to the checkpoint yet."""
    query = f"""SELECT key, score, note FROM records CROSS JOIN scores ON {_CURRENT}
        WHERE key IN (SELECT value FROM json_each(?2))"""
    return {row[0]: StoredScore(*row) for row in case.db.execute(query, (checkpoint, json.dumps(keys)))}


def count(case: Case, checkpoint: str, at_least: float | None = None) -> int:
    """Records that were put to the checkpoint, or only those that scored `at_least`."""
    chosen = "?2 IS NULL" if at_least is None else "score >= ?2"
    query = f"""SELECT (SELECT count(*) FROM scores WHERE checkpoint = ?1 AND revision = 0 AND {chosen})
        + coalesce(sum((scores.revision = records.revision) - (scores.revision = 0)), 0)
        FROM records CROSS JOIN scores ON checkpoint = ?1 AND record = seq
        WHERE records.revision > 0 AND {chosen}"""
    return case.counted(query, checkpoint, at_least)[0][0]


def by_number(case: Case, checkpoint: str) -> dict[int, float | None]:
    """All current scores, by the record's number."""
    first = "SELECT record, score FROM scores WHERE checkpoint = ?1 AND revision = 0"
    revised = f"SELECT seq, score FROM records LEFT JOIN scores ON {_CURRENT} WHERE records.revision > 0"
    return dict(case.db.execute(first, (checkpoint,))) | dict(case.db.execute(revised, (checkpoint,)))


def count_provisional(case: Case, checkpoint: str) -> int:
    query = f"SELECT count(*) FROM scores WHERE checkpoint = ? AND revision = {_PROVISIONAL}"
    return case.counted(query, checkpoint)[0][0]
