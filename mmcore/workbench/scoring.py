"""Scoring, explaining and measuring, of any source."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mmcore.analysis.score import RECORDS_A_CHUNK, Score
from mmcore.errors import LeadlightError
from mmcore.progress import Progress, part_of, silent
from mmcore.readers.spool import batched
from mmcore.records import KINDS, Kind, Record
from mmcore.store import scores
from mmcore.store.case import Case
from mmcore.store.vectors import VectorStore
from mmcore.workbench import checkpoints
from mmcore.workbench.checkpoints import Choice
from mmcore.workbench.sources import Loaded

if TYPE_CHECKING:
    from mmcore.analysis.explanation import Explanation
    from mmcore.models.inference import Encode

COLUMNS = ("id", "score", "flagged", "model", "note")

Model = str | Path | None


@dataclass(frozen=True)
class Scored:
    record: Record
    score: Score
    choice: Choice

    @property
    def flagged(self) -> bool:
        return self.score.is_flagged(self.choice.threshold)

    def row(self) -> dict[str, Any]:
        value = None if self.score.value is None else round(self.score.value, 6)
        cells = self.record.id, value, int(self.flagged), self.choice.credit, self.score.note
        return dict(zip(COLUMNS, cells, strict=True))


def vector_cache(case: Case | None) -> VectorStore | None:
    return VectorStore(case.folder) if case else None


def only_kind(loaded: Loaded) -> Kind:
    kinds = {record.kind for record in loaded.records}
    if len(kinds) != 1:
        raise LeadlightError(
            "The source holds both ads and accounts; choose one with --kind."
            if kinds
            else "The source holds no such records."
        )
    return kinds.pop()


def score_source(
    loaded: Loaded, model: Model = None, progress: Progress = silent, scheduler: str | None = None
) -> Iterator[Scored]:
    """In input order. Where the source has both kinds, `model` scores its own and the default the other."""
    kinds = [KINDS[name] for name in dict.fromkeys(record.kind.name for record in loaded.records)]
    chosen = checkpoints.choose(model, kinds, loaded.case).values()
    with ExitStack() as stack:
        runs: dict[str, Encode] = {}
        if scheduler:
            from mmcore.workbench import cluster

            client = stack.enter_context(cluster.connected(scheduler))
            runs = {choice.hash: cluster.OnCluster(client, choice) for choice in chosen}
        for number, chunk in enumerate(batched(loaded.records, RECORDS_A_CHUNK)):
            report = part_of(progress, number * RECORDS_A_CHUNK, len(chunk), len(loaded.records))
            found: dict[int, Scored] = {}
            for choice in chosen:
                own = {at: record for at, record in enumerate(chunk) if record.kind.name == choice.kind.name}
                results = _scores(loaded.case, choice, own, report, runs.get(choice.hash))
                found |= {at: Scored(own[at], score, choice) for at, score in results.items()}
            yield from (found[at] for at in range(len(chunk)))


def _scores(
    case: Case | None, choice: Choice, records: Mapping[int, Record], progress: Progress, run: "Encode | None"
) -> dict[int, Score]:
    """What the case has stored is not worked out again."""
    found = {}
    if case:
        stored = scores.of_keys(case, choice.hash, [record.key for record in records.values()])
        found = {
            at: Score(s.score, s.note) for at, record in records.items() if (s := stored.get(record.key))
        }
    if rest := {at: record for at, record in records.items() if at not in found}:
        checkpoint = choice.load(progress)
        from mmcore.analysis.scoring import score_records

        results = score_records(checkpoint, list(rest.values()), vector_cache(case), progress, run)
        found |= dict(zip(rest, results, strict=True))
    return found


def explain_record(
    choice: Choice,
    record: Record,
    case: Case | None = None,
    progress: Progress = silent,
    on_score: Callable[[Score], None] | None = None,
) -> "Explanation":
    """Leaves nothing in the case, of which the record may be no part."""
    checkpoint = choice.load(progress)
    from mmcore.analysis.explanation import explain

    return explain(checkpoint, record, vector_cache(case), progress, on_score)


def explain_source(
    loaded: Loaded, record_id: str | None, model: Model, progress: Progress = silent
) -> dict[str, Any]:
    """The public form of an explanation. Without an id, the source must hold just one record."""
    matches = {record.key: record for record in loaded.records if record_id in (None, record.id, record.key)}
    if not matches:
        raise LeadlightError(f"No record has the id {record_id}.")
    if len(matches) > 1:
        keys = ", ".join(list(matches)[:5])
        shared = f"{len(matches)} different records have the id {record_id}; give one of their keys: {keys}."
        raise LeadlightError(
            shared if record_id else "The source holds several records; choose one with --id."
        )
    (record,) = matches.values()
    choice = checkpoints.choose(model, [record.kind], loaded.case)[record.kind]
    explanation = explain_record(choice, record, loaded.case, progress)
    return (
        asdict(explanation)
        | Scored(record, explanation.score, choice).row()
        | {"from_pictures": explanation.score.from_pictures}
    )


def evaluate_source(loaded: Loaded, model: Model = None, progress: Progress = silent) -> dict[str, Any]:
    """The metrics on the labelled records. One without a score counts as not flagged, as it would in use."""
    import numpy as np

    from mmcore.learning.evaluation import evaluate
    from mmcore.learning.groups import group_records

    only_kind(loaded)
    labelled = [record for record in loaded.records if record.positive is not None]
    if not labelled:
        raise LeadlightError(
            "No record has a label to measure against; add a `label` column or give verdicts."
        )
    results = list(score_source(Loaded(labelled, [], loaded.case), model, progress))
    choice = results[0].choice
    estimates = evaluate(
        np.array([result.score.value or 0.0 for result in results]),
        np.array([result.flagged for result in results]),
        np.array([record.positive for record in labelled]),
        group_records(labelled),
    )
    seen = int(choice.load().has_seen(labelled).sum())
    return {
        **{name: estimate.value for name, estimate in estimates.items()},
        "intervals": {name: [estimate.low, estimate.high] for name, estimate in estimates.items()},
        "records": len(labelled),
        "unscored": sum(result.score.value is None for result in results),
        "seen_in_training": seen,
        "threshold": choice.threshold,
        "model": choice.credit,
        "note": f"This is no fair test: the checkpoint was trained on {seen:,} of these records."
        if seen
        else "",
    }
