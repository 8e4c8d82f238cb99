"""The one way a photo reaches the browser: only once it has been asked for, and never from quarantine."""

from collections.abc import Iterable, Sequence

import streamlit as st

from mmcore.content.images import UnreadablePhoto, decode
from mmcore.records import Photo
from mmcore.store import quarantine
from mmcore.store.case import Case
from mmcore.views.highlights import with_heat_map
from mmcore.views.reviewer import reviewer

_SIDE = 480
_WIDTH = 190


def _asked() -> set[str]:
    return st.session_state.setdefault("asked_photos", set())


def hidden(case: Case, photos: Iterable[Photo]) -> list[Photo]:
    """Those that asking would show."""
    if case.setting("show_photos"):
        return []
    settled = _asked() | quarantine.quarantined(case)
    return [photo for photo in photos if photo.sha256 not in settled]


def ask_for(*photos: Photo) -> None:
    _asked().update(photo.sha256 for photo in photos)


def show_photo(case: Case, photo: Photo, key: str, heatmap: Sequence[Sequence[float]] | None = None) -> bool:
    """The photo, and beside it its heat map; or a button that asks for them. Says whether they are shown."""
    if photo.sha256 in quarantine.quarantined(case):
        st.badge("Photo in quarantine", icon=":material/block:", color="gray", help="See the Review page.")
        return False
    with st.container(width="content", gap="xxsmall"):
        if hidden(case, [photo]):
            shown = False
            st.button(
                "Show photo", key=f"show_{key}", icon=":material/visibility:", on_click=ask_for, args=(photo,)
            )
        else:
            shown = _draw(photo, heatmap)
        with st.container(horizontal=True, width="content"):
            if shown and not case.setting("show_photos"):
                st.button(
                    "Hide", f"hide_{key}", on_click=_asked().discard, args=(photo.sha256,), type="tertiary"
                )
            st.button(
                "Quarantine",
                key=f"quarantine_{key}",
                icon=":material/block:",
                type="tertiary",
                help="Never show or export this photo again. The Review page can release it.",
                on_click=_quarantine,
                args=(case, photo),
            )
    return shown


def _draw(photo: Photo, heatmap: Sequence[Sequence[float]] | None) -> bool:
    try:
        image = decode(photo.read(), at_least=_SIDE)
    except (UnreadablePhoto, FileNotFoundError):
        st.caption("This photo is damaged or missing.")
        return False
    image.thumbnail((_SIDE, _SIDE))
    with st.container(horizontal=True, width="content"):
        st.image(image, width=_WIDTH)
        if heatmap:
            st.image(with_heat_map(image, heatmap), "Heat map: the glow raises it", width=_WIDTH)
    return True


def _quarantine(case: Case, photo: Photo) -> None:
    quarantine.hold(case, photo.sha256, reviewer(case))
    _asked().discard(photo.sha256)
    st.rerun()  # the whole page, since the photo may be on it twice
