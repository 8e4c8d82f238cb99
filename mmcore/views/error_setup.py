"""The top of the Errors page: which checkpoint, at which threshold, on which records."""

import uuid

import streamlit as st

from mmcore.phrases import counted
from mmcore.records import Kind
from mmcore.store.case import Case
from mmcore.views.error_records import Scene
from mmcore.views.shell import plain
from mmcore.workbench import checkpoints, mistakes
from mmcore.workbench.checkpoints import Choice
from mmcore.workbench.mistakes import Study, Trial

_FEW = 20


def move_slider(choice: Choice, threshold: float) -> None:
    """Makes a new slider that starts there: a slow browser can miss a value that is set on an old one."""
    st.session_state[_slider_name(choice)] = threshold, uuid.uuid4()


def _slider_name(choice: Choice) -> str:
    return f"threshold_{choice.hash}_{choice.threshold}"


def trial_of(case: Case, study: Study, choice: Choice) -> Trial:
    """The checkpoint in use scores the whole case anyway; any other is asked for the labelled records."""
    trial = study.trial(case, choice)
    if trial.waiting:
        st.info(
            plain(f"{counted(trial.waiting, 'labelled record')} still to be scored by {choice.name}."),
            icon=":material/hourglass_top:",
        )
        if choice.hash != checkpoints.active(case, choice.kind).hash:
            mistakes.start_study(case, choice.kind, [choice])
    return trial


def set_scene(case: Case, kind: Kind) -> Scene | None:
    """None where there is nothing to show yet; it has then said why."""
    labels = mistakes.current_labels(case, kind)
    if labels.empty:
        st.info(
            f"This page sets the model against your labels, and no {kind.name} is labelled yes or no yet. "
            "Give some verdicts, or import a table with a label column.",
            icon=":material/lightbulb:",
        )
        st.page_link("pages/review.py", label="Go to the Review page", icon=":material/rule:")
        return None
    with st.spinner("Reading the labelled records"):
        study = mistakes.study(case, kind, labels)
    if study is None:
        mistakes.start_study(case, kind)
        st.info(
            "The results appear here once the labelled records have been read.",
            icon=":material/hourglass_top:",
        )
        return None
    choice, threshold = _controls(case, kind)
    trial = trial_of(case, study, choice)
    _what_is_tested(trial)
    return Scene(case, study, trial, threshold)


def _controls(case: Case, kind: Kind) -> tuple[Choice, float]:
    choices = {choice.folder.name: choice for choice in checkpoints.available(case, kind)}
    active = checkpoints.active(case, kind).folder.name
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        name = st.selectbox(
            "Model",
            list(choices),
            list(choices).index(active),
            format_func=lambda name: name + " (in use)" * (name == active),
            width=260,
        )
        choice = choices[name]
        start, move = st.session_state.get(_slider_name(choice), (choice.threshold, ""))
        threshold = st.slider(
            "Flag from a review priority of",
            0.0,
            1.0,
            start,
            0.01,
            key=f"{_slider_name(choice)}_{move}",
            width=380,
        )
        if threshold != choice.threshold:
            st.button(
                "Keep this threshold",
                help="From now on it decides what is flagged in this case. The Models page can reset it.",
                on_click=checkpoints.set_threshold,
                args=(case, choice, threshold),
            )
    return choice, threshold


def _what_is_tested(trial: Trial) -> None:
    tested, yes = trial.tested, int(trial.tested["positive"].sum())
    facts = [f"Tested on **{counted(len(tested), 'labelled ' + trial.choice.kind.name)}**"]
    facts[0] += f": {yes:,} yes and {len(tested) - yes:,} no."
    if trial.seen:
        facts.append(f"Left out: {trial.seen:,} that the model was trained on, or that are tied to those.")
    if unscored := int(tested["score"].isna().sum()):
        facts.append(f"Counted as not flagged: {unscored:,} that it could not score.")
    if len(tested) and min(yes, len(tested) - yes) < _FEW:
        facts.append("That is few, so the figures are rough.")
    st.markdown(" ".join(facts))
    st.caption(plain(trial.choice.credit))
