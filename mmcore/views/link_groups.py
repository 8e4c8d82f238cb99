"""The list of a case's groups, what was left out of linking, and people's corrections."""

import streamlit as st

from mmcore.phrases import counted
from mmcore.store import records, rulings
from mmcore.store.case import Case
from mmcore.views.ranking import preview
from mmcore.views.reasons import reason_evidence, reason_heading
from mmcore.views.reviewer import reviewer
from mmcore.views.shared_text import ruling_sentence
from mmcore.views.shell import plain
from mmcore.views.tables import ROWS_A_PAGE, page_start, picked_row
from mmcore.workbench import group_overview, linking
from mmcore.workbench.group_overview import Summary

_COMMON_SHOWN = 20


def credits(case: Case, kinds: set[str] | None = None) -> None:
    for choice in group_overview.choices(case):
        if kinds is None or choice.kind.name in kinds:
            st.caption(plain(choice.credit))


def group_list(case: Case) -> None:
    every = group_overview.summaries(case)
    if not every:
        done = "No two records share a contact, account, photo or wording. Import more on the Case page."
        st.info(done if linking.is_current(case) else "The groups appear here once the records are linked.")
        return
    lone = sum(each.is_one_account for each in every)
    with st.container(horizontal=True, vertical_alignment="center"):
        heading = st.empty()
        hide = 0 < lone < len(every) and not st.toggle(f"Also show the {lone:,} that are just one account")
    listed = [each for each in every if not (hide and each.is_one_account)]
    size = sum(each.size for each in listed)
    heading.markdown(
        f"**{counted(len(listed), 'group')}** of records that share something,"
        f" {size:,} records in all. Click one to see why."
    )
    place, start = st.empty(), page_start(len(listed), f"groups_page_{len(listed)}")
    with place.container():
        _table(case, listed[start:][:ROWS_A_PAGE])
        credits(case)


def _table(case: Case, shown: list[Summary]) -> None:
    examples = {r.key: preview(r) for r in records.with_keys(case, [each.first_to_read for each in shown])}
    picked_row(
        {
            "Group": [each.number for each in shown],
            "Records": [each.size for each in shown],
            "Flagged": [each.flagged for each in shown],
            "Highest priority": [each.highest for each in shown],
            "Linked by": [each.linked_by for each in shown],
            "Example": [examples.get(each.first_to_read, "") for each in shown],
        },
        [each.number for each in shown],
        "groups",
        lambda number: st.query_params.update(group=str(number)),
    )


def left_out(case: Case) -> None:
    if not (common := linking.too_common(case)):
        return
    with st.expander(f"Too common to link by ({len(common):,})"):
        st.caption(
            "So many unrelated records have these that they are more likely a site's logo or a helpline."
        )
        for reason in sorted(common, key=lambda reason: -len(reason.keys))[:_COMMON_SHOWN]:
            with st.container(border=True):
                with st.container(horizontal=True, vertical_alignment="center"):
                    reason_heading(reason)
                    arguments = case, reason, reviewer(case)
                    st.button(
                        "Link by it anyway", f"trust_{reason.value}", on_click=linking.trust, args=arguments
                    )
                reason_evidence(case, reason, f"common_{reason.value}")


def corrections(case: Case) -> None:
    if not (given := rulings.standing(case)):
        return
    with st.expander(f"Corrections by reviewers ({len(given):,})"):
        for number, ruling, who, time in reversed(given):
            ids = {
                record.key: record.id
                for side in ruling.sides[:1]
                for record in records.with_keys(case, side[:1])
            }
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"{ruling_sentence(ruling, ids)} ({who}, {time[:10]})", width="stretch")
                st.button(
                    "Undo", f"undo_{number}", on_click=rulings.undo, args=(case, number, reviewer(case))
                )
