"""Word weights as escaped HTML, and heat maps as pictures. No Streamlit here, so reports can use them too."""

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from mmcore.records import Kind

if TYPE_CHECKING:
    from mmcore.analysis.explanation import WordWeight

_FAINTEST = 0.08
"""Of the strongest weight; fainter words are left unmarked, or every word would be."""
_UNREAD_SHOWN = 5000

LEGEND = (
    '<span class="aside"><mark class="raises" style="--strength:0.45">raises the priority</mark> · '
    '<mark class="lowers" style="--strength:0.35">lowers it</mark> · stronger colour, stronger effect</span>'
)


def text_html(text: str, words: Sequence["WordWeight"] = (), unread_from: int | None = None) -> str:
    strongest = max((abs(word.weight) for word in words), default=0.0)
    pieces, done = [], 0
    for word in words:
        if abs(word.weight) > _FAINTEST * strongest:
            direction, strength = (
                "raises" if word.weight > 0 else "lowers",
                0.6 * abs(word.weight) / strongest,
            )
            pieces += [
                html.escape(text[done : word.start]),
                f'<mark class="{direction}" style="--strength:{strength:.2f}" title="{word.weight:+.3f}">',
                f"{html.escape(word.text)}</mark>",
            ]
            done = word.end
    end = len(text) if unread_from is None else max(unread_from, done)
    pieces.append(html.escape(text[done:end]))
    if unread := text[end:]:
        left_out = f" … and {len(unread) - _UNREAD_SHOWN:,} more characters" * (len(unread) > _UNREAD_SHOWN)
        pieces.append(
            f'<span class="unread"><b>[not read by the model:]</b> '
            f"{html.escape(unread[:_UNREAD_SHOWN])}{left_out}</span>"
        )
    return f'<div class="record-text">{"".join(pieces)}</div>'


def priority_html(score: float | None, threshold: float, kind: Kind) -> str:
    if score is None:
        return '<div class="priority"><b>–</b><span class="verdict">No review priority</span></div>'
    verdict = '"verdict flagged">Flagged for review' if score >= threshold else '"verdict">Not flagged'
    return (
        f'<div class="priority"><b>{score:.2f}</b><span>review priority for {kind.concern}</span>'
        f"<span class={verdict}</span></div>"
        f'<div class="gauge"><div style="width:{score:.1%}"></div>'
        f'<i style="left:{threshold:.1%}" title="Flagged from {threshold:.2f}"></i></div>'
    )


def with_heat_map(photo: Image.Image, heatmap: Sequence[Sequence[float]]) -> Image.Image:
    """Regions that raised the score glow orange; the rest turns dim and grey."""
    heat = np.array(heatmap)
    raised = (255 * heat.clip(min=0) / (np.abs(heat).max() or 1)).astype(np.uint8)
    mask = Image.fromarray(raised).resize(photo.size, Image.Resampling.BICUBIC)
    dim = photo.convert("L").point(lambda value: int(value * 0.55)).convert("RGB")
    return Image.composite(Image.blend(photo, Image.new("RGB", photo.size, "#ff8c00"), 0.55), dim, mask)
