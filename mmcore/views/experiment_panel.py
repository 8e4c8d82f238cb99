"""Starting the papers' experiments, and their tables and plots."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mmcore.learning.experiments import tables
from mmcore.learning.experiments.rows import TABLES, rows
from mmcore.records import Kind
from mmcore.store.case import Case
from mmcore.views.charts import draw, framed
from mmcore.views.model_controls import size_controls
from mmcore.views.palette import BLUE, GREEN, PINK, RED
from mmcore.views.shell import friendly_errors, plain
from mmcore.workbench import checkpoints, experiments, jobs
from mmcore.workbench.checkpoints import Choice
from mmcore.workbench.experiments import Stored

_RATIOS = "figure-7"


def start_panel(case: Case, kind: Kind) -> None:
    st.markdown(
        "For researchers: train and compare every method of the published paper on this case's labels. "
        "With thousands of photos it takes hours; it can be cancelled and resumed."
    )
    offered = list(dict.fromkeys(row.table for row in rows(kind, "paper")))
    with st.form(f"experiment_{kind.name}"):
        only = st.pills(
            "Tables", offered, selection_mode="multi", default=offered, format_func=TABLES.__getitem__
        )
        size = size_controls("paper")
        seeds = st.number_input("Times to train each row", 1, 10, 3, width=200)
        if st.form_submit_button("Run the experiment", type="primary"):
            if not only:
                st.warning("Choose at least one table.")
                return
            plan = {"name": experiments.new_name(case, kind), "only": only, "seeds": seeds, **size}
            jobs.start(case, "experiment", "Experiment", kind=kind.name, **plan)
            st.rerun()


def results_panel(case: Case, kind: Kind, active: Choice) -> None:
    stored = {each.folder.name: each for each in experiments.in_case(case, kind)}
    if not stored:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        experiment = stored[st.selectbox("Results of", stored, width=220)]
        metric = st.selectbox("Plot", tables.METRICS, 1, format_func=tables.METRICS.__getitem__, width=220)
        for label, file in (("CSV", experiments.RESULTS), ("Markdown", experiments.REPORT)):
            st.download_button(
                label, (experiment.folder / file).read_bytes(), file, icon=":material/download:"
            )
    unfinished = "" if experiment.is_finished else " Not all rows are done yet."
    st.caption(plain(" ".join([*experiment.facts["remarks"], tables.LEGEND]) + unfinished))
    for name, table in experiment.results.groupby("table", sort=False):
        st.subheader(TABLES[name])
        if table[metric].notna().any():
            figure = _ratio_plot(table) if name == _RATIOS else _dot_plot(table, metric)
            draw(figure, f"plot_{name}")
        st.dataframe(tables.readable(table), hide_index=True, height="content")
        with st.container(horizontal=True, vertical_alignment="center"):
            _use_menu(case, experiment, table)
            st.caption(plain(f"In use now: {active.name}. {tables.paper_credit(name)}"))


def _use_menu(case: Case, experiment: Stored, table: pd.DataFrame) -> None:
    kept = [(line, folder) for line in table.itertuples() if (folder := experiment.checkpoint(line.row))]
    if kept:
        with st.popover("Use one of these"), friendly_errors():
            for line, folder in kept:
                if st.button(line.title, f"use_{line.table}_{line.row}", type="tertiary"):
                    with st.spinner("Checking the model"):
                        checkpoints.use(case, folder)
                    st.rerun()


def _interval(table: pd.DataFrame, metric: str) -> dict[str, object]:
    above, below = table[f"{metric}_high"] - table[metric], table[metric] - table[f"{metric}_low"]
    return {"array": above.tolist(), "arrayminus": below.tolist(), "thickness": 1}


def _dot_plot(table: pd.DataFrame, metric: str) -> go.Figure:
    figure, titles = go.Figure(), table["title"].tolist()
    ours = {"marker": {"color": BLUE, "size": 10}, "error_x": _interval(table, metric)}
    figure.add_scatter(x=table[metric].tolist(), y=titles, mode="markers", name="These records", **ours)
    if (theirs := table[f"paper_{metric}"]).notna().any():
        marker = {"color": RED, "size": 10, "symbol": "diamond-open"}
        figure.add_scatter(
            x=theirs.tolist(), y=titles, mode="markers", name="The paper, on its data", marker=marker
        )
    return framed(
        figure,
        110 + 24 * len(table),
        xaxis={"title": tables.METRICS[metric], "tickformat": ".0%", "showgrid": True},
        yaxis={"autorange": "reversed", "dtick": 1},
    )


def _ratio_plot(table: pd.DataFrame) -> go.Figure:
    figure = go.Figure()
    for metric, symbol in (
        ("accuracy", "circle"),
        ("precision", "square"),
        ("recall", "diamond"),
        ("f1", "x"),
    ):
        figure.add_scatter(
            x=table["title"].tolist(),
            y=table[metric].tolist(),
            error_y=_interval(table, metric),
            name=tables.METRICS[metric],
            marker={"symbol": symbol, "size": 9},
            mode="lines+markers",
        )
    return framed(figure, 340, colorway=[BLUE, RED, GREEN, PINK], yaxis={"tickformat": ".0%"})
