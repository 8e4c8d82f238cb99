"""The three sunbursts. Each wedge holds its posts, so what it says and what a click lists cannot differ."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmcore.analysis.hashtags.communities import Communities
from mmcore.analysis.hashtags.posts import Posts
from mmcore.content.drugs import Vocabulary
from mmcore.content.place_tags import places_in
from mmcore.content.places import Place, locate

TAGS_KEPT = 10
_BRANCHES_KEPT = 12


@dataclass(frozen=True)
class Wedge:
    id: str
    """The way to it by position, such as `0/2/1`, since labels can repeat."""
    parent: str
    label: str
    posts: np.ndarray
    accounts: int
    own_size: float
    """The part of its size that is in none of its children."""


def drug_uses(posts: Posts, words: Mapping[str, str], vocabulary: Vocabulary) -> pd.DataFrame:
    """The rows of `posts.uses` that name a drug, with `drug_class` and `drug`. `words` are each tag's."""
    rows = [
        (tag, *found)
        for tag, split in words.items()
        for found in vocabulary.in_tag(tag, tuple(split.split()))
    ]
    mentions = pd.DataFrame(rows, columns=["tag", "drug_class", "drug", "is_sure"])
    named = posts.uses.merge(
        mentions.astype({"tag": str, "drug_class": str, "drug": str, "is_sure": bool}), on="tag"
    )
    vouched = named.groupby(["post", "drug"])["is_sure"].transform("any")
    return named[vouched].drop(columns="is_sure").drop_duplicates()


def place_uses(posts: Posts) -> pd.DataFrame:
    """A row for each place of each post, by its tags and location: `post`, `country`, `state`, `city`."""
    by_tag = {tag: found for tag in posts.uses["tag"].unique() if (found := places_in(tag))}
    located = {text: place for text in posts.table["location"].unique() if text and (place := locate(text))}
    by_post: dict[int, set[Place]] = {
        post: {located[text]} for post, text in posts.table["location"].items() if text in located
    }
    for use in posts.uses[posts.uses["tag"].isin(list(by_tag))].itertuples():
        by_post.setdefault(use.post, set()).update(by_tag[use.tag])
    rows = [
        (post, place.country, place.state, place.city)
        for post, places in by_post.items()
        for place in places
        if place.city or not any(place.holds(other) for other in places - {place})
    ]
    return pd.DataFrame(sorted(rows), columns=["post", "country", "state", "city"]).astype({"post": int})


def by_drug(posts: Posts, drugs: pd.DataFrame, tags_kept: int = TAGS_KEPT) -> list[Wedge]:
    rings = [
        ("drug_class", "classes", _BRANCHES_KEPT),
        ("drug", "drugs", _BRANCHES_KEPT),
        ("tag", "tags", tags_kept),
    ]
    return _sunburst(posts, drugs.assign(tag="#" + drugs["tag"]), "All drugs", rings)


def by_place(posts: Posts, places: pd.DataFrame, title: str) -> list[Wedge]:
    rings = [("country", "countries"), ("state", "states"), ("city", "cities")]
    return _sunburst(posts, places, title, [(*ring, 2 * _BRANCHES_KEPT) for ring in rings])


def by_community(posts: Posts, found: Communities, tags_kept: int = TAGS_KEPT) -> list[Wedge]:
    places, tags = pd.factorize(posts.uses["tag"])
    titles = pd.array(found.titles[found.tags["community"][tags].to_numpy(dtype=int)], dtype=str)
    members = posts.uses.assign(community=titles.take(places), tag="#" + posts.uses["tag"])
    rings = [("community", "communities", _BRANCHES_KEPT), ("tag", "tags", tags_kept)]
    return _sunburst(posts, members, "All tags", rings)


Ring = tuple[str, str, int]
"""A column, what its values are called, and how many of them get a wedge of their own under each parent."""


def _sunburst(posts: Posts, members: pd.DataFrame, title: str, rings: Sequence[Ring]) -> list[Wedge]:
    members = members[["post", *(column for column, _, _ in rings)]]
    members = members.join(posts.table[["voice", "account"]], on="post", how="inner")
    return (
        list(_Burst(members, rings).wedges(np.arange(len(members)), "0", "", title, rings))
        if len(members)
        else []
    )


class _Burst:
    """Works on row numbers and plain arrays, since a sunburst has hundreds of wedges."""

    def __init__(self, members: pd.DataFrame, rings: Sequence[Ring]) -> None:
        self._posts, self._voices = members["post"].to_numpy(), members["voice"].to_numpy()
        self._is_named = (members["account"] != "").to_numpy()
        self._values = {column: pd.factorize(members[column], sort=True) for column, _, _ in rings}
        # Every voice has the same size, shared out among its leaves, however often it posts.
        is_first = ~members.duplicated(["voice", *self._values]).to_numpy()
        self._sizes = is_first / np.bincount(self._voices, is_first)[self._voices]

    def wedges(
        self, rows: np.ndarray, id: str, parent: str, label: str, rings: Sequence[Ring]
    ) -> Iterator[Wedge]:
        children = list(self._children(rows, rings))
        own_size = self._sizes[rows].sum() - sum(self._sizes[child].sum() for _, child, _ in children)
        accounts = len(pd.unique(self._voices[rows[self._is_named[rows]]]))
        yield Wedge(id, parent, label, np.sort(pd.unique(self._posts[rows])), accounts, max(own_size, 0.0))
        for number, (name, child, inner) in enumerate(children):
            yield from self.wedges(child, f"{id}/{number}", id, name, inner)

    def _children(
        self, rows: np.ndarray, rings: Sequence[Ring]
    ) -> Iterator[tuple[str, np.ndarray, Sequence[Ring]]]:
        if not rings:
            return
        (column, plural, kept), *outer = rings
        every, names = self._values[column]
        codes, blank = every[rows], 0 if names[0] == "" else -1
        voices, posts = (
            np.bincount(pd.unique(of[rows] * len(names) + codes) % len(names))
            for of in (self._voices, self._posts)
        )
        ranked = np.lexsort((-posts, -voices))
        ranked = ranked[(posts[ranked] > 0) & (ranked != blank)]
        for code in ranked[:kept]:
            yield names[code], rows[codes == code], outer
        if len(rest := ranked[kept:]):
            yield f"other {plural} ({len(rest):,})", rows[np.isin(codes, rest)], ()
        if (codes == blank).any():  # a city whose country has no states on record
            yield from self._children(rows[codes == blank], outer)
