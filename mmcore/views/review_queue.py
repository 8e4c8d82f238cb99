"""The queue: one record at a time, one key a verdict. A verdict redraws this fragment and nothing else."""

from itertools import chain

import streamlit as st

from mmcore.phrases import counted
from mmcore.records import Label, Record
from mmcore.store import records, verdicts
from mmcore.store.case import Case
from mmcore.store.verdicts import Way
from mmcore.views import photos, record_card
from mmcore.views.annotation import AnnotationForm
from mmcore.views.ranking import record_table
from mmcore.views.reviewer import reviewer
from mmcore.views.shell import plain
from mmcore.views.verdicts import (
    QUESTIONS,
    annotation_form,
    level_buttons,
    show_history,
    undo_button,
)
from mmcore.workbench import linking, reviewing, standing
from mmcore.workbench.checkpoints import Choice
from mmcore.workbench.reviewing import Order, Queue

_ORDERS = {"Highest priority": Order.PRIORITY, "Teach the model": Order.TEACHING, "Blind": Order.BLIND}
_HINTS = {
    Order.TEACHING: "The model's closest calls first, one from each group. Retrain on the Models page.",
    Order.BLIND: "Random order, the same for every reviewer. Scores, groups and other verdicts stay hidden, "
    "and no record can be skipped.",
}
_MEMBERS_SHOWN = 200


def queue_section(case: Case, choice: Choice) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        name = st.segmented_control(
            "Order",
            list(_ORDERS),
            default=next(iter(_ORDERS)),
            required=True,
            key="order",
            bind="query-params",
            persist_state="session",
            label_visibility="collapsed",
        )
        order = _ORDERS[name]
        blind = order is Order.BLIND
        explain = not blind and _switch("Mark the words behind the score", "explain")
        second = not blind and _switch("Include records that others labelled", "second_opinion")
    if order in _HINTS:
        st.caption(_HINTS[order])
    settings = (choice.kind, order, reviewer(case), second)
    if st.session_state.get("queue_settings") != settings:
        st.session_state.update(queue_settings=settings, queue=Queue(*settings[1:]), on_desk=None)
    _desk(case, choice, st.session_state["queue"], explain)


def _switch(title: str, key: str) -> bool:
    return st.toggle(title, key=key, bind="query-params", persist_state="session")


def _put_on_desk(key: str | None) -> None:
    st.session_state.update(on_desk=key, whole_group=None)


@st.fragment
def _desk(case: Case, choice: Choice, queue: Queue, explain: bool) -> None:
    # The record stays until it is judged or skipped here, whatever new scores or other tabs do to the queue.
    kept = records.with_keys(case, [st.session_state["on_desk"] or ""])
    record = kept[0] if kept else queue.next_record(case, choice)
    st.session_state["on_desk"] = record and record.key
    if record is None:
        return _finished(case, choice, queue)
    form = annotation_form(case, record, "queue")
    group = None if queue.blind else linking.group_of(case, record.key)
    members = standing.unlabelled(case, record.kind, group.keys) if group else []
    offered = record.key in members and len(members) > 1
    whole = offered and st.session_state.get("whole_group") == record.key

    top = st.container(horizontal=True, vertical_alignment="center")
    top.markdown(f"**{QUESTIONS[record.kind]}**", width="stretch")
    level_buttons(
        f"level_{record.key}_{whole}",
        lambda label: _give(case, queue, record, members if whole else [], label, form),
        shortcuts=True,
    )
    left, right = st.columns([5, 3], gap="medium")
    with left:
        if whole and group:
            st.warning(
                f"Your verdict will go to all {counted(len(members), record.kind.name)} in {group.name} that "
                "have no label. They are listed below.",
                icon=":material/groups:",
            )
        explanation = record_card.explanation_if_ready(choice, record) if explain else None
        record_card.record_card(case, record, explanation, form.draw_for_photo)
        if whole and group:
            st.text("Linked by " + "; ".join(str(reason)[:120] for reason in group.reasons[:5]))
            record_table(records.with_keys(case, members[:_MEMBERS_SHOWN]), "members")
    with right:
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            if offered:
                _group_button(record, len(members), whole)
            _record_buttons(case, queue, record)
            _undo(case, choice)
        if not queue.blind:
            record_card.priority(case, choice, record, choice.threshold)
            show_history(verdicts.history(case, record.key))
        with st.container(border=True):
            form.draw()
            st.caption("Optional. They are saved with the verdict, so add them first.")
    top.caption(plain(_progress(case, choice, queue)), width="content")  # last, since counting takes longest


def _give(
    case: Case, queue: Queue, record: Record, group: list[str], label: Label, form: AnnotationForm
) -> None:
    if group:
        reviewing.judge_group(case, record.kind, group, label, queue.reviewer, form.read())
    else:
        way = Way.BLIND if queue.blind else Way.SINGLE
        verdicts.give(case, [record.key], label, queue.reviewer, form.read(), way)
    _put_on_desk(None)


def _group_button(record: Record, size: int, whole: bool) -> None:
    st.button(
        "This record only" if whole else f"Whole group ({size:,})",
        key=f"group_{record.key}",
        icon=":material/groups:",
        shortcut="G",
        on_click=lambda: st.session_state.update(whole_group=None if whole else record.key),
    )


def _record_buttons(case: Case, queue: Queue, record: Record) -> None:
    def skip() -> None:
        queue.skipped.add(record.key)
        _put_on_desk(None)

    if unseen := photos.hidden(case, chain(*record.photos.values())):
        st.button(
            "Show its photos",
            f"photos_{record.key}",
            on_click=photos.ask_for,
            args=tuple(unseen),
            shortcut="P",
        )
    if not queue.blind:
        st.button("Skip", f"skip_{record.key}", on_click=skip, shortcut="S")
        st.page_link(
            "pages/inspect.py", label="Inspect", icon=":material/search:", query_params={"record": record.key}
        )


def _undo(case: Case, choice: Choice) -> None:
    if last := verdicts.last_decision(case, reviewer(case)):
        back = last[0].key if last[0].kind == choice.kind else st.session_state["on_desk"]
        undo_button(case, last, lambda: _put_on_desk(back), shortcut="U")


def _progress(case: Case, choice: Choice, queue: Queue) -> str:
    facts = []
    if not queue.blind:
        flagged = queue.waiting(case, choice).flagged(choice.threshold)
        facts.append(f"Flagged and still waiting: {flagged:,}.")
    facts.append(f"Judged by {queue.reviewer}: {verdicts.count_by(case, queue.reviewer):,}.")
    return " ".join(facts)


def _finished(case: Case, choice: Choice, queue: Queue) -> None:
    name = choice.kind.name
    if queue.skipped:
        st.info(f"Only the {name}s that you skipped are left.", icon=":material/info:")
        st.button("Go through the skipped ones", type="primary", on_click=queue.skipped.clear)
    else:
        done = "your verdict" if queue.blind or queue.second_opinion else "a label"
        st.success(
            f"Every {name} has {done}. The Errors page shows where the model disagrees, and the Models page "
            "can learn from the labels.",
            icon=":material/check_circle:",
        )
    _undo(case, choice)
