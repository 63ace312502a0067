"""Render Matplotlib figures in one style, with byte-for-byte reproducible output."""

import base64
import io
import threading
from collections.abc import Callable
from typing import Any

from markupsafe import Markup, escape

# The Okabe-Ito palette, which is distinguishable with colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")

_STYLE: dict[str, Any] = {
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.family": "STIXGeneral",
    "font.size": 11,
    "legend.frameon": False,
    "mathtext.fontset": "stix",
    "pdf.fonttype": 42,
    "svg.hashsalt": "bayes-sym",
    "text.parse_math": False,
}
_REPRODUCIBLE_METADATA = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}
_style_lock = threading.Lock()  # Matplotlib's rcParams are shared by all threads


def render_figure(
    draw_axes: Callable[[Any], None], image_formats: tuple[str, ...] = ("svg",), size: tuple[float, float] = (6.0, 2.9)
) -> dict[str, bytes]:
    """Call `draw_axes(axes)`, and return the image in each of `image_formats` (svg, pdf, png). `size` is in inches."""
    from matplotlib import style
    from matplotlib.figure import Figure

    images = {}
    with _style_lock, style.context(["default", _STYLE]):
        figure = Figure(figsize=size, layout="constrained")
        draw_axes(figure.add_subplot())
        for image_format in image_formats:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=image_format, metadata=_REPRODUCIBLE_METADATA[image_format], dpi=150)
            images[image_format] = buffer.getvalue()
    return images


def embed_svg(svg: bytes, description: str) -> Markup:
    """Return an HTML `img` element with `svg` as a data URI and `description` as its alt text."""
    return Markup(f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}">')
