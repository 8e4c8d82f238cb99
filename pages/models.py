"""Which model, and how good?"""

import streamlit as st

from mmcore.views import experiment_panel, model_cards, model_controls
from mmcore.views.shell import choose_kind, current_case, friendly_errors, job_panel
from mmcore.workbench import checkpoints

case = current_case()
st.title("Models")
kind = choose_kind(case, only_present=False)
job_panel(case)
active = checkpoints.active(case, kind)
own, experiments = st.tabs(["Your models", "Experiments"])

left, right = own.columns([3, 2], gap="large")
with left:
    st.caption("The model in use scores this case; switching loses nothing.")
    for choice in reversed(checkpoints.available(case, kind)):
        model_cards.checkpoint_card(case, choice, in_use=choice.folder == active.folder)
with right:
    st.subheader("Learn from your verdicts")
    model_controls.retrain_panel(case, kind)
    st.subheader("How much to flag")
    model_controls.threshold_panel(case, active)
    with st.expander("Your keywords"):
        model_controls.keywords_panel(case)
    with st.expander("Train a model from scratch"):
        model_controls.train_panel(case, kind)
    with st.expander("Load a model"), friendly_errors():
        model_controls.load_panel(case)
with experiments:
    experiment_panel.start_panel(case, kind)
    experiment_panel.results_panel(case, kind, active)
