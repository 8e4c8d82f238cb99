"""Where all records of a kind stand, for charts that colour or filter by it."""

from collections.abc import Iterator

from mmcore.records import Kind, Record
from mmcore.store import records
from mmcore.store.case import Case


def keys(case: Case, kind: Kind) -> dict[int, str]:
    """By the record's number."""
    return dict(case.db.execute("SELECT seq, key FROM records WHERE kind = ? ORDER BY seq", (kind.name,)))


def labels(case: Case) -> dict[int, str | None]:
    """By the record's number: its present label, if it has ever had one."""
    return dict(case.db.execute("SELECT record, label FROM labels ORDER BY seq"))


def content_version(case: Case, kind: Kind) -> list[int]:
    """Changes when a record of the kind is added or its pictures' text changes, but not with a label."""
    revisions = "SELECT coalesce(sum(revision), 0) FROM records WHERE revision > 0 AND +kind = ?"
    return [records.counts(case).get(kind.name, 0), case.counted(revisions, kind.name)[0][0]]


def sample(case: Case, kind: Kind, size: int) -> Iterator[Record]:
    """Keys are hashes, so the lowest ones are a fair sample, and the same each time."""
    chosen = "seq IN (SELECT seq FROM records WHERE +kind = ? ORDER BY key LIMIT ?)"
    return records.select(case, chosen, (kind.name, size))
