"""Linking a case or any other source, keeping a case's links current, and correcting them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import chain

from filelock import FileLock

from mmcore.linking import grouping
from mmcore.linking.photos import fingerprint, fingerprints
from mmcore.linking.reasons import Action, Group, Reason, Ruling
from mmcore.linking.traits import traits_of
from mmcore.progress import Progress, silent
from mmcore.store import blobs, links, records, rulings
from mmcore.store.case import Case
from mmcore.store.link_index import LinkIndex, case_state
from mmcore.store.memory import remembered
from mmcore.workbench import jobs
from mmcore.workbench.sources import Loaded

COLUMNS = ("id", "group", "reasons")
_INDEXED_AT_ONCE = 2000
_QUICK_RECORDS, _QUICK_PHOTOS = 1500, 80
"""As much as is done on the spot; more is a job."""


def groups(case: Case) -> list[Group]:
    """The groups of two or more records, largest first. In a large case they are those of the last job."""
    _link_if_small(case)
    with LinkIndex(case) as index:
        return links.groups(index)


def group_numbered(case: Case, number: int) -> Group | None:
    with LinkIndex(case) as index:
        read = partial(links.numbered, index, number)
        return remembered(case, f"group {number}", links.version(index), read)


def version(case: Case) -> object:
    """Changes whenever a group does."""
    with LinkIndex(case) as index:
        return links.version(index)


def group_of(case: Case, key: str) -> Group | None:
    _link_if_small(case)
    number = group_numbers(case, [key]).get(key)
    return group_numbered(case, number) if number else None


def group_numbers(case: Case, keys: Sequence[str]) -> dict[str, int]:
    with LinkIndex(case) as index:
        return links.group_numbers(index, keys)


def counts(case: Case) -> tuple[int, int]:
    """Groups, and the records in them."""
    with LinkIndex(case) as index:
        return links.counts(index)


def too_common(case: Case) -> list[Reason]:
    with LinkIndex(case) as index:
        return links.too_common(index)


def is_current(case: Case) -> bool:
    with LinkIndex(case) as index:
        return index.note("linked") == case_state(case)


def is_indexed(case: Case) -> bool:
    """Whether a search covers everything."""
    with LinkIndex(case) as index:
        return index.note("indexed") == case_state(case)[:2]


def catch_up(case: Case) -> bool:
    """Do what takes no more than a moment, and say whether the links are then current."""
    _link_if_small(case)
    if not is_indexed(case) and _little_is_missing(case):
        update_index(case)
    return is_current(case)


def _link_if_small(case: Case) -> None:
    if case_state(case)[0] <= _QUICK_RECORDS and not is_current(case) and _little_is_missing(case):
        link_case(case)


def _little_is_missing(case: Case) -> bool:
    with LinkIndex(case) as index:
        return (
            case_state(case)[0] - index.size() <= _QUICK_RECORDS
            and "running" not in _job_states(case, "link")
            and len(index.missing_photos(case)) <= _QUICK_PHOTOS
            and len(index.missing_records(case)) <= _QUICK_RECORDS
        )


def start_job(case: Case) -> None:
    """Unless records are still coming in, or the user has a cancelled or failed linking to deal with."""
    for job in jobs.listed(case):
        if (job.task, job.state) == ("link", "done"):
            jobs.dismiss(case, job)
    if catch_up(case) or _job_states(case, "link") or jobs.is_active(case, "import"):
        return
    # Each picture that is read would otherwise start the linking afresh.
    if not (jobs.is_active(case, "read_pictures") and counts(case)[0]):
        jobs.start(case, "link", "Linking records")


def _job_states(case: Case, task: str) -> set[str]:
    return {job.state for job in jobs.listed(case) if job.task == task}


def link_task(case: Case, progress: Progress) -> str:
    link_case(case, progress)
    found, members = counts(case)
    return f"Groups found: {found:,}, with {members:,} records."


def update_index(case: Case, progress: Progress = silent) -> None:
    """Each batch is stored whole, so this can be stopped and taken up again."""
    with LinkIndex(case) as index:
        if index.note("indexed") == (state := case_state(case)[:2]):
            return
        missing = index.missing_records(case)
        for start in range(0, len(missing), _INDEXED_AT_ONCE):
            progress("Reading contacts and words", start / len(missing))
            numbers, keys, revisions = zip(*missing[start : start + _INDEXED_AT_ONCE], strict=True)
            index.add_records(zip(numbers, revisions, records.all_with_keys(case, keys), strict=True))
        photos = index.missing_photos(case)
        for done, sha256 in enumerate(photos):
            progress("Looking at photos", done / len(photos))
            file = blobs.path(case, sha256)
            index.add_photo(sha256, fingerprint(file.read_bytes()) if file.exists() else None)
        index.take_note("indexed", state)


def link_case(case: Case, progress: Progress = silent) -> None:
    with _lock(case), LinkIndex(case) as index:
        if index.note("linked") != (state := case_state(case)):
            update_index(case, progress)
            found = grouping.link(index.traits(), index.fingerprints(), _rulings(case), progress)
            links.replace_all(index, found, state)


def link_source(loaded: Loaded, progress: Progress = silent) -> list[tuple[str, int, str]]:
    """A row for each record, in input order. A record that is linked to none has a group to itself."""
    distinct = {record.key: record for record in loaded.records}
    if loaded.case:
        link_case(loaded.case, progress)
        with LinkIndex(loaded.case) as index:
            found, numbers = links.groups(index), index.numbers(list(distinct))
    else:
        progress("Reading contacts and words", 0.0)
        traits = list(map(traits_of, distinct.values()))
        photos = chain.from_iterable(chain(*record.photos.values()) for record in distinct.values())
        found = grouping.link(traits, fingerprints(photos, progress), progress=progress).groups
        numbers = {key: number for number, key in enumerate(distinct, 1)}
    reasons = defaultdict(list)
    for group in found:
        numbers |= dict.fromkeys(group.keys, group.number)
        for reason in group.reasons:
            for key in reason.keys:
                reasons[key].append(str(reason))
    return [(record.id, numbers[record.key], "; ".join(reasons[record.key])) for record in loaded.records]


def break_link(case: Case, group: Group, reason: Reason, reviewer: str) -> None:
    _rule(case, grouping.breaking(group, reason), group, reviewer)


def take_out(case: Case, group: Group, key: str, reviewer: str) -> None:
    _rule(case, grouping.separating(group, key), group, reviewer)


def trust(case: Case, reason: Reason, reviewer: str) -> None:
    rulings.add(case, Ruling(Action.TRUST, reason.kind, reason.value), reviewer)


def _rule(case: Case, ruling: Ruling, seen: Group, reviewer: str) -> None:
    """The group falls apart at once, without linking the whole case again."""
    was_current = is_current(case)
    rulings.add(case, ruling, reviewer)
    with LinkIndex(case) as index:
        if group := links.numbered(index, seen.number):
            rest = grouping.regroup(group, _rulings(case), index.numbers(group.keys))
            links.replace_one(index, group, rest, case_state(case) if was_current and group == seen else None)


def _rulings(case: Case) -> list[Ruling]:
    return [given.ruling for given in rulings.standing(case)]


def _lock(case: Case) -> FileLock:
    return FileLock(case.folder / "links.lock")
