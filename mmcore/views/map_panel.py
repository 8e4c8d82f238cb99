"""The Map page: the map, and the records under the lasso."""

from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mmcore.analysis.maps.thinning import dots, signposts
from mmcore.phrases import counted
from mmcore.records import Label
from mmcore.store import records, verdicts
from mmcore.store.case import Case
from mmcore.store.memory import remembered
from mmcore.views import map_chart
from mmcore.views.charts import safe
from mmcore.views.ranking import preview
from mmcore.views.reviewer import reviewer
from mmcore.views.selections import show_selection
from mmcore.views.shell import plain
from mmcore.workbench import communities, standing
from mmcore.workbench.checkpoints import Choice
from mmcore.workbench.communities import Survey
from mmcore.workbench.maps import Map
from mmcore.workbench.overview import NO_LABEL

_PREVIEWS_UP_TO = 3000
_HOVER_LENGTH = 90
_MERGED = " Where records crowd, one dot stands for all under it, and shows the one of highest priority."


class _Scene(NamedTuple):
    drawn: Map
    points: pd.DataFrame
    titles: dict[int, str]
    figure: go.Figure
    dots: int
    key: str


def _scene(case: Case, choice: Choice, drawn: Map, colouring: str, survey: Survey | None) -> _Scene:
    points = drawn.placed.join(standing.of(case, choice)).sort_values("score", ascending=False, kind="stable")
    names = signposts(points, drawn.cluster_words)
    titles = {n: f"{n + 1}. {words or 'no telling words'}" for n, words in enumerate(drawn.cluster_words)}
    points["cluster"] = points["cluster"].map(titles)
    points["community"] = survey.found.homes() if survey else None
    points["group"], styles = map_chart.grouped(points, colouring)
    points["dot"] = dots(points)
    shown = points.iloc[points["dot"].unique()].join(points["dot"].value_counts().rename("records"), on="dot")
    figure = map_chart.figure(shown.assign(hover=_hovers(case, shown)), styles, names)
    # Dots go by number, so a lasso must not outlive the dots that it was drawn around.
    state = int(pd.util.hash_pandas_object(points[["dot", "x", "group"]]).sum())
    return _Scene(drawn, points, titles, figure, len(shown), f"map_{state}")


@st.fragment
def show(case: Case, choice: Choice, drawn: Map, colouring: str) -> None:
    survey = communities.survey(case, choice.kind) if colouring == map_chart.BY_COMMUNITY else None
    # The scene holds on to its map, so no other can get the same id.
    version = id(drawn.points), standing.version(case, choice), survey and survey.version
    scene = remembered(
        case, f"map by {colouring}", version, lambda: _scene(case, choice, drawn, colouring, survey)
    )
    points, titles = scene.points, scene.titles
    event = st.plotly_chart(scene.figure, key=scene.key, on_select="rerun", config={"scrollZoom": False})
    merged = _MERGED * (scene.dots < len(points))
    st.caption(
        f"Draw around records to list them. Close ones are alike; long distances mean little.{merged} "
        + plain(choice.credit)
    )
    chosen = points[points["dot"].isin([point["customdata"] for point in event["selection"]["points"]])]
    title: str | None = "Selected"
    if chosen.empty and (title := st.selectbox("Or list a cluster", titles.values(), None, width=420)):
        chosen = points[points["cluster"] == title]
    _undo(case)
    if len(chosen):
        show_selection(case, choice, chosen, str(title), "lasso", "record")
        _label_together(case, chosen)


def _hovers(case: Case, shown: pd.DataFrame) -> list[str]:
    """Only a small map carries each record's text to the browser."""
    if len(shown) <= _PREVIEWS_UP_TO:
        lines = [preview(record) for record in records.with_keys(case, shown.index.tolist())]
    else:
        lines = shown["cluster"].tolist()
    escaped = {line: safe(line, _HOVER_LENGTH) for line in set(lines)}
    return [
        escaped[line] + f"<br>and {count - 1:,} more here" * (count > 1)
        for line, count in zip(lines, shown["records"].tolist(), strict=True)
    ]


def _label_together(case: Case, chosen: pd.DataFrame) -> None:
    unlabelled = chosen[chosen["verdict"] == NO_LABEL]
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        labelled = len(chosen) - len(unlabelled)
        overwrite = labelled and st.checkbox(
            f"Also change the {labelled:,} that have a label", key=f"over_{labelled}"
        )
        keys = (chosen if overwrite else unlabelled).index.tolist()
        for title, label in (("yes, real leads", Label.YES), ("no", Label.NO)):
            st.button(
                f"Label {counted(len(keys), 'record')} {title}",
                key=f"label_{label}_{hash(tuple(keys))}",
                disabled=not keys,
                on_click=_give,
                args=(case, keys, label),
            )
        st.caption("Read them first: a warning about a drug can lie right beside an offer of it.")


def _give(case: Case, keys: list[str], label: Label) -> None:
    decision = verdicts.give(case, keys, label, reviewer(case), way=verdicts.Way.GROUP)
    st.session_state["map_decision"] = decision, len(keys)


def _undo(case: Case) -> None:
    if "map_decision" in st.session_state:
        labelled = counted(st.session_state["map_decision"][1], "record")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":green[:material/check_circle:] Labelled {labelled}.")
            st.button(
                "Undo",
                on_click=lambda: verdicts.undo(case, st.session_state.pop("map_decision")[0], reviewer(case)),
            )
