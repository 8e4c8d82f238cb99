"""Feature maps of any source, and of a case, where they are drawn by a job and kept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from mmcore.analysis.maps import words
from mmcore.analysis.maps.layout import Method, lay_out, unit
from mmcore.content.folding import Reading
from mmcore.errors import LeadlightError
from mmcore.progress import Progress, silent
from mmcore.records import ACCOUNT, KINDS, Kind, Record
from mmcore.store import caches, records, standing
from mmcore.store.case import Case
from mmcore.workbench import checkpoints, communities, jobs
from mmcore.workbench.checkpoints import Choice
from mmcore.workbench.scoring import Model, only_kind, vector_cache
from mmcore.workbench.sources import Loaded

METHODS = {"umap": "UMAP", "tsne": "t-SNE"}
FUSED = "fused"
_FIGURE_4 = {
    "words": "Words used",
    "keywords": "Expert keywords",
    "word-vectors": "Average word meaning",
    "visual": "All photos",
}
_FORMAT = 2
_LENGTH = 32_767
"""Of a kept vector. NumPy is much quicker with whole numbers of 16 bits than with fractions of as many."""
_SKETCHED = 600


@dataclass(frozen=True)
class Map:
    points: pd.DataFrame
    """By key: `account`, `x`, `y`, `cluster`. A record without a place has no `x` and `y`."""
    cluster_words: list[str]
    vectors: np.ndarray
    """Of length _LENGTH, in the order of `points`; kept for the fused map only."""
    version: list[Any]

    @property
    def placed(self) -> pd.DataFrame:
        return self.points.dropna(subset="x") if self.points["x"].hasnans else self.points


def feature_sets(kind: Kind) -> dict[str, str]:
    """What can be mapped, with its title."""
    return {FUSED: "Everything", **{slot.name: slot.title for slot in kind.slots}, **_FIGURE_4}


def map_source(
    loaded: Loaded, method: str, features: str, model: Model = None, progress: Progress = silent
) -> pd.DataFrame:
    """`id`, `x` and `y` in input order. A case's own map is reused, or kept."""
    kind, case = only_kind(loaded), loaded.case
    for what, asked, offered in (("method", method, METHODS), ("feature set", features, feature_sets(kind))):
        if asked not in offered:
            raise LeadlightError(
                f"There is no {what} {asked!r} for {kind.name}s; choose {', '.join(offered)}."
            )
    choice = checkpoints.choose(model, [kind], case)[kind]
    if case and model is None:
        drawn = _drawn_for(case, choice, features, method, progress)
    else:
        drawn = _draw(case, choice, loaded.records, features, method, progress)
    places = drawn.points.loc[[record.key for record in loaded.records], ["x", "y"]].round(4)
    return pd.DataFrame({"id": [record.id for record in loaded.records], **places.to_dict("list")})


def kept(case: Case, kind: Kind, features: str, method: str) -> Map | None:
    """The last one drawn, which records or a checkpoint that came since may have outdated."""
    parts = caches.load(case, f"map-{kind.name}-{features}-{method}")
    return Map(**parts) if parts and parts["version"][0] == _FORMAT else None


def is_current(case: Case, choice: Choice, features: str, drawn: Map | None) -> bool:
    return drawn is not None and drawn.version == version_for(case, choice, features)


def start_job(case: Case, kind: Kind, features: str, method: str) -> None:
    jobs.start_once(case, "map", "Drawing the map", kind=kind.name, features=features, method=method)


def map_task(case: Case, progress: Progress, kind: str, features: str, method: str) -> str:
    drawn = _drawn_for(case, checkpoints.active(case, KINDS[kind]), features, method, progress)
    return f"Records on the map: {len(drawn.placed):,}."


def sketch(case: Case, kind: Kind) -> Map:
    """A flat map of a sample's words, to look at while the real one is drawn."""
    version = [_FORMAT, *standing.content_version(case, kind)]
    drawn = kept(case, kind, "words", "pca")
    if drawn is None or drawn.version != version:
        sample = list(standing.sample(case, kind, _SKETCHED))
        bags = words.Bags.of(words.readings(sample))
        drawn = _finish(sample, bags.vectors(), bags, "pca", version, silent, keep_vectors=False)
        caches.save(case, f"map-{kind.name}-words-pca", vars(drawn))
    return drawn


@dataclass(frozen=True)
class Neighbourhood:
    drawn: Map
    likeness: pd.Series
    """By key, the most alike first: the cosine of the fused vectors."""
    place: tuple[float, float]


def neighbourhood(case: Case, record: Record, most: int) -> Neighbourhood | None:
    """None without a fused map by the checkpoint in use. A record not on it lies at its nearest."""
    choice = checkpoints.active(case, record.kind)
    maps = (kept(case, record.kind, FUSED, method) for method in METHODS)
    usable = [drawn for drawn in maps if drawn and drawn.version[1] == choice.hash and len(drawn.placed)]
    if not usable:
        return None
    drawn = max(usable, key=lambda drawn: len(drawn.points))
    is_on_map = record.key in drawn.points.index
    if is_on_map:
        vector = drawn.vectors[drawn.points.index.get_loc(record.key)]
    else:
        detector = choice.load().detector
        from mmcore.analysis.maps.features import fused

        vector = shortened(fused(detector, [record]))[0]
    if not vector.any():
        return None
    cosines = np.einsum("ij,j", drawn.vectors, vector.astype(np.float32)) / _LENGTH**2
    others = drawn.points["x"].notna() & (drawn.points.index != record.key)
    likeness = pd.Series(cosines, drawn.points.index)[others].nlargest(most)
    x, y = drawn.points.loc[record.key if is_on_map else likeness.index[0], ["x", "y"]]
    return Neighbourhood(drawn, likeness, (x, y))


def version_for(case: Case | None, choice: Choice, features: str) -> list[Any]:
    if case is None:
        return []
    lists = [case.setting("keywords", []), list(map(list, communities.added_drug_words(case)))]
    return [
        _FORMAT,
        choice.hash,
        standing.content_version(case, choice.kind),
        lists * (features == "keywords"),
    ]


def _drawn_for(case: Case, choice: Choice, features: str, method: str, progress: Progress) -> Map:
    drawn = kept(case, choice.kind, features, method)
    if drawn is None or not is_current(case, choice, features, drawn):
        drawn = _draw(case, choice, records.of_kind(case, choice.kind), features, method, progress)
        caches.save(case, f"map-{choice.kind.name}-{features}-{method}", vars(drawn))
    return drawn


def _draw(
    case: Case | None, choice: Choice, found: Iterable[Record], features: str, method: str, progress: Progress
) -> Map:
    version = version_for(case, choice, features)
    distinct = sorted({record.key: record for record in found}.values(), key=lambda record: record.key)
    progress("Reading words", 0.0)
    read = words.readings(distinct)
    bags = words.Bags.of(read)
    vectors = (
        bags.vectors() if features == "words" else _vectors(case, choice, distinct, read, features, progress)
    )
    return _finish(
        distinct, vectors, bags, cast(Method, method), version, progress, keep_vectors=features == FUSED
    )


def _finish(
    found: Sequence[Record],
    vectors: np.ndarray,
    bags: words.Bags,
    method: Method,
    version: list[Any],
    progress: Progress,
    *,
    keep_vectors: bool,
) -> Map:
    layout = lay_out(vectors, method, progress)
    points = pd.DataFrame(layout.points, [record.key for record in found], ["x", "y"])
    points = points.assign(account=[record.account for record in found], cluster=layout.clusters)
    short = shortened(vectors) if keep_vectors else np.zeros(0)
    return Map(points, bags.telling_words(layout.clusters), short, version)


def shortened(vectors: np.ndarray) -> np.ndarray:
    return (_LENGTH * unit(vectors)).astype(np.int16)


def _vectors(
    case: Case | None,
    choice: Choice,
    found: Sequence[Record],
    read: Sequence[Reading],
    name: str,
    progress: Progress,
) -> np.ndarray:
    from mmcore.analysis.maps import features

    cache, slot = vector_cache(case), next((slot for slot in choice.kind.slots if slot.name == name), None)
    if name == "keywords":
        keywords = case.setting("keywords", []) if case else []
        return features.expert_keywords(found, read, communities.vocabulary(case), keywords)
    if name == FUSED:
        return features.fused(choice.load(progress).detector, found, cache, progress)
    if name == "word-vectors":
        detector = choice.load(progress).detector
        progress("Learning what the words mean", 0.0)
        return features.average_word_vectors(detector, read)
    # A checkpoint that reads no photos, or no text, borrows the encoder of the starter that reads both.
    can_read = any(each.is_text == bool(slot and slot.is_text) for each in choice.card.config.read_slots)
    detector = (choice if can_read else checkpoints.starter(ACCOUNT)).load(progress).detector
    if slot:
        return features.of_slot(detector, found, slot, cache, progress)
    return features.visual(detector, found, cache, progress)
