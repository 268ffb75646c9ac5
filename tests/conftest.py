import os
import shutil
import subprocess

import matplotlib.pyplot as plt
import pytest
from oracles import ROOT

os.environ["TQDM_DISABLE"] = "1"
plt.switch_backend("agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The project's files as a clone would have them, on a path with a space in it."""
    copy = tmp_path_factory.mktemp("clone") / "my likelihood"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    return copy


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "Install chromium, or set CHROMIUM to the path of a Chrome-like browser."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
