"""Change over time, and candidates for new slang."""

import pandas as pd
import streamlit as st

from mmcore.analysis.hashtags import trends
from mmcore.content.drugs import Addition
from mmcore.views import case_charts
from mmcore.views.charts import clicked
from mmcore.views.shell import plain
from mmcore.views.tables import picked_row
from mmcore.views.tag_scene import Scene
from mmcore.workbench import communities, overview

_ROWS = 100
_CHANGES = {"new": "New", "rising": "Rising", "fading": "Fading"}


def over_time(scene: Scene) -> None:
    usual = trends.usual_cut(scene.posts)
    if usual is None:
        st.info("Change shows once there are posts from at least two days.", icon=":material/lightbulb:")
        return
    days = scene.posts.table["day"]
    cut = st.date_input("Compare before and since", usual, days.min(), days.max(), width=220)
    changed = scene.once("changes", lambda: trends.changes(scene.posts, cut or usual), cut)
    st.caption(
        "Numbers count accounts. Rising and fading tags at least doubled or halved their share. "
        "A change in what you captured looks just like a change in the market. Click a tag."
    )
    picked = []
    for column, (change, title) in zip(st.columns(len(_CHANGES)), _CHANGES.items(), strict=True):
        rows = changed[changed["change"] == change].head(_ROWS)
        with column:
            st.markdown(f"**{title}**")
            if rows.empty:
                st.caption("None.")
                continue
            table = pd.DataFrame({"Hashtag": rows.index, "Before": rows["before"], "Since": rows["since"]})
            picked.append((picked_row(table, table.index, change), change))
    chosen = [(tag, change) for tag, change in picked if tag]
    for tag, change in chosen or changed["change"].head(1).items():
        _history(scene, tag, change)


def slang(scene: Scene) -> None:
    known_tags = scene.survey.explained_tags
    found = scene.once("slang", lambda: trends.slang_candidates(scene.posts, scene.drugs, known_tags))
    if found.empty:
        st.info(
            "No unknown tag is used with known drug tags by three accounts or more.",
            icon=":material/lightbulb:",
        )
        return
    st.caption("Unknown tags that keep company with known drug tags. Many are harmless: click one and read.")
    columns = {
        "tag": "Hashtag",
        "drug": "Mostly with",
        "accounts": "Accounts that use it",
        "with_drug": "Of those, with such a drug",
        "first_seen": st.column_config.DateColumn("First seen"),
    }
    table = found.head(_ROWS).assign(tag=found.index[:_ROWS])[list(columns)]
    if not (tag := picked_row(table, table.index, "slang", column_config=columns)):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        known = list(scene.vocabulary.classes)
        drug = st.selectbox(
            plain(f"If #{tag} means a drug"), known, known.index(found["drug"][tag]), width=300
        )
        if st.button("Add to your drug words", icon=":material/add:"):
            added = communities.added_drug_words(scene.case)
            communities.set_drug_words(scene.case, [*added, Addition(tag, drug)])
            st.rerun()
    _history(scene, tag, "slang")


def _history(scene: Scene, tag: str, key: str) -> None:
    posts = scene.posts.carrying([tag])
    everything, period = overview.by_period(scene.table)
    dated = everything[everything.index.isin(posts)]
    left, right = st.columns([2, 3], gap="medium")
    title = f"#{tag}"
    if len(dated):
        figure = case_charts.bars(dated, f"By {period}", are_dates=True)
        days, margin = everything["day"], (everything["day"].max() - everything["day"].min()) / 20
        figure.update_xaxes(range=(days.min() - margin, days.max() + margin + pd.Timedelta(days=1)))
        with left:
            points = clicked(figure, f"history_{key}_{tag}", config={})
        if bins := [point.partition(case_charts.SEPARATOR)[0] for point in points]:
            posts, title = (
                dated.index[dated["bin"].isin(bins)],
                f"{title}, {period} of {bins[0]}",
            )
    with right:
        scene.show(posts, title, f"history_{key}")
