"""Working through a case: who reviews, which record comes next, and verdicts for whole groups."""

import getpass
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from mmcore.errors import LeadlightError
from mmcore.records import Kind, Label, Record
from mmcore.store import queue, records, verdicts
from mmcore.store.case import Case
from mmcore.store.queue import Waiting
from mmcore.store.verdicts import Annotation, Way
from mmcore.workbench import linking, standing
from mmcore.workbench.checkpoints import Choice

MAX_NAME = 60


class Order(StrEnum):
    PRIORITY = "priority"
    TEACHING = "teaching"
    BLIND = "blind"


@dataclass
class Queue:
    """One reviewer's way through one kind of record. Only skips live here; verdicts live in the case."""

    order: Order
    reviewer: str
    second_opinion: bool = False
    """Offer records that someone else has labelled, too. The blind order always does."""
    skipped: set[str] = field(default_factory=set)
    _taught: set[str] = field(default_factory=set)

    @property
    def blind(self) -> bool:
        return self.order is Order.BLIND

    def waiting(self, case: Case, choice: Choice) -> Waiting:
        reviewer = self.reviewer if self.second_opinion or self.blind else None
        return Waiting(case, choice.kind, choice.hash, reviewer)

    def next_record(self, case: Case, choice: Choice) -> Record | None:
        """Records without a score come last, so that none is left out."""
        waiting = replace(self.waiting(case, choice), without=self.skipped)
        if self.order is Order.TEACHING:
            key = self._most_instructive(waiting, choice.threshold)
        else:
            key = None if self.blind else waiting.highest()
        key = key or waiting.shuffled()
        return records.with_keys(case, [key])[0] if key else None

    def _most_instructive(self, waiting: Waiting, threshold: float) -> str | None:
        """The closest call. A group's second label teaches little, so groups that have one come later."""
        while key := replace(waiting, without=self.skipped | self._taught).nearest(threshold):
            group = linking.group_of(waiting.case, key)
            if not (group and queue.any_labelled(waiting.case, group.keys)):
                return key
            self._taught.update([key, *group.keys])
        return waiting.nearest(threshold)


def default_reviewer(case: Case) -> str:
    return case.setting("reviewer") or getpass.getuser()


def reviewer_named(case: Case, typed: str) -> str:
    """The spelling already in use, so that "ana" and "Ana" do not become two reviewers."""
    name = " ".join(typed.split())
    if not (0 < len(name) <= MAX_NAME and name.isprintable()) or name.casefold() == Way.IMPORT:
        raise LeadlightError(f"Give a reviewer's name of up to {MAX_NAME} characters, other than “import”.")
    return next((known for known in verdicts.reviewers(case) if known.casefold() == name.casefold()), name)


def judge_group(
    case: Case, kind: Kind, keys: Sequence[str], label: Label, reviewer: str, annotation: Annotation
) -> None:
    """One verdict for those of a group that have no label: an earlier label is never overwritten."""
    with case.transaction():
        if waiting := standing.unlabelled(case, kind, keys):
            # A role, a photo or a contact app was seen on one record, and says nothing of the others.
            shared = Annotation(annotation.reasons, annotation.note)
            verdicts.give(case, waiting, label, reviewer, shared, Way.GROUP)
