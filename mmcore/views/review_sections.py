"""The Review page beside its queue: agreement, the verdicts given, and the quarantine."""

from typing import Any

import streamlit as st

from mmcore.phrases import counted
from mmcore.records import Kind
from mmcore.store import quarantine, records, verdicts
from mmcore.store.case import Case
from mmcore.store.verdicts import Way
from mmcore.views.ranking import label_name, record_table
from mmcore.views.record_card import record_card
from mmcore.views.reviewer import reviewer
from mmcore.views.verdicts import local_time, undo_button, verdict_panel
from mmcore.workbench import annotations

_LISTED = 200
_FIGURES = {
    "records": ("Records compared", "{:,}", "Those with a verdict by two reviewers or more."),
    "same_side": ("Same side", "{:.0%}", "Pairs of verdicts that agree on yes, no or unsure."),
    "same_level": ("Same level", "{:.0%}", "Pairs of verdicts on the very same of the seven levels."),
    "alpha_sides": ("Alpha, sides", "{:.2f}", "Krippendorff's alpha (nominal) on yes, no and unsure."),
    "alpha_levels": ("Alpha, levels", "{:.2f}", "Krippendorff's alpha (ordinal): near levels count as near."),
}


def agreement_section(case: Case, kind: Kind) -> None:
    blind_only = st.toggle(
        "Count blind verdicts only",
        help="Outside the blind order, a reviewer sees the score and earlier verdicts.",
    )
    found = annotations.measure_agreement(case, kind, blind_only=blind_only)
    if not found["overall"]:
        st.info(
            f"No {kind.name} has been judged by two reviewers yet. Type the second reviewer's name above and "
            "choose **Blind** in the queue: everyone gets the same records in the same order.",
            icon=":material/lightbulb:",
        )
        return
    with st.container(horizontal=True, gap="large"):
        for name, (title, _, meaning) in _FIGURES.items():
            st.metric(title, _figure(name, found["overall"]), help=meaning, width="content")
    st.caption(
        "Krippendorff's alpha is agreement beyond chance: 1 is perfect, 0 is what guessing gives, and "
        "0.80 is the usual bar. On a few dozen records it swings widely. "
        "Group verdicts and imported labels do not count."
    )
    if len(found["pairs"]) > 1:
        table = [
            {"Reviewers": " and ".join(pair["reviewers"])}
            | {title: _figure(name, pair) for name, (title, *_) in _FIGURES.items()}
            for pair in found["pairs"]
        ]
        st.dataframe(table, hide_index=True)
    _disputes(case, kind)


def _figure(name: str, figures: dict[str, Any]) -> str:
    return "–" if figures[name] is None else _FIGURES[name][1].format(figures[name])


def _disputes(case: Case, kind: Kind) -> None:
    keys = annotations.disputes(case, kind)
    st.subheader(f"{counted(len(keys), 'disagreement')} to settle")
    last = verdicts.last_decision(case, reviewer(case))
    if last and last[0].way is Way.SETTLED:
        undo_button(case, last)
    if keys:
        st.caption(
            "Until a record is settled, its latest verdict is its label. Settling keeps every opinion."
        )
        at = st.number_input(f"Which, of {len(keys):,}", 1, len(keys), width=160) if len(keys) > 1 else 1
        (record,) = records.with_keys(case, [keys[at - 1]])
        left, right = st.columns([3, 2], gap="medium")
        with left:
            record_card(case, record)
        with right:
            verdict_panel(case, record, Way.SETTLED)


def verdicts_section(case: Case, kind: Kind) -> None:
    given = [verdict for verdict in verdicts.given(case, kind) if not verdict.undone]
    if not given:
        st.info("The verdicts that you give in the queue are listed here.", icon=":material/lightbulb:")
        return
    latest = given[: -_LISTED - 1 : -1]
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = f"; the latest {_LISTED} are listed" if len(given) > _LISTED else ""
        st.markdown(f"**{counted(len(given), 'verdict')}**{shown}. Click one to change it.", width="stretch")
        st.download_button(
            "Download all as CSV",
            lambda: annotations.as_csv(case),
            "verdicts.csv",
            icon=":material/download:",
            on_click="ignore",
        )
    columns = {
        "Time": [local_time(verdict.time) for verdict in latest],
        "Reviewer": [verdict.reviewer for verdict in latest],
        "Verdict": [label_name(verdict.label) or "label removed" for verdict in latest],
        "Reasons": [", ".join(verdict.reasons) for verdict in latest],
        "Note": [verdict.note for verdict in latest],
    }
    record_table(records.with_keys(case, [verdict.key for verdict in latest]), "verdicts", columns)


def quarantine_section(case: Case) -> None:
    held = quarantine.held(case)
    st.markdown(
        "A quarantined photo is never shown or exported; its original stays in the case as evidence. "
        "If one may show the abuse of a child, make no copy and follow your organisation's reporting duty."
    )
    if not held:
        st.info(
            "No photo is in quarantine. Press **Quarantine** under a photo to put it here.",
            icon=":material/block:",
        )
    for photo in reversed(held):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            ids = ", ".join(record.id for record in quarantine.records_with(case, photo.sha256)[:5])
            by = f"By {photo.reviewer}, {local_time(photo.time)}"
            st.text(
                f"Photo {photo.sha256[:12]}, in {ids or 'no record'}\n{by}",
                width="stretch",
            )
            with st.popover("Release", key=f"release_{photo.sha256}"):
                st.button(
                    "Yes, it may be shown and exported again",
                    key=f"confirm_{photo.sha256}",
                    on_click=quarantine.release,
                    args=(case, photo.sha256, reviewer(case)),
                )
