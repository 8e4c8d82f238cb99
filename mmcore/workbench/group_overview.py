"""A case's groups with their scores, for choosing which to read first."""

from collections.abc import Sequence
from typing import NamedTuple

from mmcore.linking.reasons import ACCOUNT, Group
from mmcore.records import KINDS
from mmcore.store import records, scores
from mmcore.store.case import Case
from mmcore.store.link_index import LinkIndex
from mmcore.workbench import checkpoints, linking, standing
from mmcore.workbench.checkpoints import Choice


class Priority(NamedTuple):
    score: float
    flagged: bool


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


def version(case: Case) -> str:
    """Changes whenever `priorities` or `summaries` would."""
    with LinkIndex(case) as index:
        linked = index.note("linked"), linking.counts(case)
    return repr([linked, *((c.hash, c.threshold, scores.count(case, c.hash)) for c in choices(case))])


def priorities(case: Case) -> dict[str, Priority]:
    """Of the records that have a score, by key."""
    scored = (standing.of(case, choice).dropna() for choice in choices(case))
    return {
        key: Priority(score, flagged)
        for each in scored
        for key, score, flagged in zip(
            each.index.tolist(), each["score"].tolist(), each["flagged"].tolist(), strict=True
        )
    }


def by_priority(keys: Sequence[str], known: dict[str, Priority]) -> list[str]:
    return sorted(keys, key=lambda key: -known[key].score if key in known else 1)


def summaries(case: Case, known: dict[str, Priority]) -> list[Summary]:
    """Groups with the most flagged records come first."""
    found = [_summary(group, known) for group in linking.groups(case)]
    return sorted(found, key=lambda each: (-each.flagged, -(each.highest or 0), -each.size))


def _summary(group: Group, known: dict[str, Priority]) -> Summary:
    first = by_priority(group.keys, known)[0]
    return Summary(
        group.number,
        len(group.keys),
        sum(known[key].flagged for key in group.keys if key in known),
        known[first].score if first in known else None,
        first,
        ", ".join(dict.fromkeys(reason.kind for reason in group.reasons)),
        any(reason.kind == ACCOUNT and reason.keys == group.keys for reason in group.reasons),
    )
