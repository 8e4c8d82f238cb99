"""The commands as Python functions. A source is a path or a data frame with the native table's columns."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from mmcore.errors import LeadlightError
from mmcore.models.card import Card
from mmcore.records import KINDS, Kind
from mmcore.store.case import Case
from mmcore.store.faults import in_plain_words
from mmcore.store.receipts import Receipt
from mmcore.views import report
from mmcore.workbench import (
    annotations,
    collecting,
    experiments,
    importing,
    linking,
    maps,
    scoring,
    searching,
    sources,
    training,
    verifying,
)
from mmcore.workbench import communities as tag_communities
from mmcore.workbench.dossier import Scope
from mmcore.workbench.scoring import Model
from mmcore.workbench.sources import Source

if TYPE_CHECKING:
    import networkx


def _kind(name: str | None) -> Kind | None:
    if name is not None and name not in KINDS:
        raise LeadlightError(f"There is no kind {name!r}; choose {' or '.join(KINDS)}.")
    return KINDS[name] if name else None


def _load(source: Source, kind: str | None, *, spooled: bool = False) -> sources.Loaded:
    loaded = sources.load(source, _kind(kind), spooled=spooled)
    for problem in loaded.problems:
        warnings.warn(problem, stacklevel=4)
    return loaded


@in_plain_words()
def score(
    source: Source, model: Model = None, *, kind: str | None = None, scheduler: str | None = None
) -> pd.DataFrame:
    """The columns `id`, `score`, `flagged`, `model` and `note`, in input order."""
    results = scoring.score_source(_load(source, kind, spooled=True), model, scheduler=scheduler)
    rows = [tuple(result.row().values()) for result in results]
    return pd.DataFrame(rows, columns=scoring.COLUMNS).astype({"score": float})


@in_plain_words()
def explain(
    source: Source, id: str | None = None, model: Model = None, *, kind: str | None = None
) -> dict[str, Any]:
    """What `leadlight explain --json` prints."""
    return scoring.explain_source(_load(source, kind, spooled=True), id, model)


@in_plain_words()
def evaluate(source: Source, model: Model = None, *, kind: str | None = None) -> dict[str, Any]:
    """What `leadlight evaluate --json` prints."""
    return scoring.evaluate_source(_load(source, kind), model)


@in_plain_words()
def train(
    source: Source,
    out: str | Path,
    *,
    preset: str = "fast",
    seed: int = 0,
    device: str | None = None,
    text_encoder: str | None = None,
    image_encoder: str | None = None,
    fine_tune: bool = False,
    kind: str | None = None,
) -> Card:
    """Train afresh, save the checkpoint in `out`, and return its card."""
    options = training.Options(preset, seed, device, text_encoder, image_encoder, fine_tune)
    return training.train_source(_load(source, kind), Path(out), _origin(source), options)


@in_plain_words()
def retrain(source: Source, out: str | Path, *, seed: int = 0, kind: str | None = None) -> Card:
    """Adjust the starter to the source's labels, save the checkpoint in `out`, and return its card."""
    return training.retrain_source(_load(source, kind), Path(out), _origin(source), seed)


@in_plain_words()
def experiment(
    source: Source,
    out: str | Path,
    *,
    preset: str = "paper",
    only: Sequence[str] = (),
    seeds: int = 3,
    fine_tune: bool = False,
    dev: "Source | None" = None,
    test: "Source | None" = None,
    keywords: Sequence[str] = (),
    device: str | None = None,
    kind: str | None = None,
) -> pd.DataFrame:
    """Run the papers' tables into the folder `out`, and return its `results.csv`."""
    plan = experiments.Plan(preset, [only] if isinstance(only, str) else only, seeds, fine_tune, keywords)
    own_dev, own_test = (None if part is None else _load(part, kind) for part in (dev, test))
    return experiments.run_experiment(
        _load(source, kind), Path(out), _origin(source), plan, dev=own_dev, test=own_test, device=device
    ).results


@in_plain_words()
def import_records(
    *source: Source, case: str | Path, kind: str | None = None, dates: str | None = None
) -> Receipt:
    """Add records to a case, which is made if it is new."""
    with Case(Path(case), create=True) as opened:
        return importing.import_sources(opened, source, kind=kind, dates=dates)


@in_plain_words()
def export(
    case: str | Path,
    out: str | Path,
    *,
    group: int | None = None,
    id: str | None = None,
    redacted: bool = False,
    photos: bool = True,
    score: bool = True,
) -> None:
    """By the ending of `out`: a table, or a report or evidence bundle on the case, a group or a record."""
    with Case(Path(case)) as opened:
        report.export(opened, Path(out), Scope(group, id), redacted=redacted, with_photos=photos, score=score)


@in_plain_words()
def verdicts(case: str | Path) -> pd.DataFrame:
    """Every verdict with its reviewer, time, reasons and note."""
    with Case(Path(case)) as opened:
        return annotations.table(opened)


@in_plain_words()
def agreement(case: str | Path, *, kind: str | None = None, blind_only: bool = False) -> dict[str, Any]:
    """What `leadlight agreement --json` prints."""
    with Case(Path(case)) as opened:
        return annotations.measure_agreement(opened, _kind(kind), blind_only=blind_only)


@in_plain_words()
def communities(source: Source, *, kind: str | None = None) -> dict[str, Any]:
    """What `leadlight communities --json` prints."""
    return tag_communities.of_records(_load(source, kind).records).summary()


@in_plain_words()
def hashtag_graph(source: Source, *, kind: str | None = None) -> "networkx.Graph":
    """The weighted graph of tags used together, with each tag's counts, community and measures."""
    found = tag_communities.of_records(_load(source, kind).records)
    return found.graph(found.measures())


@in_plain_words()
def map(
    source: Source,
    method: str = "umap",
    features: str = "fused",
    model: Model = None,
    *,
    kind: str | None = None,
) -> pd.DataFrame:
    """The columns `id`, `x` and `y`, in input order."""
    return maps.map_source(_load(source, kind), method, features, model)


@in_plain_words()
def collect(
    archive: "Source | None" = None,
    *,
    case: str | Path,
    seeds: Sequence[str] | None = None,
    accounts: int | None = None,
    afresh: bool = False,
    dates: str | None = None,
) -> dict[str, Any]:
    """What `leadlight collect --json` prints. What is not given stays as it was last time."""
    with Case(Path(case), create=archive is not None) as opened:
        return collecting.collect(opened, archive, seeds, accounts, dates=dates, afresh=afresh)


@in_plain_words()
def link(source: Source, *, kind: str | None = None) -> pd.DataFrame:
    """The columns `id`, `group` and `reasons`, in input order."""
    return pd.DataFrame(linking.link_source(_load(source, kind)), columns=linking.COLUMNS)


@in_plain_words()
def search(
    source: Source, words: str = "", *, photo: str | Path | None = None, limit: int | None = None
) -> pd.DataFrame:
    """The columns `id`, `match` and `text`, for each record with the words, the contact or the photo."""
    wanted = searching.wanted_from(words, photo)
    found = searching.search_source(source, wanted, limit, lambda other: _load(other, None))
    return pd.DataFrame([hit.row() for hit in found.hits], columns=searching.COLUMNS)


@in_plain_words()
def verify(target: str | Path) -> list[str]:
    """A sentence for each thing that has changed in a case or an evidence bundle; none if it is intact."""
    return verifying.verify(Path(target)).faults


def _origin(source: Source) -> str:
    return Path(sources.name_of(source)).name
