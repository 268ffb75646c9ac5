"""Sliders for JupyterLab, with a still for readers who have no kernel."""

import io
import os
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from .._checks import Seed
from ..cubic import CubicUniform
from ..trinomial import sample
from ._scenes import EXAMPLE_CUBIC, EXAMPLE_PROBABILITIES, CenteredScene, TrinomialScene
from ._stage import Pixels

# `make render` sets this: a live widget would put a random id in the notebook.
STILLS_ONLY = "LIKELIHOOD_STILLS_ONLY"
_LEVELS = {"50%": 0.5, "68%": 0.68, "80%": 0.8, "90%": 0.9, "95%": 0.95, "99%": 0.99}

# A slider's start, lowest and highest value.
Range = tuple[float, float, float]


class Explorer:
    """Shows its sliders in a running notebook, and its first picture anywhere else.

    `controls` maps names to ipywidgets, and `picture` is the image that they redraw.
    """

    def __init__(
        self, draw: Callable[..., Pixels], largest_n: int, ranges: dict[str, Range], rng: Seed
    ) -> None:
        self._draw, self._generator = draw, np.random.default_rng(rng)
        # Keeping the seed while a slider moves makes the picture change smoothly.
        self._seed = self._generator.integers(2**63)
        starts = {name: start for name, (start, _, _) in ranges.items()}
        self._still = self._png(n=30, level=0.95, **starts)
        self.controls: dict[str, Any] = {}
        if not os.environ.get(STILLS_ONLY):
            self._build_widgets(largest_n, ranges)

    def _build_widgets(self, largest_n: int, ranges: dict[str, Range]) -> None:
        try:
            import ipywidgets as widgets
        except ImportError:
            raise ImportError("the sliders need ipywidgets: pip install ipywidgets") from None

        # Round sizes, evenly spread in log n.
        steps = [step * 10**power for power in range(7) for step in (10, 15, 20, 30, 50, 70)]
        sizes = {f"{n:,}": n for n in steps if n <= largest_n}
        self.controls["n"] = widgets.SelectionSlider(options=sizes, value=30, description="n")
        for name, (start, low, high) in ranges.items():
            slider = widgets.FloatSlider(start, min=low, max=high, step=0.01, description=name)
            self.controls[name] = slider
        level = widgets.SelectionSlider(options=_LEVELS, value=0.95, description="confidence")
        self.controls["level"] = level
        for control in self.controls.values():
            control.observe(self._redraw, "value")
        self.button = widgets.Button(description="New sample")
        self.button.on_click(self._resample)
        self.picture = widgets.Image(value=self._still, layout={"max_width": "800px"})
        row = widgets.Box([*self.controls.values(), self.button], layout={"flex_flow": "row wrap"})
        self._box = widgets.VBox([row, self.picture])

    def _png(self, **settings: float) -> bytes:
        file = io.BytesIO()
        Image.fromarray(self._draw(self._seed, **settings)).save(file, "png", compress_level=1)
        return file.getvalue()

    def _redraw(self, _: object = None) -> None:
        self.picture.value = self._png(**{name: c.value for name, c in self.controls.items()})

    def _resample(self, _: object) -> None:
        self._seed = self._generator.integers(2**63)
        self._redraw()

    def __repr__(self) -> str:
        return "Sliders: run this cell in JupyterLab to move them."

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        live = self._box._repr_mimebundle_(**options) if self.controls else {}
        return {**live, "image/png": self._still, "text/plain": repr(self)}


class _TrinomialExplorer(Explorer):
    def _redraw(self, change: Any = None) -> None:
        p, q = self.controls["p"], self.controls["q"]
        if p.value + q.value > 1 + 1e-9:
            # The other slider gives way, and its own change redraws.
            moved, other = (p, q) if change["owner"] is p else (q, p)
            other.value = round(1 - moved.value, 10)
        else:
            super()._redraw()


def trinomial_explorer(rng: Seed = None) -> Explorer:
    """Sliders for n, the true p and q, and the confidence level."""
    scene = TrinomialScene(running_tally=False)

    def draw(seed: int, n: int, level: float, p: float, q: float) -> Pixels:
        truth = np.array([p, q, max(1 - p - q, 0)])
        return scene.draw(sample(n, truth, rng=seed).astype(float), truth, level)

    p, q, _ = EXAMPLE_PROBABILITIES
    return _TrinomialExplorer(draw, 10**6, {"p": (p, 0, 1), "q": (q, 0, 1)}, rng)


def cubic_explorer(rng: Seed = None) -> Explorer:
    """Sliders for n, the true A, B and C of a centered cubic, and the confidence level."""
    scene = CenteredScene(running_tally=False)

    def draw(seed: int, n: int, level: float, A: float, B: float, C: float) -> Pixels:
        truth = CubicUniform.centered(A, B, C)
        return scene.draw(truth.sample(n, seed), truth, level)

    A, B, C = EXAMPLE_CUBIC.A, EXAMPLE_CUBIC.B, EXAMPLE_CUBIC.C
    return Explorer(draw, 3000, {"A": (A, 0, 10), "B": (B, 0, 1), "C": (C, 0.02, 2)}, rng)
