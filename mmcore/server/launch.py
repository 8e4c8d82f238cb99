"""The token of this launch, and telling the user where to go."""

import logging
import os
import secrets
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlencode

import streamlit as st
import typer
from streamlit import config

from mmcore.views import warming

TOKEN = os.environ.get("LEADLIGHT_TOKEN") or secrets.token_urlsafe(24)


@asynccontextmanager
async def announce(_: st.App) -> AsyncIterator[None]:
    """The port is listening by now."""
    # Streamlit would log an error's message, which can quote a record; `frame.on_error` logs the rest.
    config.set_option("logger.enableRich", False)
    logging.getLogger("streamlit.error_util").disabled = True
    address = f"http://127.0.0.1:{st.get_option('server.port')}/?{urlencode({'token': TOKEN})}"
    print(f"Leadlight is running. Press Ctrl+C to stop it. Its address is\n{address}", flush=True)
    if not os.environ.get("LEADLIGHT_NO_BROWSER"):
        threading.Thread(target=typer.launch, args=[address], daemon=True).start()
    threading.Thread(target=warming.load_first_page, daemon=True).start()
    yield
