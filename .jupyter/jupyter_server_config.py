"""Read by `make lab`. The token and the loopback address keep Jupyter's defaults."""

c.ServerApp.contents_manager_class = "scripts.lab.PairedContents"  # noqa: F821
