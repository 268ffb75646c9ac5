"""Rerun every notebook under strict nbval, in a sandbox so that images/ is left alone."""

import os
import subprocess
import sys

from .pairs import NOTEBOOKS, find_pairs
from .sandbox import QUIET, sandbox

NBVAL = ["--nbval", "--nbval-current-env", "--nbval-cell-timeout=900"]


def main() -> None:
    pairs = find_pairs()
    for pair in pairs:
        # nbval passes a cell that was never run.
        code = [cell for cell in pair.latest().cells if cell.cell_type == "code" and cell.source]
        if any(cell.execution_count is None for cell in code):
            sys.exit(f"{pair.ipynb} has cells without stored output: run make render.")
    with sandbox() as box:
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *NBVAL]
        command += ["--numprocesses=auto", "--dist=loadfile", *(pair.ipynb.name for pair in pairs)]
        result = subprocess.run(command, cwd=box.root / NOTEBOOKS, env=os.environ | QUIET)
    sys.exit(result.returncode)


if __name__ == "__main__":
    main()
