"""A comparison as one web page, with its pictures inside it."""

import base64
import io
from html import escape
from importlib.resources import files
from string import Template

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tyndall.comparing.results import Comparison, Entry
from tyndall.image.difference import error_map

_WORST = 50
"""The error, in percent, that the map shows as its brightest."""
_RAMP = np.array([(8, 8, 16), (72, 24, 112), (184, 56, 104), (248, 144, 64), (255, 248, 200)])


def report(found: Comparison, title: str) -> str:
    truth = found.truth
    rows = [_row(method, entry) for method, entry in found.entries.items()]
    rows += [f'<tr><th>{method}<td colspan="3">{escape(reason)}' for method, reason in found.refusals.items()]
    devices = f" The browser drew with {escape(', '.join(sorted(found.devices)))}." if found.devices else ""
    return Template(files(__package__).joinpath("report.html").read_text(encoding="utf-8")).substitute(
        title=escape(title),
        setting=f"{truth.size[0]} &times; {truth.size[1]} pixels, against {truth.spp} path-traced samples for each, "
        f"denoised, which took {_duration(truth.seconds)}.{devices}",
        rows="\n".join(rows),
        sections="\n".join(_section(method, entry, found) for method, entry in found.entries.items()),
        truth=_embedded(truth.display()),
        ramp=", ".join(f"rgb({red} {green} {blue})" for red, green, blue in _RAMP),
    )


def _figures(entry: Entry) -> tuple[str, str, str]:
    size = "&ndash;" if entry.bytes is None else f"{entry.bytes / 1000:,.0f} kB"
    return f"{entry.error:.1f}%", _duration(entry.seconds), size


def _row(method: str, entry: Entry) -> str:
    return f'<tr><th><a href="#{method}">{method}</a>' + "".join(f"<td>{figure}" for figure in _figures(entry))


def _section(method: str, entry: Entry, found: Comparison) -> str:
    error, time, size = _figures(entry)
    shares = error_map(entry.frame, found.truth) / _WORST
    colors = np.stack([np.interp(shares, np.linspace(0, 1, len(_RAMP)), channel) for channel in _RAMP.T], axis=-1)
    return f"""<section id="{method}">
<h2>{method} <small>{error} off &middot; {time}{f" &middot; {size}" if entry.bytes else ""}</small></h2>
<figure><div class="wipe"><img src="{_embedded(entry.frame.display())}" alt="The picture by {method}">
<input type="range" step="0.1" aria-label="How much is path-traced"></div>
<figcaption><span>path</span><span>{method}</span></figcaption></figure>
<figure><img src="{_embedded(colors.astype(np.uint8))}" alt="The error of {method}">
<figcaption><span>0</span><i></i><span>{_WORST}% or more</span></figcaption></figure>
</section>"""


def _duration(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def _embedded(pixels: NDArray[np.uint8]) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "WEBP", quality=95)
    return f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
