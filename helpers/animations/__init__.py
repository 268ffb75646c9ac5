"""The likelihood in motion: GIFs of repeated or growing samples, and sliders for JupyterLab."""

from ._explorers import Explorer, cubic_explorer, trinomial_explorer
from ._films import cubic_gif, cubic_growth_gif, trinomial_gif, trinomial_growth_gif
from ._gif import Gif

__all__ = [
    "Explorer",
    "Gif",
    "cubic_explorer",
    "cubic_gif",
    "cubic_growth_gif",
    "trinomial_explorer",
    "trinomial_gif",
    "trinomial_growth_gif",
]
