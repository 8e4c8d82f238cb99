"""Filling a case from an archive by following hashtags. Each round is stored whole, so it can be resumed."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from mmcore.analysis.hashtags.collection import Collection, Judge, Judgement, Round
from mmcore.content.hashtags import typed_tags
from mmcore.errors import LeadlightError
from mmcore.progress import Progress, silent
from mmcore.readers.entries import DateOrder, Entry, Options, place
from mmcore.readers.reading import Keeper
from mmcore.records import ACCOUNT, Record
from mmcore.store import collection, receipts
from mmcore.store.case import Case
from mmcore.workbench import checkpoints, communities, importing, jobs, score_job, scoring, sources
from mmcore.workbench.sources import Source

DEFAULT_ACCOUNTS = 1000
_SETTING = "collection"
_TAGS_SUGGESTED = 30
_NO_ARCHIVE = "Name the archive to collect from: a file, a folder or a ZIP of posts."


@dataclass(frozen=True)
class Plan:
    archive: str
    seeds: Sequence[str]
    accounts: int
    """Collection stops at this many flagged accounts."""
    dates: str | None = None


def last_plan(case: Case) -> Plan:
    kept = case.setting(_SETTING)
    return Plan(**kept) if kept else Plan("", communities.vocabulary(None).seeds, DEFAULT_ACCOUNTS)


def so_far(case: Case) -> Collection:
    return Collection(Round(**round_) for round_ in collection.rounds(case))


def report(case: Case) -> dict[str, Any]:
    """The public form: all rounds so far, and the tags worth capturing next."""
    done, plan = so_far(case), last_plan(case)
    rounds: list[dict[str, Any]] = [
        {
            "tag": each.tag,
            "read": len(each.read),
            "kept": len(each.kept),
            "flagged_accounts": len(each.flagged),
        }
        for each in done.rounds
    ]
    seeded = [each for each in rounds if each["tag"] in plan.seeds]
    worth = done.worth_capturing(plan.seeds, _TAGS_SUGGESTED)
    return {
        "read": len(done.read),
        "kept": sum(len(each.kept) for each in done.rounds),
        "by_seeds_alone": {name: sum(each[name] for each in seeded) for name in ("read", "kept")},
        "flagged_accounts": len(done.flagged),
        "reached_target": len(done.flagged) >= plan.accounts,
        "model": checkpoints.active(case, ACCOUNT).credit,
        "rounds": rounds,
        "next_tags": [dict(zip(("tag", "accounts", "posts_left_out"), row, strict=True)) for row in worth],
    }


def summary(found: dict[str, Any]) -> str:
    seeded = found["by_seeds_alone"]
    why = "the number asked for" if found["reached_target"] else "all that these tags lead to"
    return (
        f"Posts read: {found['read']:,}. Kept: {found['kept']:,} "
        f"(by the starting tags alone: {seeded['kept']:,} of {seeded['read']:,}). "
        f"Flagged accounts: {found['flagged_accounts']:,}, {why}."
    )


def kept_keys(case: Case, round_: Round) -> list[str]:
    return [receipts.key_of_identity(case, mark) or mark for mark in round_.kept]


def collect(
    case: Case,
    archive: "Source | None" = None,
    seeds: Sequence[str] | None = None,
    accounts: int | None = None,
    *,
    dates: str | None = None,
    afresh: bool = False,
    progress: Progress = silent,
) -> dict[str, Any]:
    """What is not given stays as it was last time. The report gains `problems`: the unreadable rows."""
    last = last_plan(case)
    archive = last.archive if archive is None else archive
    if isinstance(archive, str) and not archive:
        raise LeadlightError(_NO_ARCHIVE)
    tags = last.seeds if seeds is None else typed_tags(seeds if isinstance(seeds, str) else " ".join(seeds))
    plan = Plan(
        sources.name_of(archive), tags, last.accounts if accounts is None else accounts, dates or last.dates
    )
    if not plan.seeds or plan.accounts < 1:
        raise LeadlightError("Give at least one hashtag to start from, and at least one account to stop at.")
    files = _Fingerprints()
    entries, problems = _read(case, archive, plan, files, progress)
    if afresh:
        collection.set_aside(case)
    case.change_setting(_SETTING, asdict(plan))
    case.log("collect", files=files.sha256)
    _follow(case, entries, plan, progress)
    return report(case) | {"problems": problems}


def start_job(case: Case, plan: Plan, *, afresh: bool) -> None:
    """Starts afresh here and not in the job, which may be resumed."""
    if not (plan.archive and Path(plan.archive).expanduser().exists()):
        raise LeadlightError(f"There is no file or folder {plan.archive}." if plan.archive else _NO_ARCHIVE)
    if afresh:
        collection.set_aside(case)
    jobs.start(case, "collect", "Collecting", **asdict(plan) | {"archive": sources.name_of(plan.archive)})


def collect_task(case: Case, progress: Progress, **plan: Any) -> str:
    found = collect(case, progress=progress, **plan)
    problems = found["problems"]
    return summary(found) + (f" Rows not read: {len(problems):,}, such as {problems[0]}" if problems else "")


class _Fingerprints(Keeper):
    """The archive is not copied into the case, but the case's log says exactly which files it was."""

    def __init__(self) -> None:
        self.sha256: dict[str, str] = {}

    def keep_original(self, name: str, data: bytes) -> None:
        self.sha256[name] = hashlib.sha256(data).hexdigest()


def _read(
    case: Case, archive: Source, plan: Plan, keeper: Keeper, progress: Progress
) -> tuple[dict[str, Entry], list[str]]:
    """The posts by their marks, which stay the same when a post is captured again."""
    if Path(plan.archive).resolve() == case.folder:
        raise LeadlightError("The archive and the case must be two different folders.")
    options = Options(ACCOUNT, dates=DateOrder(plan.dates) if plan.dates else None)
    entries, problems = {}, []
    for entry in sources.entries(archive, options, keeper, progress):
        if entry.question and entry.question.about == "dates":
            raise LeadlightError(
                f"{entry.file}: {entry.question.cause} Say whether the day or the month comes first."
            )
        if entry.record and entry.record.kind == ACCOUNT:
            entries[entry.identity or entry.record.key] = entry
        elif not (entry.record or entry.skipped):
            problems.append(f"{place(entry.file, entry.row)}: {' '.join(entry.remarks)}")
    if not entries:
        raise LeadlightError(problems[0] if problems else f"There are no posts in {plan.archive}.")
    return entries, problems


def drug_judge(case: Case | None, progress: Progress = silent) -> Judge:
    choice = checkpoints.active(case, ACCOUNT)
    checkpoint, starter = choice.load(progress), checkpoints.starter(ACCOUNT).load(progress)
    from mmcore.analysis.hashtags.relatedness import DrugJudge

    vocabulary, cache = communities.vocabulary(case), scoring.vector_cache(case)
    return DrugJudge(checkpoint, choice.threshold, starter.detector, vocabulary, cache)


def _follow(case: Case, entries: dict[str, Entry], plan: Plan, progress: Progress) -> None:
    done, judge = so_far(case), drug_judge(case, progress)
    posts = {mark: entry.record for mark, entry in entries.items() if entry.record}

    def watched(batch: Sequence[Record]) -> Sequence[Judgement]:
        progress("Following hashtags", max(len(done.flagged) / plan.accounts, len(done.read) / len(posts)))
        return judge(batch)

    request = {"sources": [plan.archive], "seeds": plan.seeds}
    run = importing.Import(case, receipts.begin(case, request))
    try:
        for round_ in done.run(posts, plan.seeds, watched, plan.accounts):
            for mark in round_.kept:
                run.take(entries[mark])
            run.store_batch()
            collection.append(case, asdict(round_))
    finally:  # the receipt of a cancelled collection must not offer to import the whole archive
        receipts.finish(case, run.number, [])
    score_job.score_task(case, progress)
