"""A progress bar for work that turns out to be long."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def progress(items: Iterable[Item], total: int, description: str) -> Iterable[Item]:
    """Appears after two seconds and clears itself. TQDM_DISABLE=1 turns it off."""
    from tqdm import tqdm

    # A notebook paints stderr pink, like an error, even after the bar has cleared itself.
    stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
    return tqdm(items, description, total, file=stream, delay=2, mininterval=0.5, leave=False)
