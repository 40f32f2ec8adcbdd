"""Charts with lettering large enough for a projector."""

import io
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from .chance import Estimate
from .pictures import BLUE, INK, Picture

_COLOURS = (BLUE, "#e66100", INK)


def heat_maps(tables: Mapping[str, Sequence[Sequence[int]]]) -> Picture:
    """Colour card-by-place tables on one scale, where grey is the fair share."""
    figure = Figure((1.2 + 2.1 * max(len(tables), 2), 2.9), layout="constrained")
    row = figure.subplots(1, len(tables), sharey=True, squeeze=False)[0]
    for axes, (title, table) in zip(row, tables.items(), strict=True):
        fair = sum(table[0]) / len(table)
        shares = [[count / fair for count in counts] for counts in table]
        image = axes.imshow(
            shares, cmap="coolwarm", vmin=0, vmax=2, interpolation="none"
        )
        axes.set(
            title=title, xlabel="place after", xticks=[0, 25, 51], yticks=[0, 25, 51]
        )
    row[0].set_ylabel("place before")
    scale = figure.colorbar(image, ax=row, shrink=0.7, extend="max")
    scale.set_ticks([0, 1, 2], labels=["never", "fair share", "double"])
    return _picture(figure, f"Heat maps: {', '.join(tables)}")


def histogram(values: Sequence[float], marks: Mapping[str, float], x: str) -> Picture:
    """Show how values are spread, with a labelled line at each mark."""
    figure, axes = _chart(x, "how many")
    axes.hist(values, bins=10, color="#b8cbe6", edgecolor="white")
    for place, (name, value) in enumerate(marks.items()):
        axes.axvline(value, color=_COLOURS[place % 3], linewidth=2.5, label=name)
    axes.legend()
    return _picture(figure, f"Histogram of {x}")


def dots(series: Mapping[str, Mapping[int, Estimate]], x: str, y: str) -> Picture:
    """Plot each series of estimates as dots, with bars for their margins."""
    figure, axes = _chart(x, y)
    for place, (name, points) in enumerate(series.items()):
        means, margins = zip(*points.values(), strict=True)
        # Nudge the series apart, so that equal values do not hide each other.
        xs = [key + 0.12 * (place - (len(series) - 1) / 2) for key in points]
        style, colour = "os^"[place % 3], _COLOURS[place % 3]
        axes.errorbar(
            xs, means, margins, fmt=style, color=colour, label=name, capsize=4
        )
    axes.set_xticks(sorted({key for points in series.values() for key in points}))
    axes.grid(axis="y", color="#e4e7eb")
    if len(series) > 1:
        axes.legend()
    return _picture(figure, f"Chart of {y} by {x}")


def _chart(x: str, y: str) -> tuple[Figure, Axes]:
    figure = Figure((7, 3.2), layout="constrained")
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _picture(figure: Figure, description: str) -> Picture:
    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="png", dpi=120)
    # A palette keeps the saved notebooks small.
    Image.open(full).convert("RGB").quantize(128).save(small, "png", optimize=True)
    return Picture("image/png", small.getvalue(), description)
