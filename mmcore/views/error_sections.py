"""The tabs of the Errors page."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from mmcore.analysis import mistakes, slices
from mmcore.analysis.mistakes import Outcome
from mmcore.models.card import Estimate
from mmcore.phrases import counted, with_range
from mmcore.views import error_charts
from mmcore.views.charts import clicked
from mmcore.views.error_records import Scene, browse, pick_row
from mmcore.views.error_setup import move_slider, trial_of
from mmcore.views.shell import plain
from mmcore.workbench import checkpoints, false_alarms
from mmcore.workbench.mistakes import on_common_records

_METRICS = {
    "recall": "Leads found (recall)",
    "precision": "Flags that are right (precision)",
    "false_alarm_rate": "Records labelled no that are flagged",
    "f1": "Recall and precision in one (F1)",
    "accuracy": "Right overall (accuracy)",
    "weighted_accuracy": "Right, with yes and no weighing the same (weighted accuracy)",
    "average_precision": "Ranking quality (average precision)",
}
_MATRIX = {
    "Labelled yes": (Outcome.FOUND, Outcome.MISSED),
    "Labelled no": (Outcome.FALSE_ALARM, Outcome.PASSED),
}
_WORDS_LISTED = 30


def matrix(scene: Scene) -> None:
    cells = mistakes.by_outcome(scene.trial.tested, scene.threshold)
    start = Outcome.FALSE_ALARM if len(cells[Outcome.FALSE_ALARM]) else Outcome.MISSED
    chosen = st.session_state.setdefault("outcome", start)
    with st.container(width=720, gap="xsmall"):
        for column, title in zip(st.columns([1, 2, 2])[1:], ("Flagged", "Not flagged"), strict=True):
            column.markdown(f"**{title}**", text_alignment="center")
        for title, outcomes in _MATRIX.items():
            heading, *columns = st.columns([1, 2, 2], vertical_alignment="center")
            heading.markdown(f"**{title}**")
            for column, outcome in zip(columns, outcomes, strict=True):
                column.button(
                    f"{outcome}: **{len(cells[outcome]):,}**",
                    key=f"cell_{outcome.name}",
                    type="primary" if outcome == chosen else "secondary",
                    icon=":material/check:"
                    if outcome in (Outcome.FOUND, Outcome.PASSED)
                    else ":material/close:",
                    width="stretch",
                    on_click=st.session_state.update,
                    args=({"outcome": outcome},),
                )
    st.markdown(f"**{chosen}**, starting where the model was surest")
    browse(scene, cells[chosen].index.tolist(), f"matrix_{chosen.name}")


def figures(scene: Scene) -> None:
    tested = scene.trial.tested
    _metrics_table({"Result (95% range)": mistakes.metrics(tested, scene.threshold)})
    st.caption(
        "Verdicts given from the top of the queue leave out the leads that the model missed, and so "
        "flatter it. So does a threshold that was chosen on these same records. Blind verdicts are fairest."
    )
    if tested["positive"].nunique() < 2 or tested["score"].isna().all():
        st.info("The curves need scored records labelled yes and labelled no.", icon=":material/lightbulb:")
        return
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**Finding more against being right**")
        _precision_recall(scene)
        st.caption("Click a point to try its threshold; the Mistakes tab then lists the records.")
    with right:
        st.markdown("**Does the priority mean what it says?** (calibration)")
        bins = mistakes.calibration(tested)
        points = clicked(error_charts.calibration(bins), "bins")
        st.caption("On the dotted line, 7 in 10 records at 0.7 are leads. Click a point for its records.")
    if points and (tenth := points[0][0]) in bins.index:
        browse(scene, bins.at[tenth, "keys"], f"tenth_{tenth}")


def _precision_recall(scene: Scene) -> None:
    figure = error_charts.precision_recall(mistakes.precision_recall(scene.trial.tested), scene.threshold)
    clicked(
        figure, f"curve_{scene.threshold}", on_click=lambda at: move_slider(scene.trial.choice, float(at[0]))
    )


def _metrics_table(columns: Mapping[str, Mapping[str, Estimate]]) -> None:
    def cell(found: Estimate | None) -> str:
        return with_range(found.value, found.low, found.high) if found else "–"

    cells = {title: [cell(found.get(name)) for name in _METRICS] for title, found in columns.items()}
    st.dataframe({"Measure": list(_METRICS.values()), **cells}, hide_index=True)


def by_slice(scene: Scene) -> None:
    by = st.selectbox("Split the records by", list(scene.study.slices), width=320)
    rates = slices.error_rates(scene.trial.tested, scene.study.slices[by], scene.threshold)

    def cells(errors: str, of: str) -> list[str]:
        columns = rates[[errors, of, f"{errors}_rate", f"{errors}_low", f"{errors}_high"]]
        return [
            f"{with_range(*rate)} · {count:,} of {total:,}" if total else "–"
            for count, total, *rate in columns.itertuples(index=False)
        ]

    names = rates.index.tolist()
    table = {
        "Slice": names,
        "False alarms, of those labelled no": cells("false_alarms", "no"),
        "Missed, of those labelled yes": cells("missed", "yes"),
    }
    picked = pick_row(table, names, f"slices_{by}")
    st.caption(
        "Click a row for its records, mistakes first. In brackets: the 95% range, which is too narrow "
        "where many records are copies. Slices differ only where their ranges are apart."
    )
    if by == slices.IDENTITY:
        st.caption(
            "The model never reads words for ethnicity, nationality, religion or gender identity. A gap here "
            "would mean that other wording stands in for them."
        )
    if picked in names:
        browse(scene, rates.at[picked, "keys"], f"slice_{by}_{picked}")


def words(scene: Scene) -> None:
    case, choice = scene.case, scene.trial.choice
    alarms = mistakes.by_outcome(scene.trial.tested, scene.threshold)[Outcome.FALSE_ALARM].index.tolist()
    if not alarms:
        st.info("There are no false alarms at this threshold.", icon=":material/check_circle:")
        return
    sample, known = false_alarms.sample(alarms), false_alarms.known_drivers(case, choice)
    explained = {key: known[key] for key in sample if key in known}
    st.markdown("The words that most often drive a false alarm, from the explanation of each.")
    if waiting := len(sample) - len(explained):
        st.button(
            f"Explain {counted(waiting, 'false alarm')}",
            type="primary",
            help="It runs in the background. Where there are many, a random sample stands for all.",
            on_click=false_alarms.start_job,
            args=(case, choice, sample),
        )
    if explained:
        driven = mistakes.records_by_word(explained)
        names = list(driven)[:_WORDS_LISTED]
        title = f"False alarms driven, of {len(explained):,}"
        bar = st.column_config.ProgressColumn(format="%d", min_value=0, max_value=len(explained))
        table: dict[str, list] = {"Word": names, title: [len(driven[word]) for word in names]}
        picked = pick_row(table, names, "words", column_config={title: bar}, width=560)
        st.caption(
            "Each false alarm counts for its three strongest words at most. Click a word for its records."
        )
        if picked in driven:
            browse(scene, driven[picked], f"word_{picked}")


def doubtful_labels(scene: Scene) -> None:
    doubts = scene.study.doubts(scene.trial, scene.threshold)
    st.markdown(
        f"**{counted(len(doubts), 'label')} worth a second look.** Each was checked against the case's other "
        "labels. A second verdict, even the same one, takes a record off this list."
    )
    if scene.study.facts["expected"].isna().all():
        st.caption("With so few labels of yes or of no, only identical records can be checked.")
    browse(scene, doubts.index.tolist(), "doubts", doubts.tolist())


def compare(scene: Scene) -> None:
    case, ours = scene.case, scene.trial.choice
    others = {c.folder.name: c for c in checkpoints.available(case, ours.kind) if c.folder != ours.folder}
    if not others:
        st.info(
            "There is only one model. Retrain or load another on the Models page.",
            icon=":material/lightbulb:",
        )
        return
    theirs = others[st.selectbox("Compare with", list(reversed(others)), width=320)]
    other = trial_of(case, scene.study, theirs)
    one, two = on_common_records(scene.trial, other)
    if one.empty:
        if not other.waiting:
            st.info(
                "One of the two was trained on every labelled record, so they cannot be compared "
                "fairly here. Judge some new records first.",
                icon=":material/lightbulb:",
            )
        return
    st.markdown(f"On the **{counted(len(one), 'labelled record')}** that neither was trained on:")
    sides = {ours.folder.name: (one, scene.threshold), theirs.folder.name: (two, theirs.threshold)}
    _metrics_table({f"{name}, from {at:.2f}": mistakes.metrics(of, at) for name, (of, at) in sides.items()})
    st.caption(plain(theirs.credit))
    _differences(scene, sides)


def _differences(scene: Scene, sides: Mapping[str, tuple[pd.DataFrame, float]]) -> None:
    (first, one), (second, two) = sides.items()
    only = {first: mistakes.only_right(*one, *two), second: mistakes.only_right(*two, *one)}
    picked = st.segmented_control(
        "Where they differ",
        list(only),
        format_func=lambda name: plain(f"Only {name} is right: {len(only[name]):,}"),
    )
    if picked:
        browse(scene, only[picked], f"only_{picked}_{second}")
