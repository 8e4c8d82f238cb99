"""A case's groups with their scores, for choosing which to read first."""

import heapq
from typing import NamedTuple

from mmcore.linking.reasons import ACCOUNT, Group
from mmcore.records import KINDS
from mmcore.store import records
from mmcore.store.case import Case
from mmcore.store.memory import remembered
from mmcore.workbench import checkpoints, linking, standing
from mmcore.workbench.checkpoints import Choice


class Priority(NamedTuple):
    score: float
    flagged: bool


_UNSCORED = Priority(-1.0, False)


class Summary(NamedTuple):
    number: int
    size: int
    flagged: int
    highest: float | None
    first_to_read: str
    linked_by: str
    is_one_account: bool


def choices(case: Case) -> list[Choice]:
    return [checkpoints.active(case, KINDS[name]) for name in records.counts(case)]


def _scores_version(case: Case) -> object:
    return [standing.scored_version(case, choice) for choice in choices(case)]


def priorities(case: Case) -> dict[str, Priority]:
    """Of the records that have a score, by key."""

    def work_out() -> dict[str, Priority]:
        found: dict[str, Priority] = {}
        for each in (standing.scored(case, choice).dropna() for choice in choices(case)):
            own = map(Priority, each["score"].tolist(), each["flagged"].tolist())
            found.update(zip(each.index.tolist(), own, strict=True))
        return found

    return remembered(case, "priorities", _scores_version(case), work_out)


def highest(case: Case, group: Group, most: int) -> tuple[list[str], int]:
    """The keys of its records of highest priority, and how many of all its records are flagged."""
    name, which = f"top of group {group.number}", (group.keys, most, _scores_version(case))
    return remembered(case, name, which, lambda: _highest(group, priorities(case), most))


def _highest(group: Group, known: dict[str, Priority], most: int) -> tuple[list[str], int]:
    own = [known.get(key, _UNSCORED) for key in group.keys]
    top = heapq.nlargest(most, range(len(own)), key=own.__getitem__)
    return [group.keys[at] for at in top], sum(each.flagged for each in own)


def summaries(case: Case) -> list[Summary]:
    """Groups with the most flagged records come first."""

    def work_out() -> list[Summary]:
        known = priorities(case)
        found = [_summary(group, known) for group in linking.groups(case)]
        return sorted(found, key=lambda each: (-each.flagged, -(each.highest or 0), -each.size))

    return remembered(case, "groups", (linking.version(case), _scores_version(case)), work_out)


def _summary(group: Group, known: dict[str, Priority]) -> Summary:
    (first,), flagged = _highest(group, known, 1)
    return Summary(
        group.number,
        len(group.keys),
        flagged,
        known[first].score if first in known else None,
        first,
        ", ".join(dict.fromkeys(reason.kind for reason in group.reasons)),
        any(reason.kind == ACCOUNT and reason.keys == group.keys for reason in group.reasons),
    )
