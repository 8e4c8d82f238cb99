"""The words that drive false alarms, from the explanation of each. That takes a job, so they are kept."""

from collections.abc import Sequence

from mmcore.analysis import mistakes
from mmcore.progress import Progress, silent
from mmcore.records import KINDS
from mmcore.store import caches, records
from mmcore.store.case import Case
from mmcore.workbench import checkpoints, jobs, scoring
from mmcore.workbench.checkpoints import Choice

_SAMPLE = 100


def sample(keys: Sequence[str]) -> list[str]:
    """Keys are hashes, so the first in their order are a random sample that stays much the same."""
    return sorted(keys)[:_SAMPLE]


def known_drivers(case: Case, choice: Choice) -> dict[str, list[str]]:
    """By record key."""
    kept = caches.load(case, f"drivers-{choice.hash}")
    return dict(kept["words"]) if kept else {}


def start_job(case: Case, choice: Choice, keys: Sequence[str]) -> None:
    which = {"kind": choice.kind.name, "model": choice.folder.name}
    jobs.start(case, "false_alarm_words", "Explaining false alarms", **which, keys=list(keys))


def explain_task(case: Case, kind: str, model: str, keys: Sequence[str], progress: Progress = silent) -> str:
    choice = next(each for each in checkpoints.available(case, KINDS[kind]) if each.folder.name == model)
    known = known_drivers(case, choice)
    waiting = records.with_keys(case, [key for key in keys if key not in known])
    for done, record in enumerate(waiting):
        progress(f"Record {done + 1} of {len(waiting)}", done / len(waiting))
        words = scoring.explain_record(choice, record, case).words
        known[record.key] = mistakes.drivers((word.text, word.weight) for word in words)
        caches.save(case, f"drivers-{choice.hash}", {"words": known})
    return f"Explained {len(waiting):,} false alarms."
