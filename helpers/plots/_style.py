"""The one style. A colour keeps its meaning, and each meaning also has its own shape."""

from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

TRUTH = "#2b9be0"
ESTIMATE = "#d5480b"
REGION = "#0fb98a"
DATA = "#6b7280"
INK = "#22252a"
PALE = "#dfe2e6"

# Inferno, less its black and its near-white, so that both ends show on a white page.
LIKELIHOOD = ListedColormap(mpl.colormaps["inferno"](np.linspace(0.07, 0.95, 40)), "likelihood")

Look = dict[str, Any]
TRUTH_POINT: Look = {"color": TRUTH, "marker": "o", "mfc": "none", "ms": 6.5, "mew": 1.5, "ls": ""}
ESTIMATE_POINT: Look = {"color": ESTIMATE, "marker": "+", "ms": 7, "mew": 1.1, "ls": ""}
TRUTH_LINE: Look = {"color": TRUTH, "ls": "--", "lw": 1.6}
ESTIMATE_LINE: Look = {"color": ESTIMATE, "lw": 1.8}
REGION_LINE: Look = {"color": REGION, "lw": 1.3}
REGION_FILL: Look = {"color": REGION, "alpha": 0.3, "lw": 0}
DATA_POINT: Look = {"color": DATA, "marker": "o", "ms": 3.5, "mew": 0, "ls": ""}
WHOLE_ON_EDGES: Look = {"clip_on": False, "in_layout": False, "zorder": 3}

STYLE: dict[Any, Any] = {
    "figure.figsize": (7, 3.8),
    "figure.dpi": 100,
    "font.size": 10,
    "text.color": INK,
    "axes.edgecolor": DATA,
    "axes.labelcolor": INK,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": mpl.rcsetup.cycler(color=[INK, DATA, "#aa4499", "#997700"]),
    "grid.color": PALE,
    "xtick.color": DATA,
    "ytick.color": DATA,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "image.cmap": "inferno",
}


def use_style() -> None:
    """Give every later matplotlib figure the look of the notebooks."""
    matplotlib.style.use(STYLE)


def new_axes(width: float, height: float, columns: int = 1, **subplot: Any) -> Any:
    # Imported late: the animations need no pyplot, and so no window system.
    import matplotlib.pyplot as plt

    # A notebook's first figure switches on inline display, which the style context would undo.
    figure = plt.figure(figsize=(width, height), layout="constrained")
    with matplotlib.style.context(STYLE):
        return figure.subplots(1, columns, subplot_kw=subplot)


def axes_or_new(ax: Axes | None, width: float, height: float, **subplot: Any) -> Axes:
    return new_axes(width, height, **subplot) if ax is None else ax
