"""Read by `make lab`. The token and the loopback address keep Jupyter's defaults."""

from scripts.pairs import stamp_on_save

c.ContentsManager.pre_save_hook = stamp_on_save  # noqa: F821
