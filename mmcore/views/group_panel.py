"""One group: why its records are linked, where and when they appeared, and how to correct it."""

from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mmcore.linking.reasons import Group, Reason
from mmcore.phrases import counted
from mmcore.records import Record
from mmcore.store import records
from mmcore.store.case import Case
from mmcore.views import case_charts, link_charts, link_groups
from mmcore.views.charts import clicked
from mmcore.views.ranking import open_record, preview, record_table
from mmcore.views.reasons import reason_evidence, reason_heading
from mmcore.views.report_panel import report_panel
from mmcore.views.reviewer import reviewer
from mmcore.workbench import group_overview, linking, overview
from mmcore.workbench.dossier import Scope
from mmcore.workbench.group_overview import Priority

_RECORDS_SHOWN = 1000
_REASONS_A_PAGE = 5


def show(case: Case, group: Group) -> None:
    known = group_overview.priorities(case)
    keys, flagged = group_overview.highest(case, group, _RECORDS_SHOWN)
    shown = records.with_keys(case, keys)
    _heading(group, shown, flagged)
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**Why they are linked**")
        _reasons(case, group)
    with right:
        st.markdown("**How they hang together**")
        _record_chart(link_charts.graph(group, shown, known), f"graph_{hash(group)}")
        part = f"The {link_charts.GRAPH_RECORDS} highest priorities. " * (
            len(shown) > link_charts.GRAPH_RECORDS
        )
        st.caption(f"{part}Click a record to inspect it. A link is a lead: it does not prove one author.")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Its records**", width="stretch")
        _take_out(case, group, shown)
    _table(shown, known, "group")
    link_groups.credits(case, {record.kind.name for record in shown})
    _when_and_where(group, shown, known)
    st.subheader("Report on this group")
    report_panel(case, Scope(group=group.number))


def leave() -> None:
    st.query_params.pop("group", None)


def _heading(group: Group, shown: Sequence[Record], flagged: int) -> None:
    st.subheader(group.name)
    days = sorted(record.posted_at[:10] for record in shown if record.posted_at)
    accounts = len({record.account for record in shown} - {""})
    facts = [f"**{len(group.keys):,} records**", f"{flagged:,} flagged for review"]
    facts += [counted(accounts, "account")] * bool(accounts)
    facts += [" to ".join(dict.fromkeys(days[:1] + days[-1:]))] * bool(days)
    facts += [f"only the {len(shown):,} highest priorities are drawn and listed"] * (
        len(shown) < len(group.keys)
    )
    st.markdown(" · ".join(facts))


def _reasons(case: Case, group: Group) -> None:
    more = f"reasons_{group.number}"
    count = st.session_state.get(more, _REASONS_A_PAGE)
    for reason in group.reasons[:count]:
        key = f"reason_{hash(reason)}"
        with st.container(border=True, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                reason_heading(reason)
                st.button(
                    "Break this link",
                    f"break_{key}",
                    help="It will not link records again, even after new imports. You can undo this.",
                    icon=":material/link_off:",
                    type="tertiary",
                    on_click=_break,
                    args=(case, group, reason),
                )
            reason_evidence(case, reason, key)
    if rest := len(group.reasons[count:]):
        st.button(f"More reasons ({rest:,})", on_click=st.session_state.update, args=({more: 3 * count},))


def _break(case: Case, group: Group, reason: Reason) -> None:
    linking.break_link(case, group, reason, reviewer(case))
    _follow(case, group)


def _take_out(case: Case, group: Group, shown: Sequence[Record]) -> None:
    names = {record.key: f"{record.id}: {preview(record)[:60]}" for record in shown}
    with st.popover("One does not belong", icon=":material/person_remove:"):
        key = st.selectbox(
            "Record", names, None, format_func=names.__getitem__, key=f"out_{hash(group)}", width=420
        )
        if st.button("Take it out of this group", disabled=not key) and key:
            linking.take_out(case, group, key, reviewer(case))
            _follow(case, group)
            st.rerun()


def _follow(case: Case, group: Group) -> None:
    """Stay with the largest part of what was the group."""
    parts = list(linking.group_numbers(case, group.keys).values())
    if parts:
        st.query_params["group"] = str(largest := max(set(parts), key=parts.count))
        left = f"{parts.count(largest):,} of the {len(group.keys):,} records are still linked here."
    else:
        leave()
        left = "Nothing else held this group together."
    st.toast(f"Done. {left} To undo it, see Corrections below.", duration="long")


def _table(shown: Sequence[Record], known: Mapping[str, Priority], key: str) -> None:
    found = [known.get(record.key) for record in shown]
    columns: dict[str, Sequence[object]] = {
        "Review priority": [each and each.score for each in found],
        "Flag": ["flagged" if each and each.flagged else "" for each in found],
        "Posted": [record.posted_at[:10] for record in shown],
        "Place": [record.location for record in shown],
    }
    record_table(shown, key, columns)


def _when_and_where(group: Group, shown: Sequence[Record], known: Mapping[str, Priority]) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**Timeline**")
        if dated := [record for record in shown if record.posted_at]:
            _record_chart(link_charts.timeline(dated, known), f"timeline_{hash(group)}")
        else:
            st.caption("None of these records has a date.")
    with right:
        st.markdown("**Places**")
        placed = overview.by_place(
            pd.DataFrame([(r.key, r.location) for r in shown], columns=["key", "location"])
        )
        if placed.empty:
            st.caption("None of these records names a known place.")
            return
        names = [
            name.partition(case_charts.SEPARATOR)[0]
            for name in clicked(case_charts.places_map(placed), f"map_{hash(group)}")
        ]
        st.caption("Click a place to list its records. Place names: GeoNames (CC BY 4.0).")
    if there := set(placed.loc[placed["bin"].isin(names), "key"]):
        _table([record for record in shown if record.key in there], known, "place")


def _record_chart(figure: go.Figure, key: str) -> None:
    for record in clicked(figure, key):
        open_record(record)
