"""What the views of the Communities page share: the filters, and the posts that pass them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import streamlit as st

from mmcore.analysis.hashtags.posts import Posts
from mmcore.content.drugs import Vocabulary
from mmcore.phrases import counted
from mmcore.records import Kind
from mmcore.store.case import Case
from mmcore.store.memory import Value, remembered
from mmcore.views.selections import show_selection
from mmcore.workbench import checkpoints, communities, standing
from mmcore.workbench.checkpoints import Choice
from mmcore.workbench.communities import Survey
from mmcore.workbench.overview import VERDICTS


@dataclass(frozen=True)
class Scene:
    case: Case
    choice: Choice
    survey: Survey
    posts: Posts
    version: object
    """Changes whenever `posts` or the drug words do."""

    def once(self, name: str, work_out: Callable[[], Value], *settings: object) -> Value:
        """Worked out again only when the scene or the settings change."""
        return remembered(self.case, name, (self.version, settings), work_out)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return communities.vocabulary(self.case)

    @property
    def drugs(self) -> pd.DataFrame:
        uses = self.survey.drugs
        return self.once("drug uses", lambda: uses[uses["post"].isin(self.posts.table.index)])

    @property
    def counts(self) -> pd.DataFrame:
        return (
            self.once("tag counts", self.posts.counts)
            if self.is_filtered
            else self.survey.found.tags[["posts", "accounts"]]
        )

    @property
    def is_filtered(self) -> bool:
        return self.posts is not self.survey.found.posts

    @property
    def table(self) -> pd.DataFrame:
        """The posts with their standing."""

        def joined() -> pd.DataFrame:
            return self.posts.table.join(standing.of(self.case, self.choice), on="key")

        return self.once("posts with standing", joined, standing.version(self.case, self.choice))

    def show(self, posts: "Sequence[int] | np.ndarray", title: str, key: str) -> None:
        rows = self.table.loc[posts].set_index("key")
        show_selection(self.case, self.choice, rows, title, key)


def filtered_scene(case: Case, kind: Kind, survey: Survey) -> Scene:
    choice = checkpoints.active(case, kind)
    everything = survey.found.posts
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Filter", icon=":material/filter_list:"):
            chosen = _filter(everything.table["day"].dropna())
        is_filtered = chosen != standing.Filter()
        version = survey.version, chosen, is_filtered and standing.version(case, choice)
        posts = (
            remembered(case, "posts", version, lambda: chosen.apply(everything, standing.of(case, choice)))
            if is_filtered
            else everything
        )
        share = f"**{len(posts.table):,}** of " * is_filtered
        st.markdown(f"{share}{counted(len(everything.table), 'post')} with hashtags")
    return Scene(case, choice, survey, posts, version)


def _filter(days: pd.Series) -> standing.Filter:
    span = (days.min().date(), days.max().date()) if len(days) else None
    dates = st.date_input("Posted between", span, *span) if span else ()
    scores = st.slider("Review priority", 0.0, 1.0, (0.0, 1.0), 0.01)
    flagged_only = st.toggle("Only flagged posts")
    verdicts = st.pills("Label", VERDICTS, selection_mode="multi")
    return standing.Filter(
        dates if len(dates) == 2 and dates != span else None,
        scores if scores != (0, 1) else None,
        tuple(verdicts),
        flagged_only,
    )
