"""Scoring a case in the background: quick provisional passes first, then in full by priority."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mmcore.phrases import counted
from mmcore.progress import Progress, part_of
from mmcore.records import KINDS, Kind, Record
from mmcore.store import records, scores
from mmcore.store.case import Case
from mmcore.store.scores import Provisional, StoredScore
from mmcore.store.vectors import VectorStore
from mmcore.workbench import checkpoints, jobs
from mmcore.workbench.checkpoints import Choice

_FEWEST_WORTH_A_FIRST_PASS = 200
_LISTED_AT_ONCE = 50_000
_FIRST_CHUNK, _LARGEST_CHUNK = 64, 1024
_PHOTOS_A_CHUNK = 256


class _Chunk(NamedTuple):
    records: list[Record]
    revisions: tuple[int, ...]
    progress: Progress


def waiting(case: Case, kind: Kind) -> int:
    """How many records still lack a score from the active checkpoint."""
    return records.counts(case).get(kind.name, 0) - scores.count(case, checkpoints.active(case, kind).hash)


def _waiting_by_kind(case: Case) -> dict[Kind, int]:
    return {kind: count for kind in KINDS.values() if (count := waiting(case, kind))}


def start(case: Case) -> None:
    if _waiting_by_kind(case):
        jobs.start(case, "score", "Scoring records")


def score_task(case: Case, progress: Progress) -> str:
    """Asks again after each pass, so that records and checkpoints that came meanwhile are not missed."""
    from mmcore.workbench import overview

    done = 0
    while counts := _waiting_by_kind(case):
        chosen = [checkpoints.active(case, kind) for kind in counts]
        large = [choice for choice in chosen if _not_encoded(case, choice) >= _FEWEST_WORTH_A_FIRST_PASS]
        for choice in large:
            _by_single_words(case, choice, progress)
        for choice in large:
            _by_text(case, choice, progress)
        for choice in chosen:
            _in_full(case, choice, progress)
            overview.lasting_facts(case, choice.kind)
        done += sum(counts.values())
    return f"Scored {counted(done, 'record')}."


def _not_encoded(case: Case, choice: Choice) -> int:
    """A retrained checkpoint finds its forerunner's vectors, and so is done as soon as any first pass."""
    alike = (c for c in checkpoints.available(case, choice.kind) if c.card.config == choice.card.config)
    return records.counts(case)[choice.kind.name] - max(
        (scores.count(case, c.hash) for c in alike), default=0
    )


def _by_single_words(case: Case, choice: Choice, progress: Progress) -> None:
    from mmcore.analysis.scoring import by_single_words

    if choice.card.shape.shortcuts:
        for chunk in _chunks(case, choice, Provisional.WORDS, "First ranking, by single words", progress):
            values = by_single_words(choice.load(progress), chunk.records)
            _note(case, choice, Provisional.WORDS, chunk.records, values)


def _by_text(case: Case, choice: Choice, progress: Progress) -> None:
    """Photos can only raise these scores."""
    from mmcore.analysis.scoring import score_records

    if choice.card.reads_photos:
        cache = VectorStore(case.folder)
        for chunk in _chunks(case, choice, Provisional.TEXT, "Ranking by text", progress):
            texts = [replace(record, photos={}) for record in chunk.records]
            found = list(score_records(choice.load(progress), texts, cache, chunk.progress))
            _note(case, choice, Provisional.TEXT, chunk.records, [score.value for score in found])
            whole = [at for at, record in enumerate(chunk.records) if not record.photos]
            stored = [StoredScore(chunk.records[at].key, found[at].value, found[at].note) for at in whole]
            scores.add(case, choice.hash, stored, [chunk.revisions[at] for at in whole])


def _in_full(case: Case, choice: Choice, progress: Progress) -> None:
    from mmcore.analysis.scoring import score_records

    cache = VectorStore(case.folder)
    for chunk in _chunks(case, choice, None, f"Scoring {choice.kind.name}s", progress):
        found = score_records(choice.load(progress), chunk.records, cache, chunk.progress)
        stored = [StoredScore(r.key, s.value, s.note) for r, s in zip(chunk.records, found, strict=True)]
        scores.add(case, choice.hash, stored, chunk.revisions)


def _note(
    case: Case, choice: Choice, basis: Provisional, of: list[Record], values: list[float | None]
) -> None:
    scores.add_provisional(case, choice.hash, basis, zip((record.key for record in of), values, strict=True))


def _named(stage: str, progress: Progress) -> Progress:
    return lambda _, fraction: progress(stage, fraction)


def _chunks(
    case: Case, choice: Choice, basis: Provisional | None, stage: str, progress: Progress
) -> Iterator[_Chunk]:
    """Highest provisional priority first. They start small, so that the top of the ranking comes soon."""
    total, done, size = waiting(case, choice.kind), 0, _FIRST_CHUNK
    while todo := scores.unscored(case, choice.kind, choice.hash, basis, _LISTED_AT_ONCE):
        while todo:
            if checkpoints.active(case, choice.kind).hash != choice.hash:
                return
            keys, revisions = zip(*todo[:size], strict=True)
            del todo[:size]
            choice.load(progress)
            report = part_of(progress, done, len(keys), max(total, done + len(keys)))
            report(stage, 0.0)
            found = records.all_with_keys(case, keys)
            yield _Chunk(found, revisions, report if basis is None else _named(stage, report))
            done += len(keys)
            photos = sum(len(each) for record in found for each in record.photos.values())
            is_slow = basis is None and choice.card.reads_photos and photos > _PHOTOS_A_CHUNK
            size = size if is_slow else min(2 * size, _LARGEST_CHUNK)
