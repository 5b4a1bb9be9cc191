"""Plotting chores. Most functions draw on an Axes, and return it."""

from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.container import BarContainer
from numpy.typing import ArrayLike

from rejlib.curves import Curve

BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
RED, SKY, GREY, BLACK = "#D55E00", "#56B4E9", "#666666", "#111111"
_COLOURS = [BLUE, ORANGE, GREEN, PINK, RED, SKY, GREY]

#: Colour and marker of the native classes, taken in sorted order.
CLASS_STYLES = list(zip(_COLOURS, "o^svDP*", strict=True))
#: Colour and marker of the paper's classes and foreign groups.
GROUP_STYLES = {
    "C1": CLASS_STYLES[0],
    "C2": CLASS_STYLES[1],
    "random": (GREY, "x"),
    "outside": (GREEN, "+"),
    "between": (PINK, "d"),
    "foreign": (BLACK, "x"),
}
#: Colour of each model, and of each baseline.
MODEL_COLOURS = {
    "no rejection": GREY,
    "global": BLUE,
    "local": SKY,
    "one-class": GREEN,
    "distance": ORANGE,
    "novelty": RED,
    "nearest neighbour": PINK,
}
#: Keywords of ``Axes.scatter`` that ring points, such as the support vectors.
RING = {"s": 75, "fc": "none", "ec": BLACK, "lw": 0.8}
_HATCHES = ["", "///", "...", "xxx", "\\\\\\", "--"]


def use_style() -> None:
    """Give later figures the book's sizes and colours."""
    plt.style.use(Path(__file__).with_name("book.mplstyle"))


def _plain(label: Any) -> str:
    """Keep a label as text: Matplotlib reads $ as mathematics and hides _names."""
    text = str(label).replace("$", r"\$")
    return " " + text if text.startswith("_") else text


def _styles(labels: ArrayLike) -> dict[Any, tuple[str, str]]:
    """Give the paper's groups their own styles, and other labels those left over."""
    present = np.unique(labels).tolist()
    classes = [label for label in present if label not in GROUP_STYLES]
    fixed = {key: GROUP_STYLES[key] for key in GROUP_STYLES if key in present}
    free = [style for style in CLASS_STYLES if style not in fixed.values()]
    return dict(zip(classes, cycle(free))) | fixed


def legend_beside(ax: Axes, **options: Any) -> Axes:
    """Put the legend to the right of the Axes, where it hides nothing."""
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), **options)
    return ax


def plot_data(
    X: ArrayLike, y: ArrayLike, *, ax: Axes | None = None, size: float = 14
) -> Axes:
    """Scatter two features, with one colour and one marker for each label in `y`.

    Panels often share a legend, so it is left to :func:`legend_beside`.

    Examples
    --------
    >>> from rejlib.datasets import make_paper_data
    >>> data = make_paper_data()
    >>> ax = plot_data(data.X, data.group)
    >>> ax.get_legend_handles_labels()[1]
    ['C1', 'C2', 'random', 'outside', 'between']
    """
    ax, X, y = ax or plt.subplots()[1], np.asarray(X), np.asarray(y)
    for label, (colour, marker) in _styles(y).items():
        look: dict = {"s": size, "color": colour, "marker": marker, "alpha": 0.8}
        width = 0.9 if marker in "x+" else 0
        ax.scatter(*X[y == label].T, lw=width, label=_plain(label), **look)
    ax.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
    return ax


def on_grid(function: Callable, limits: tuple, steps: int = 120) -> tuple:
    """Evaluate a function of rows with two features all over a rectangle.

    `limits` is (left, right, bottom, top). The result is what ``Axes.contour`` takes:
    the two coordinates and the values, each of shape (steps, steps).
    """
    left, right, bottom, top = limits
    u, v = np.meshgrid(np.linspace(left, right, steps), np.linspace(bottom, top, steps))
    return u, v, function(np.column_stack([u.ravel(), v.ravel()])).reshape(u.shape)


def shade(grid: tuple, *, ax: Axes, colour: str = BLUE, edge: str = BLACK) -> Axes:
    """Tint and outline where the values from :func:`on_grid` are positive, or True."""
    u, v, values = grid
    level = 0.5 if values.dtype == bool else 0
    ax.contourf(u, v, values, [level, np.inf], colors=[(colour, 0.18)], zorder=0)
    ax.contour(u, v, values, [level], colors=edge, linewidths=1)
    ax.axis((u.min(), u.max(), v.min(), v.max()))
    return ax


def plot_regions(
    model: Any, *, limits: Any = None, ax: Axes | None = None, steps: int = 200
) -> Axes:
    """Tint and outline where a fitted model predicts each class.

    Where it rejects, the plane stays white. `limits` is (left, right, bottom, top);
    left out, it is the Axes' own, so plot the data first.
    """
    ax = ax or plt.subplots()[1]
    u, v, predicted = on_grid(model.predict, ax.axis(limits), steps)
    for label, (colour, _) in _styles(model.classes_).items():
        shade((u, v, predicted == label), ax=ax, colour=colour, edge=colour)
    return ax


def plot_levels(
    function: Callable, levels: Sequence = (-1, 0, 1), *, limits: tuple, ax: Axes
) -> Axes:
    """Draw where a function of two features takes each level: solid at 0, else dashed.

    The default levels are an SVM's boundary and the edges of its margin.
    """
    lines = ["solid" if level == 0 else "dashed" for level in levels]
    grid = on_grid(function, limits)
    ax.contour(*grid, levels, colors=BLACK, linestyles=lines, linewidths=1.2)
    ax.axis(limits)
    return ax


def plot_digits(
    X: ArrayLike, captions: Sequence, *, ax: Axes | None = None, columns: int = 10
) -> Axes:
    """Show rows of 64 features as 8 × 8 images, each with a caption under it."""
    X, rows = np.asarray(X), max(1, np.ceil(len(captions) / columns))
    ax = ax or plt.subplots(figsize=(0.75 * columns, 1.05 * rows + 0.2))[1]
    for position, (row, caption) in enumerate(zip(X, captions, strict=True)):
        top, left = 14 * (position // columns), 10 * (position % columns)
        box = (left, left + 8, top + 8, top)
        ax.imshow(row.reshape(8, 8), cmap="gray_r", vmin=0, vmax=16, extent=box)
        ax.text(left + 4, top + 8.6, _plain(caption), ha="center", va="top", size=9)
    ax.set(xlim=(-1, 10 * columns - 1), ylim=(14 * rows - 1, -1))
    ax.set_axis_off()
    return ax


def plot_mistakes(model: Any, test: Any) -> Sequence[Axes]:
    """Show a fitted rejector's ten worst mistakes of each kind on 8 × 8 digits.

    `test` comes from :func:`rejlib.datasets.hold_out_classes`. The two Axes hold
    foreign rows kept, and natives rejected. Each caption gives the original label,
    and the classifier's answer where that differs.
    """
    order = np.argsort(model.score_samples(test.X))
    native = test.y[order] != model.foreign_label_
    kept = model.predict(test.X)[order] != model.foreign_label_
    pairs = zip(test.original, model.classify(test.X), strict=True)
    captions = np.array([f"{a}" if a == b else f"{a} as {b}" for a, b in pairs])
    mistakes = {
        "foreign, but kept: highest scores first": order[kept & ~native][::-1],
        "native, but rejected: lowest scores first": order[native & ~kept],
    }
    _, axes = plt.subplots(2, figsize=(7.5, 2.8))
    for ax, (title, rows) in zip(axes, mistakes.items(), strict=True):
        plot_digits(test.X[rows[:10]], captions[rows[:10]], ax=ax).set_title(title)
    return axes


def plot_bars(table: pd.DataFrame, *, ax: Axes | None = None, **bars: Any) -> Axes:
    """Draw a cluster of hatched bars for each row of a table, one bar a column.

    A column named after a model gets that model's colour. Further keywords, such as
    `yerr`, `ylabel`, `stacked` and `legend`, go to ``DataFrame.plot.bar``.

    Examples
    --------
    >>> table = pd.DataFrame({"global": [0.9, 0.5]}, index=["native", "foreign"])
    >>> len(plot_bars(table, ylabel="sensitivity").patches)
    2
    """
    colours = [MODEL_COLOURS.get(str(name), f"C{i}") for i, name in enumerate(table)]
    look: dict = {"color": colours, "ec": "white", "width": 0.8, "xlabel": ""}
    ax = table.plot.bar(ax=ax, error_kw={"lw": 1}, **(look | bars))
    columns = [drawn for drawn in ax.containers if isinstance(drawn, BarContainer)]
    for column, name, hatch in zip(columns, table, cycle(_HATCHES)):
        column.set_label(_plain(name))
        plt.setp(column, hatch=hatch)
    ax.set_xticklabels(map(_plain, table.index), rotation=0)
    ax.grid(axis="y", alpha=0.3)
    return legend_beside(ax) if ax.get_legend() else ax


def plot_class_rates(rates: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Stack the shares that :func:`rejlib.class_rates` gives, one bar a class."""
    colours = {"right class": BLUE, "wrong class": RED, "rejected": "#BBBBBB"}
    ax = plot_bars(rates[list(colours)], ax=ax, stacked=True, color=colours)
    ax.set(xlabel="true label", ylabel="share of its rows", ylim=(0, 1))
    return ax


def plot_curve(curve: Curve, *, ax: Axes | None = None, **line: Any) -> Axes:
    """Draw a curve from :mod:`rejlib.curves`. Further keywords go to ``Axes.plot``."""
    ax = ax or plt.subplots()[1]
    label = _plain(line.pop("label", ""))
    ax.plot(curve.x, curve.y, label=label, **line)
    ax.set(xlabel=curve.xlabel, ylabel=curve.ylabel)
    ax.grid(alpha=0.3)
    return ax
