"""The groups of the last linking, kept in the link index."""

import json
import uuid
from collections.abc import Iterable, Sequence

from mmcore.linking.reasons import Group, Links, Reason
from mmcore.store.link_index import LinkIndex


def replace_all(index: LinkIndex, links: Links, state: Sequence[int]) -> None:
    with index.transaction():
        index.db.execute("DELETE FROM linked")
        index.db.execute("DELETE FROM members")
        _insert(index, links.groups)
        index.take_note("too common", list(map(_cells, links.too_common)))
        index.take_note("linked", state)


def replace_one(index: LinkIndex, old: Group, new: Sequence[Group], state: Sequence[int] | None) -> None:
    with index.transaction():
        index.db.execute("DELETE FROM linked WHERE number = ?", (old.number,))
        index.db.executemany("DELETE FROM members WHERE key = ?", ((key,) for key in old.keys))
        _insert(index, new)
        index.take_note("linked", state)


def _insert(index: LinkIndex, groups: Sequence[Group]) -> None:
    rows = ((g.number, len(g.keys), json.dumps([g.keys, list(map(_cells, g.reasons))])) for g in groups)
    index.db.executemany("INSERT INTO linked VALUES (?, ?, ?)", rows)
    members = sorted((key, group.number) for group in groups for key in group.keys)
    index.db.executemany("INSERT INTO members VALUES (?, ?)", members)
    index.take_note("written", uuid.uuid4().hex)


def version(index: LinkIndex) -> object:
    """Changes whenever a group does."""
    return index.note("written")


def groups(index: LinkIndex) -> list[Group]:
    """Largest first."""
    return _select(index, "ORDER BY size DESC, number")


def numbered(index: LinkIndex, number: int) -> Group | None:
    return next(iter(_select(index, "WHERE number = ?", number)), None)


def group_numbers(index: LinkIndex, keys: Iterable[str]) -> dict[str, int]:
    query = "SELECT key, number FROM members WHERE key IN (SELECT value FROM json_each(?))"
    return dict(index.db.execute(query, (json.dumps(list(keys)),)))


def counts(index: LinkIndex) -> tuple[int, int]:
    """Groups, and the records in them."""
    return index.db.execute("SELECT count(*), coalesce(sum(size), 0) FROM linked").fetchone()


def too_common(index: LinkIndex) -> list[Reason]:
    return _reasons(index.note("too common") or [])


def _select(index: LinkIndex, clause: str, *parameters: int) -> list[Group]:
    rows = index.db.execute(f"SELECT number, body FROM linked {clause}", parameters)
    bodies = ((number, *json.loads(body)) for number, body in rows)
    return [Group(number, tuple(keys), tuple(_reasons(reasons))) for number, keys, reasons in bodies]


def _cells(reason: Reason) -> tuple[str, str, tuple[str, ...]]:
    return reason.kind, reason.value, reason.keys


def _reasons(rows: list[list]) -> list[Reason]:
    return [Reason(kind, value, tuple(keys)) for kind, value, keys in rows]
