"""Navigation and the access guard. `streamlit run app.py` and `leadlight` both start here."""

import streamlit as st
from starlette.middleware import Middleware

from mmcore.server import launch
from mmcore.server.guard import Guard
from mmcore.views import frame

PAGES = {
    "case": ":material/folder_open:",
    "inspect": ":material/search:",
    "review": ":material/rule:",
    "links": ":material/hub:",
    "communities": ":material/donut_small:",
    "map": ":material/scatter_plot:",
    "errors": ":material/troubleshoot:",
    "models": ":material/model_training:",
}


def main() -> None:
    pages = [st.Page(f"pages/{name}.py", title=name.title(), icon=icon) for name, icon in PAGES.items()]
    frame.run(st.navigation(pages))


app = st.App(
    main,
    middleware=[Middleware(Guard, token=launch.TOKEN)],
    lifespan=launch.announce,
    on_script_error=frame.on_error,
)
