"""Collecting from an archive, and what each round found."""

import pandas as pd
import streamlit as st

from mmcore.readers.entries import DateOrder
from mmcore.store import records
from mmcore.store.case import Case
from mmcore.views.ranking import record_table
from mmcore.views.shell import friendly_errors, plain
from mmcore.views.tables import picked_row
from mmcore.workbench import collecting, jobs

_RECORDS_SHOWN = 200
_DATES = {None: "Work it out", DateOrder.DAY_FIRST: "Day first", DateOrder.MONTH_FIRST: "Month first"}


def show(case: Case) -> None:
    st.markdown(
        "Fill this case from a large export that you hold. Leadlight reads the posts with your starting "
        "tags, keeps those about drugs, and follows their most used tags in turn. "
        "Nothing is fetched from the internet."
    )
    found = collecting.report(case)
    _form(case, has_run=bool(found["rounds"]))
    if not found["rounds"]:
        return
    st.markdown(f"**{collecting.summary(found)}**")
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**Rounds.** Click one to see what it kept.")
        rounds = pd.DataFrame(found["rounds"]).set_axis(
            ["Hashtag", "Read", "Kept", "New flagged accounts"], axis=1
        )
        rounds.insert(0, "Round", rounds.index + 1)
        number = picked_row(rounds, rounds.index, "rounds")
    with right:
        st.markdown("**Worth capturing next.** Add their posts to the archive, then resume.")
        titles = {"tag": "Hashtag", "accounts": "Accounts kept", "posts_left_out": "Unrelated posts"}
        st.dataframe(
            pd.DataFrame(found["next_tags"], columns=list(titles)), hide_index=True, column_config=titles
        )
    if number is not None:
        keys = collecting.kept_keys(case, collecting.so_far(case).rounds[number])
        st.caption(f"Kept in round {number + 1}: {len(keys):,}. At most {_RECORDS_SHOWN} are listed.")
        record_table(records.with_keys(case, keys[:_RECORDS_SHOWN]), "round")
    st.caption(plain(found["model"]))


def _form(case: Case, *, has_run: bool) -> None:
    plan = collecting.last_plan(case)
    is_running = jobs.is_active(case, "collect")
    with st.form("collect"), friendly_errors():
        archive = st.text_input("Archive: the path of a file, folder or ZIP of posts", plan.archive)
        seeds = st.text_area("Starting tags", " ".join(f"#{tag}" for tag in plan.seeds), height=70)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            accounts = st.number_input(
                "Stop at this many flagged accounts", 1, value=plan.accounts, width=250
            )
            dates = st.selectbox("Dates like 01/02/2026", _DATES, format_func=_DATES.__getitem__, width=180)
            afresh = has_run and st.checkbox("Read again what was left out")
            if st.form_submit_button("Resume" if has_run else "Collect", type="primary", disabled=is_running):
                plan = collecting.Plan(archive.strip().strip('"'), [seeds], accounts, dates)
                collecting.start_job(case, plan, afresh=afresh)
                st.rerun()
