import subprocess
import sys
import tracemalloc

import imageio.v3 as iio
import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from oracles import ROOT
from PIL import Image, ImageSequence
from scipy import stats

from helpers import animations, cubic, plots, trinomial
from helpers.animations._gif import write_gif
from helpers.animations._scenes import CenteredScene, TrinomialScene

SIZES = [10, 30, 100, 300, 1000]
TRUTH = np.array([0.3, 0.3, 0.4])
# The heat map's axes, in pixels from the top left.
LEFT, BOTTOM, SIDE = 54, 348, 300


def frames_of(path):
    return iio.imread(path, mode="RGB").astype(np.int16)


def timing_of(path):
    with Image.open(path) as gif:
        return gif.size, gif.info["loop"], [f.info["duration"] for f in ImageSequence.Iterator(gif)]


def near(frame, colour):
    return np.abs(frame - 255 * np.array(to_rgb(colour))).max(axis=-1) < 45


def bright_spot(frame):
    """(p, q) of the middle of the yellow part of the heat map."""
    rows, columns = np.nonzero(
        (frame[..., 0] > 230) & (frame[..., 1] > 150) & (frame[..., 2] < 160)
    )
    p, q = (columns + 0.5 - LEFT) / SIDE, (BOTTOM - rows - 0.5) / SIDE
    inside = (p > 0) & (q > 0) & (p + q < 1)
    return p[inside].mean(), q[inside].mean()


@pytest.mark.parametrize("name", [f"{series}{n}" for series in ("lik", "cubic") for n in SIZES])
def test_committed_gifs_have_the_promised_size_and_timing(name):
    assert timing_of(ROOT / f"images/{name}.gif") == ((800, 400), 0, [500] * 100)


def test_the_five_trinomial_gifs_are_small():
    assert sum((ROOT / f"images/lik{n}.gif").stat().st_size for n in SIZES) <= 3_900_000


@pytest.mark.parametrize("n", SIZES)
def test_committed_frames_show_their_samples_without_flicker(n):
    frames = frames_of(ROOT / f"images/lik{n}.gif")
    for frame, counts in zip(frames, trinomial.sample(n, TRUTH, 100, rng=n), strict=True):
        assert bright_spot(frame) == pytest.approx(counts[:2] / n, abs=0.006 + 0.6 / n)
        assert near(frame[100:BOTTOM, LEFT : LEFT + SIDE], plots.REGION).sum() > 10
    for still in (np.s_[:, BOTTOM + 6 :, :400], np.s_[:, :, :48], np.s_[:, 30:, 740:]):
        assert (frames[still] == frames[still][0]).all()


def test_the_growing_sample_closes_in_on_the_truth():
    frames = frames_of(ROOT / "images/lik_growth.gif")
    warm = (frames[..., 0] - frames[..., 2] > 100)[:, 170:BOTTOM, LEFT : LEFT + SIDE].sum(
        axis=(1, 2)
    )
    assert warm[0] > 30 * warm[-1] > 0
    assert bright_spot(frames[-1]) == pytest.approx(TRUTH[:2], abs=0.05)


@pytest.mark.parametrize("name", ["cubic10", "cubic1000", "cubic_general_growth"])
def test_every_cubic_frame_shows_a_fit_in_both_panels(name):
    fitted = near(frames_of(ROOT / f"images/{name}.gif")[:, 84:356], plots.ESTIMATE)
    assert fitted[..., :400].sum(axis=(1, 2)).min() > 150
    assert fitted[..., 400:].sum(axis=(1, 2)).min() > 150


def test_the_file_holds_what_was_drawn(tmp_path):
    scene = TrinomialScene(running_tally=False)
    samples = [(2, 3, 5), (10, 0, 0), (10, 0, 0), (0, 4, 6), (3e5, 3e5, 4e5)]
    drawn = [scene.draw(np.array(counts, float), TRUTH).copy() for counts in samples]
    decoded = frames_of(write_gif(tmp_path / "a.gif", drawn, 2))
    error = np.abs(decoded - np.array(drawn)[..., :3]).max(axis=-1)
    assert np.quantile(error, 0.995) < 8
    assert error.max() < 60
    assert (decoded[:, 0, 0] == 255).all()
    # At a million the needle is thinner than a pixel, yet runs from the floor to the top.
    assert (
        (decoded[-1, 120:280, 490:560, 0] - decoded[-1, 120:280, 490:560, 1] > 8).any(axis=1).all()
    )


def test_the_tally_counts_the_regions_that_hold_the_truth():
    scene, samples = TrinomialScene(running_tally=True), trinomial.sample(10, TRUTH, 60, rng=1)
    for counts in samples:
        scene.draw(counts.astype(float), TRUTH)
    ratios = stats.multinomial.pmf(samples, 10, TRUTH) / stats.multinomial.pmf(
        samples, 10, samples / 10
    )
    assert scene._count.text.startswith(f"{(ratios >= 0.05).sum()} of 60")


def test_a_frame_does_not_depend_on_the_one_before():
    flat, peaked = cubic.CubicUniform.centered(0, 1, 1), cubic.CubicUniform.centered(4, 0.4, 0.5)
    used, data = CenteredScene(running_tally=False), peaked.sample(30, rng=1)
    used.draw(flat.sample(10, rng=1), flat)
    assert (used.draw(data, peaked) == CenteredScene(running_tally=False).draw(data, peaked)).all()


FILMS = [
    animations.trinomial_gif,
    animations.trinomial_growth_gif,
    animations.cubic_gif,
    animations.cubic_growth_gif,
]


@pytest.mark.parametrize("film", FILMS)
def test_a_seed_fixes_the_file_whatever_the_users_style(film, tmp_path):
    first = film(40, tmp_path / "new folder/a.gif", frames=3, fps=4, rng=1)
    with mpl.rc_context({"font.size": 30, "figure.facecolor": "k", "lines.antialiased": False}):
        second = film(40, tmp_path / "b.gif", frames=3, fps=4, rng=1)
    assert first.read_bytes() == second.read_bytes()
    assert first.read_bytes() != film(40, second, frames=3, fps=4, rng=2).read_bytes()
    assert timing_of(first) == ((800, 400), 0, [250] * 3)


@pytest.mark.parametrize("film", FILMS)
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n": 0}, "n must be at least"),
        ({"n": 10**10}, "limit"),
        ({"frames": 10_001}, "limit of 10,000"),
        ({"frames": 0}, "frames must be at least 1"),
        ({"fps": 0}, "fps"),
        ({"path": "notes.txt"}, r"end in \.gif"),
    ],
)
def test_bad_options_write_nothing(film, options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=cause):
        film(**{"n": 20, "path": "a.gif"} | options)
    assert not list(tmp_path.iterdir())


def test_a_shifted_cubic_is_not_animated_as_a_centered_one(tmp_path):
    with pytest.raises(ValueError, match="centered on zero"):
        animations.cubic_gif(10, tmp_path / "a.gif", distribution=cubic.CubicUniform(-1, 4, -3, 1))


def test_an_interrupted_gif_leaves_the_old_one(tmp_path):
    def interrupted():
        yield np.zeros((4, 4, 4), np.uint8)
        raise KeyboardInterrupt

    (path := tmp_path / "a.gif").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        write_gif(path, interrupted(), 2)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_gif_shows_itself(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (
        animations.trinomial_gif(5, "a (1).gif", frames=1)
        ._repr_markdown_()
        .endswith("(a%20%281%29.gif)")
    )
    assert "base64" in animations.trinomial_gif(5, tmp_path / "a.gif", frames=1)._repr_markdown_()


def test_frames_are_not_held_in_memory(tmp_path):
    animations.trinomial_gif(100, tmp_path / "a.gif", frames=1)
    tracemalloc.start()
    animations.trinomial_gif(100, tmp_path / "a.gif", frames=100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * 800 * 400


def test_p_and_q_push_each_other_and_the_button_resamples():
    explorer = animations.trinomial_explorer(rng=1)
    p, q = explorer.controls["p"], explorer.controls["q"]
    p.value = 0.9
    assert (p.value, q.value) == (0.9, 0.1)
    q.value = 0.6
    assert (p.value, q.value) == (0.4, 0.6)
    before = explorer.picture.value
    explorer.button.click()
    assert explorer.picture.value != before


@pytest.mark.parametrize("make", [animations.trinomial_explorer, animations.cubic_explorer])
def test_every_end_of_every_slider_draws(make):
    explorer, rng = make(rng=1), np.random.default_rng(1)
    for name in rng.choice(list(explorer.controls), 40):
        slider, before = explorer.controls[name], explorer.picture.value
        if hasattr(slider, "options"):
            slider.index = 0 if slider.index else len(slider.options) - 1
        else:
            slider.value = slider.min if slider.value > slider.min else slider.max
        assert explorer.picture.value != before


def test_without_a_live_kernel_there_is_only_the_still(monkeypatch):
    live = animations.cubic_explorer(rng=1)._repr_mimebundle_()
    monkeypatch.setenv("LIKELIHOOD_STILLS_ONLY", "1")
    still = animations.cubic_explorer(rng=1)._repr_mimebundle_()
    assert set(live) - set(still) == {"application/vnd.jupyter.widget-view+json"}
    assert iio.imread(still["image/png"]).shape[:2] == (400, 800)


@pytest.mark.parametrize(
    ("name", "never"),
    [
        ("trinomial", {"matplotlib", "helpers.cubic", "scipy.stats"}),
        ("cubic", {"matplotlib", "helpers.trinomial", "scipy.stats"}),
        ("plots", {"helpers.animations"}),
        ("animations", {"matplotlib.pyplot", "ipywidgets"}),
    ],
)
def test_imports_run_one_way(name, never):
    code = f"import sys, helpers.{name}; print(*sys.modules)"
    assert not never & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
