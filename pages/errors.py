"""Where is the model wrong?"""

import streamlit as st

from mmcore.views import error_sections, error_setup
from mmcore.views.shell import choose_kind, current_case, friendly_errors, job_panel

SECTIONS = {
    "Mistakes": error_sections.matrix,
    "Figures": error_sections.figures,
    "Slices": error_sections.by_slice,
    "False-alarm words": error_sections.words,
    "Doubtful labels": error_sections.doubtful_labels,
    "Compare": error_sections.compare,
}

case = current_case()
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Errors", width="stretch")
    kind = choose_kind(case)
running = st.container()
with friendly_errors():
    if scene := error_setup.set_scene(case, kind):
        tabs = st.tabs(list(SECTIONS), key="view", on_change="rerun", bind="query-params")
        tab, section = next(pair for pair in zip(tabs, SECTIONS.values(), strict=True) if pair[0].open)
        with tab:
            if len(scene.trial.tested) or section is error_sections.doubtful_labels:
                section(scene)
            elif not scene.trial.waiting:
                st.info(
                    "This model was trained on all the labelled records, so none can test it. "
                    "Judge some new records on the Review page, or choose another model above.",
                    icon=":material/lightbulb:",
                )
with running:  # last, so that it shows the jobs that the page has just started
    job_panel(case)
