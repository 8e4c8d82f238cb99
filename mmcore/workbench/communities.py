"""Hashtag communities of any source, and a case's survey of its tags, kept until records are added."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mmcore.analysis.hashtags import sunbursts
from mmcore.analysis.hashtags.communities import Communities, find_communities
from mmcore.analysis.hashtags.posts import Posts
from mmcore.content.drugs import Addition, Vocabulary
from mmcore.content.hashtags import tag_words
from mmcore.content.place_tags import places_in
from mmcore.progress import Progress, silent
from mmcore.records import KINDS, Kind, Record
from mmcore.store import caches, records
from mmcore.store.case import Case
from mmcore.workbench import jobs

_FORMAT = 1
_SURVEYED_AT_ONCE = 1000
_DRUG_WORDS = "drug_words"


@dataclass(frozen=True)
class Survey:
    found: Communities
    details: pd.DataFrame
    """By tag: `betweenness`, `clustering`, its `words` with spaces between, and whether it `is_place`."""
    places: pd.DataFrame
    is_current: bool
    drugs: pd.DataFrame
    explained_tags: list[str]
    """Those that name a place or are in the vocabulary, and so are no new slang."""
    version: object


def of_records(found: Iterable[Record]) -> Communities:
    return find_communities(Posts.of(found))


def gexf(found: Communities, measures: pd.DataFrame) -> bytes:
    import networkx

    stream = io.BytesIO()
    networkx.write_gexf(found.graph(measures[["betweenness", "clustering"]]), stream)
    return stream.getvalue()


def vocabulary(case: Case | None) -> Vocabulary:
    return Vocabulary(added_drug_words(case) if case else ())


def added_drug_words(case: Case) -> list[Addition]:
    return [Addition(*row) for row in case.setting(_DRUG_WORDS, [])]


def set_drug_words(case: Case, additions: Sequence[Addition]) -> None:
    Vocabulary(additions)  # refuses an incomplete row
    case.change_setting(_DRUG_WORDS, list(dict.fromkeys(additions)))


def survey(case: Case, kind: Kind) -> Survey | None:
    """A small case is surveyed on the spot. A large one gets a job, and meanwhile its last survey or None."""
    last = kept(case, kind)
    if last and last.is_current:
        return last
    if records.counts(case).get(kind.name, 0) <= _SURVEYED_AT_ONCE:
        survey_task(case, silent, kind.name)
        return kept(case, kind)
    jobs.start_once(case, "survey_tags", "Surveying hashtags", kind=kind.name)
    return last


def survey_task(case: Case, progress: Progress, kind: str) -> str:
    version = _version(case, KINDS[kind])
    progress("Finding communities", 0.0)
    found = of_records(records.of_kind(case, KINDS[kind]))
    progress("Measuring the network", 0.3)
    details = found.measures()
    progress("Looking up places", 0.7)
    details["words"] = [" ".join(tag_words(tag)) for tag in details.index]
    details["is_place"] = [bool(places_in(tag)) for tag in details.index]
    parts = {
        "version": version,
        **vars(found.posts),
        **{name: getattr(found, name) for name in ("tags", "edges", "names", "modularity")},
        "details": details,
        "places": sunbursts.place_uses(found.posts),
    }
    caches.save(case, f"hashtags-{kind}", parts)
    kept(case, KINDS[kind])  # names the drugs here, so that no click has to
    return counts_sentence(found)


def counts_sentence(found: Communities) -> str:
    return f"Hashtags: {len(found.tags):,}. Communities: {len(found.names):,}."


def _version(case: Case, kind: Kind) -> list[int]:
    return [_FORMAT, records.counts(case).get(kind.name, 0)]


def kept(case: Case, kind: Kind) -> Survey | None:
    """The last survey, which records that came since may have outdated."""
    parts = caches.load(case, f"hashtags-{kind.name}")
    if not parts or parts["version"][0] != _FORMAT:
        return None
    posts = Posts(parts["table"], parts["uses"])
    found = Communities(posts, parts["tags"], parts["edges"], parts["names"], parts["modularity"])
    version = [kind.name, parts["version"], case.setting(_DRUG_WORDS, [])]
    named = caches.load(case, name := f"drugs-{kind.name}")
    if not named or named["version"] != version:
        named = {"version": version, **_drugs_named(posts, parts["details"], vocabulary(case))}
        caches.save(case, name, named)
    return Survey(found, parts["details"], parts["places"], parts["version"] == _version(case, kind), **named)


def _drugs_named(posts: Posts, details: pd.DataFrame, known: Vocabulary) -> dict[str, Any]:
    rows = details[["words", "is_place"]].itertuples()
    explained = [tag for tag, words, is_place in rows if is_place or known.in_tag(tag, tuple(words.split()))]
    return {
        "drugs": sunbursts.drug_uses(posts, details["words"].to_dict(), known),
        "explained_tags": explained,
    }
