"""Each record's present label and score, and filters on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from mmcore.analysis.hashtags.posts import Posts
from mmcore.records import Kind
from mmcore.store import records, scores, standing
from mmcore.store.case import Case
from mmcore.store.memory import remembered
from mmcore.workbench.checkpoints import Choice
from mmcore.workbench.overview import NO_LABEL, VERDICTS, verdicts


def of(case: Case, choice: Choice) -> pd.DataFrame:
    """By key: `verdict` (one of VERDICTS), `score` (not a number where there is none) and `flagged`."""

    def work_out() -> pd.DataFrame:
        found = scored(case, choice)  # an import may add records between these two lines
        return found.assign(verdict=verdicts(case, _numbers(case, choice.kind).to_numpy()[: len(found)]))

    return remembered(case, f"standings of {choice.kind.name}s", version(case, choice), work_out)


def version(case: Case, choice: Choice) -> tuple[object, ...]:
    """Changes whenever `of` would."""
    return *scored_version(case, choice), records.version(case)


def scored(case: Case, choice: Choice) -> pd.DataFrame:
    """The part of `of` that no verdict changes."""

    def work_out() -> pd.DataFrame:
        numbers, found = _numbers(case, choice.kind), scores.by_number(case, choice.hash)
        values = np.array(list(map(found.get, numbers.tolist())), dtype=float)
        return pd.DataFrame({"score": values, "flagged": values >= choice.threshold}, numbers.index)

    return remembered(case, f"scores of {choice.kind.name}s", scored_version(case, choice), work_out)


def scored_version(case: Case, choice: Choice) -> tuple[object, ...]:
    content = standing.content_version(case, choice.kind)
    return choice.hash, choice.threshold, content, scores.count(case, choice.hash)


def unlabelled(case: Case, kind: Kind, keys: Sequence[str]) -> list[str]:
    """Those of the kind among these, in import order."""
    numbers = _numbers(case, kind)
    places = np.sort(numbers.index.get_indexer(keys))
    among = numbers.iloc[places[places >= 0]]
    return among.index[verdicts(case, among.to_numpy()) == NO_LABEL].tolist()


def _numbers(case: Case, kind: Kind) -> pd.Series:
    def work_out() -> pd.Series:
        keys = standing.keys(case, kind)
        return pd.Series(list(keys), pd.Index(list(keys.values()), name="key", dtype=str), dtype=int)

    return remembered(case, f"numbers of {kind.name}s", records.version(case)[0], work_out)


@dataclass(frozen=True)
class Filter:
    """A limit on dates or scores leaves out the records that have none."""

    days: tuple[date, date] | None = None
    scores: tuple[float, float] | None = None
    verdicts: tuple[str, ...] = ()
    flagged_only: bool = False

    def apply(self, posts: Posts, standings: pd.DataFrame) -> Posts:
        table = posts.table.join(standings, on="key")
        chosen = table["verdict"].isin(self.verdicts or VERDICTS)
        if self.days:
            chosen &= table["day"].between(*map(pd.Timestamp, self.days))
        if self.scores:
            chosen &= table["score"].between(*self.scores)
        return posts.only(chosen & table["flagged"] if self.flagged_only else chosen)
