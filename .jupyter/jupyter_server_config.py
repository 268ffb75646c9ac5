"""Read by `make lab`. The token and the loopback address keep Jupyter's defaults."""

import os
import shutil
from pathlib import Path

c = get_config()  # noqa: F821
c.ServerApp.contents_manager_class = "scripts.lab.PairedContents"
# The notebooks link to ../images, whatever root a personal configuration prefers.
c.ServerApp.root_dir = os.getcwd()
c.LabApp.extra_labextensions_path = [os.path.abspath(".jupyter/labextensions")]
# Kernels show figures only while this is unset.
os.environ.pop("MPLBACKEND", None)

# A copy of a notebook in notebooks/mine gets its own data/ and ../images/.
for shared, own in [("notebooks/data", "notebooks/mine/data"), ("images", "notebooks/images")]:
    os.makedirs(own, exist_ok=True)
    for path in Path(shared).glob("*.*"):
        if not Path(own, path.name).exists():
            shutil.copy(path, own)
