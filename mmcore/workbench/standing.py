"""Each record's present label and score, and filters on them."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from mmcore.analysis.hashtags.posts import Posts
from mmcore.store import records, scores, standing
from mmcore.store.case import Case
from mmcore.workbench.checkpoints import Choice
from mmcore.workbench.overview import VERDICTS, verdicts


def of(case: Case, choice: Choice) -> pd.DataFrame:
    """By key: `verdict` (one of VERDICTS), `score` (not a number where there is none) and `flagged`."""
    keys, scored = standing.keys(case, choice.kind), scores.by_number(case, choice.hash)
    values = np.array(list(map(scored.get, keys)), dtype=float)
    columns = {"verdict": verdicts(case, np.fromiter(keys, int)), "score": values}
    return pd.DataFrame(
        columns | {"flagged": values >= choice.threshold},
        pd.Index(list(keys.values()), name="key", dtype=str),
    )


def version(case: Case, choice: Choice) -> tuple[object, ...]:
    """Changes whenever `of` would."""
    content = standing.content_version(case, choice.kind)
    return choice.hash, choice.threshold, records.version(case), content, scores.count(case, choice.hash)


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
