"""A page of sections, rendered as one HTML file that needs nothing else."""

import io
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from fewlabel.errors import Notice
from fewlabel.messages import Message, _, current_voice, printable
from fewlabel.tables import replacing
from fewlabel.version import __version__

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Matplotlib takes how to write text only from its global settings, so one chart has them at a time.
_DRAWING = threading.Lock()
_LEGEND_LINE = 0.17  # inches
_QUOTING = {"cell", "cells", "files"}


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Chart:
    """A function that draws on an ``ax``, and the size of its figure in inches.

    Only a chart that ``has_names`` gets margins measured to fit, which takes a second drawing.
    """

    draw: "Callable[[Axes], object]"
    width: float = 4.4
    height: float = 3.3
    has_names: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    charts: Sequence[Chart] = ()
    tables: Sequence[Table] = ()


@dataclass(frozen=True)
class Page:
    """The ``answer`` is for any reader, and stands above the notes and the ``sections``."""

    title: str
    verdict: Sequence[str]
    notices: Sequence[Notice]
    sections: Sequence[Section]
    command: str
    seed: int
    answer: Sequence[Section] = ()

    def write(self, path: Path, made_from: Sequence[Path]) -> None:
        html = self.html().encode()
        with replacing(path, made_from) as stream:
            stream.write(html)

    def html(self) -> str:
        return render(
            "page.html",
            page=self,
            notes=list(dict.fromkeys(map(_without_cells, self.notices))),
            made_by=Message("made_by", version=__version__, seed=self.seed),
            language=current_voice().language.replace("_", "-"),
        )


def render(template: str, **values: object) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fewlabel.report", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"svg": _svg, "plain": printable}
    return environment.get_template(template).render(_=_, **values)


def _without_cells(notice: Notice) -> str:
    """A report gets sent on, so a note that quotes cells is only pointed to."""
    if _QUOTING.isdisjoint(notice.content.parameters):
        return notice.message
    return str(Message("note_in_summary", code=notice.code))


def _svg(chart: Chart, salt: str) -> str:
    """Text stays text, so the reader's own fonts draw Chinese. Matplotlib escapes it."""
    import matplotlib
    from matplotlib.figure import Figure

    style = {
        "svg.fonttype": "none",
        "svg.hashsalt": salt,
        "font.family": ["DejaVu Sans", "Last Resort High-Efficiency"],  # which measures any script
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
    }
    with _DRAWING, matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(style)  # type: ignore[arg-type]
        figure, text = Figure((chart.width, chart.height)), io.StringIO()
        figure.subplots_adjust(0.8 / chart.width, 0.5 / chart.height, 0.96, 0.97)
        figure.set_layout_engine("constrained" if chart.has_names else None)
        chart.draw(ax := figure.add_subplot())
        if not chart.has_names and (legend := ax.get_legend()):  # which stands above the axes
            n_lines = len(legend.get_texts())
            figure.subplots_adjust(top=0.97 - _LEGEND_LINE * n_lines / chart.height)
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(text, format="svg", dpi=150, metadata=metadata)
    head, _bracket, body = text.getvalue().partition("<svg")[2].partition(">")
    box = re.findall(r'viewBox="[^"]*"', head)[0]
    body = re.sub(r'<g id="[^"]*"', "<g", body)  # they would repeat from chart to chart
    return f'<svg role="img" {box} style="width:{chart.width * 100:.0f}px">{body}'
