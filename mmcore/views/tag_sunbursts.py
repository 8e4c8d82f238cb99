"""The three sunbursts, each beside the posts of the wedge that was clicked."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mmcore.analysis.hashtags import sunbursts, trends
from mmcore.analysis.hashtags.sunbursts import Wedge
from mmcore.content.drugs import Addition
from mmcore.content.hashtags import typed_tags
from mmcore.views import tag_charts
from mmcore.views.charts import clicked
from mmcore.views.shell import friendly_errors, plain
from mmcore.views.tables import picked_row
from mmcore.views.tag_scene import Scene
from mmcore.workbench import communities

_TAGS_OFFERED = 2000
_TAGS_KEPT = "tags_kept"
_ALL_POSTS, _ALL_DRUGS = "All posts", "Any drug"


class _Burst(NamedTuple):
    wedges: list[Wedge]
    figure: go.Figure


def drugs(scene: Scene) -> None:
    burst = _burst(scene, "drugs", partial(sunbursts.by_drug, scene.posts, scene.drugs), _tags_kept())
    _explore(scene, burst, "drugs", "No tag here names a known drug. You can add your own words below.")
    st.caption("People who use, report on or recover from a drug share its tags. A wedge is no evidence.")
    with st.expander("Your own drug words"), st.form("drug_words", border=False), friendly_errors():
        st.caption("A word also counts inside longer tags. Only a new drug needs a class.")
        added = pd.DataFrame(
            communities.added_drug_words(scene.case), columns=["Word", "Drug", "Class"], dtype=str
        )
        edited = st.data_editor(added, num_rows="dynamic", hide_index=True, placeholder="")
        st.caption(f"Known drugs: {plain('; '.join(scene.vocabulary.classes))}")
        if st.form_submit_button("Save words"):
            rows = edited.fillna("").to_numpy()
            communities.set_drug_words(scene.case, [Addition(*row) for row in rows if any(row)])
            st.rerun()


def places(scene: Scene) -> None:
    by_drug = scene.once("posts by drug", lambda: _posts_by_drug(scene))
    common = scene.counts["posts"].nlargest(_TAGS_OFFERED).index
    options = [*[_ALL_DRUGS] * bool(len(by_drug)), _ALL_POSTS, *by_drug.index, *(f"#{tag}" for tag in common)]
    chosen = st.selectbox("Drug or hashtag", options, accept_new_options=True, width=360)
    groups = {
        _ALL_POSTS: scene.posts.table.index,
        _ALL_DRUGS: scene.drugs["post"].unique(),
        **by_drug.to_dict(),
    }
    wanted = groups[chosen] if chosen in groups else scene.posts.carrying(typed_tags(chosen))

    def by_place(title: str) -> list[Wedge]:
        posts = scene.posts.only(scene.posts.table.index.isin(wanted))
        return sunbursts.by_place(posts, scene.survey.places, title)

    wedges = (burst := _burst(scene, "places", by_place, chosen)).wedges
    _explore(scene, burst, "places", "None of these posts names a known place, in a tag or as its location.")
    if wedges:
        st.caption(
            f"{len(wedges[0].posts):,} of these {len(wanted):,} posts name a place, "
            "in a tag or as their location. That is what a post claims, not where anybody is. "
            "Place names: GeoNames (CC BY 4.0)."
        )


def _posts_by_drug(scene: Scene) -> pd.Series:
    return scene.drugs.groupby("drug")["post"].unique().sort_values(key=lambda posts: -posts.map(len))


def groups(scene: Scene) -> None:
    found = scene.survey.found
    burst = _burst(scene, "communities", partial(sunbursts.by_community, scene.posts, found), _tags_kept())
    chosen = _explore(scene, burst, "groups", "")
    st.subheader("Accounts that share rarer tags")
    titles = found.titles[sorted(found.tags["community"][scene.counts.index].unique())].tolist()
    branch = next(wedge.label for wedge in burst.wedges if wedge.id.split("/") == chosen.split("/")[:2])
    title = st.selectbox(
        "In the community", titles, titles.index(branch) if branch in titles else 0, width=480
    )
    members = found.tags.index[found.titles[found.tags["community"]] == title]
    pairs = scene.once("pairs", lambda: trends.rare_tag_pairs(scene.posts, members), title)
    if pairs.empty:
        st.caption("No two named accounts share a rare tag of this community.")
        return
    st.caption("Tags that only a few accounts use. Sharing one is a reason to look, not a link. Click a row.")
    pairs = pairs.set_axis(pairs["first"] + " and " + pairs["second"])
    shown = pairs.drop(columns="posts").set_axis(["Account", "Other account", "Rare tags of both"], axis=1)
    if both := picked_row(shown, shown.index, "pairs"):
        scene.show(pairs["posts"][[both]].iloc[0], both, "pair")


def _tags_kept() -> int:
    """From the field under the chart."""
    return st.session_state.get(_TAGS_KEPT, sunbursts.TAGS_KEPT)


def _burst(scene: Scene, name: str, wedges_for: Callable[[Any], list[Wedge]], setting: object) -> _Burst:
    def work_out() -> _Burst:
        wedges = wedges_for(setting)
        return _Burst(wedges, tag_charts.sunburst(wedges))

    return scene.once(f"sunburst of {name}", work_out, setting)


def _explore(scene: Scene, burst: _Burst, key: str, when_empty: str) -> str:
    """Gives the id of the wedge that was clicked, or of the whole."""
    wedges, figure = burst
    if not wedges:
        st.info(when_empty, icon=":material/lightbulb:")
        return ""
    left, right = st.columns([6, 5], gap="small")
    with left:
        chosen = clicked(figure, key, "id", config={})
        st.caption(
            "Click a wedge to list its posts. Numbers count posts, and a post can be in several wedges. "
            "Sizes count accounts, so posting more often does not grow a wedge."
        )
        if any(wedge.label.startswith("#") for wedge in wedges[1:]):
            st.number_input(
                "Tags shown in each branch", 1, 50, sunbursts.TAGS_KEPT, key=_TAGS_KEPT, width=200
            )
    wedge = next((wedge for wedge in wedges if wedge.id in chosen), wedges[0])
    with right:
        scene.show(wedge.posts, wedge.label, key)
    return wedge.id
