"""Everything that a report says about a record, a group or a case."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from mmcore.errors import LeadlightError
from mmcore.linking.reasons import Group
from mmcore.progress import Progress, part_of, silent
from mmcore.records import KINDS, Record
from mmcore.store import custody, quarantine, records, rulings, verdicts
from mmcore.store.case import Case
from mmcore.workbench import checkpoints, linking, scoring
from mmcore.workbench.checkpoints import Choice
from mmcore.workbench.sources import Loaded

if TYPE_CHECKING:
    from mmcore.analysis.explanation import Explanation

MOST_ENTRIES = 1000
MOST_EXPLAINED = 30


@dataclass(frozen=True)
class Scope:
    """The whole case, unless a group's number or a record's id or key is given."""

    group: int | None = None
    record: str | None = None

    @property
    def is_whole_case(self) -> bool:
        return self.group is None and self.record is None


@dataclass(frozen=True)
class Entry:
    record: Record
    choice: Choice
    score: float | None
    note: str
    explanation: "Explanation | None"
    verdicts: list[verdicts.Verdict]


@dataclass(frozen=True)
class Dossier:
    scope: Scope
    redacted: bool
    with_photos: bool
    case_name: str
    is_demo: bool
    records: list[Record]
    """All in the scope: those with the verdict yes, then the others, each by review priority."""
    flagged: int
    entries: list[Entry]
    """For the first MOST_ENTRIES of them."""
    groups: list[Group]
    names: dict[str, str]
    """The id of each record in the groups, by key."""
    rulings: list[rulings.Given]
    originals: list[custody.Original]
    quarantined: set[str]
    events: list[custody.Event]


def gather(
    case: Case, scope: Scope, progress: Progress = silent, *, redacted: bool = False, with_photos: bool = True
) -> Dossier:
    """Links and scores whatever is not linked and scored yet."""
    linking.link_case(case, progress)
    covered, groups = _covered(case, scope)
    chosen = {
        name: checkpoints.active(case, KINDS[name]) for name in {record.kind.name for record in covered}
    }
    scored = _scores(case, covered, progress)
    covered.sort(key=lambda record: (not record.positive, -(scored[record.key][0] or 0)))
    entries = []
    for at, record in enumerate(covered[:MOST_ENTRIES]):
        choice, explanation = chosen[record.kind.name], None
        if at < MOST_EXPLAINED:
            step = part_of(progress, at, 1, min(len(covered), MOST_EXPLAINED))
            step("Explaining scores", 0.0)
            explanation = scoring.explain_record(choice, record, case, step)
        entries.append(
            Entry(record, choice, *scored[record.key], explanation, verdicts.history(case, record.key))
        )
    keys, shown = set(scored), {entry.record.key for entry in entries}
    groups = [group for group in groups if shown.intersection(group.keys)]
    neighbours = records.with_keys(case, [key for group in groups for key in group.keys if key not in keys])
    return Dossier(
        scope,
        redacted,
        with_photos and not redacted,
        case.folder.name,
        case.setting("demo", False),
        covered,
        sum((scored[r.key][0] or -1) >= chosen[r.kind.name].threshold for r in covered),
        entries,
        groups,
        {record.key: record.id for record in (*covered, *neighbours)},
        [
            g
            for g in rulings.standing(case)
            if scope.is_whole_case or keys.intersection(chain(*g.ruling.sides))
        ],
        [each for each in custody.originals(case) if scope.is_whole_case or keys.intersection(each.rows)],
        quarantine.quarantined(case),
        custody.events(case),
    )


def _covered(case: Case, scope: Scope) -> tuple[list[Record], list[Group]]:
    if scope.record is not None and scope.group is not None:
        raise LeadlightError("A report is on one record or on one group, not both.")
    if scope.record is not None:
        found = records.with_keys(case, [scope.record]) or records.with_id(case, scope.record)
        if not found:
            raise LeadlightError(f"No record has the id {scope.record}.")
        if len(found) > 1:
            keys = ", ".join(record.key for record in found[:5])
            raise LeadlightError(
                f"Several records have the id {scope.record}; give one of their keys: {keys}."
            )
        return found, list(filter(None, [linking.group_of(case, found[0].key)]))
    if scope.group is not None:
        if not (group := linking.group_numbered(case, scope.group)):
            raise LeadlightError(f"There is no group {scope.group} of two or more records in this case.")
        return records.with_keys(case, group.keys), [group]
    return list(records.select(case)), linking.groups(case)


def _scores(case: Case, covered: Sequence[Record], progress: Progress) -> dict[str, tuple[float | None, str]]:
    results = scoring.score_source(Loaded(covered, [], case), None, progress)
    return {result.record.key: (result.score.value, result.score.note) for result in results}
