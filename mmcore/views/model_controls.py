"""Training, loading and tuning checkpoints."""

from pathlib import Path
from typing import Any

import streamlit as st

from mmcore.learning.expectation import expect
from mmcore.models.config import DEFAULT_PRESET, PRESETS
from mmcore.phrases import counted
from mmcore.records import Kind
from mmcore.store import records, scores
from mmcore.store.case import Case
from mmcore.views.shell import plain
from mmcore.workbench import checkpoints, jobs
from mmcore.workbench.checkpoints import Choice

_PRESET_NAMES = {
    "fast": "Fast: suits a laptop",
    "accurate": "Accurate: larger encoders, a 2 GB download, slow on photos",
    "paper": "Paper: the published network, much slower",
}


def retrain_panel(case: Case, kind: Kind) -> None:
    counts = records.label_counts(case, kind)
    yes, no = (
        sum(count for label, count in counts.items() if label.positive is side) for side in (True, False)
    )
    st.markdown(
        f"This case has **{counted(yes, kind.name)} labelled yes** and **{no:,} labelled no**. "
        "Retraining adjusts the starter to them, and shows old against new before you switch."
    )
    if st.button("Retrain on these labels", type="primary", disabled=not (yes and no)):
        jobs.start(case, "retrain", "Retraining", kind=kind.name)
        st.rerun()
    if not (yes and no):
        st.caption("Give a few verdicts of each kind first, or import a table with a label column.")


def threshold_panel(case: Case, choice: Choice) -> None:
    total, flagged = scores.count(case, choice.hash), scores.count(case, choice.hash, choice.threshold)
    st.markdown(
        f"Records are flagged from a priority of **{choice.threshold:.2f}**: now {flagged:,} of {total:,}."
    )
    with (
        st.form(f"budget_{choice.hash}_{choice.threshold}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        budget = st.number_input("I can review this many records", 1, value=max(flagged, 1), width=220)
        if st.form_submit_button("Set", disabled=not total):
            checkpoints.set_review_budget(case, choice, budget)
            st.rerun()
        if st.form_submit_button(
            "Reset", type="tertiary", disabled=choice.threshold == choice.card.threshold
        ):
            checkpoints.set_review_budget(case, choice, None)
            st.rerun()
    setting = f"prevalence.{choice.kind.name}"
    percent = st.number_input(
        "My guess: real leads in 100 records",
        0.01,
        99.0,
        100.0 * case.setting(setting, 0.01),
        1.0,
        "%g",
        key=setting,
        on_change=lambda: case.change_setting(setting, st.session_state[setting] / 100),
        width=260,
    )
    if choice.card.operating_points:
        expected = expect(choice.card.operating_points, choice.threshold, percent / 100)
        st.info(
            f"Expect about **{expected.precision:.0%} of flags to be right**, and about "
            f"**{expected.recall:.0%} of real leads to be flagged**. This holds only if your records are "
            f"like those that {plain(choice.name)} was tested on; expect worse where they differ."
        )


def keywords_panel(case: Case) -> None:
    with st.form("keywords", border=False):
        typed = st.text_area("One word or phrase a line", "\n".join(case.setting("keywords", [])))
        st.caption(
            "Inspect lists them beside the score, however they are disguised. They do not change the score."
        )
        if st.form_submit_button("Save keywords"):
            case.change_setting(
                "keywords", list(dict.fromkeys(filter(None, map(str.strip, typed.splitlines()))))
            )
            st.success("Saved.")


def size_controls(preset: str) -> dict[str, Any]:
    names = list(PRESETS)
    return {
        "preset": st.radio("Size", names, names.index(preset), format_func=_PRESET_NAMES.__getitem__),
        "fine_tune": st.checkbox("Fine-tune the encoders too; without a graphics card this can take days"),
    }


def train_panel(case: Case, kind: Kind) -> None:
    with st.form("train", border=False):
        st.caption(
            "For cases with hundreds of labels or more. It learns from this case alone, photos included."
        )
        size = size_controls(DEFAULT_PRESET)
        if st.form_submit_button("Train"):
            jobs.start(case, "train", "Training", kind=kind.name, **size)
            st.rerun()


def load_panel(case: Case) -> None:
    with st.form("load", border=False):
        folder = st.text_input("The model's folder on this machine")
        if st.form_submit_button("Load"):
            with st.spinner("Checking the model"):
                loaded = checkpoints.bring_in(case, Path(folder.strip().strip('"')))
            st.session_state.pop("kind", None)
            st.query_params["kind"] = loaded.kind.name
            st.rerun()
