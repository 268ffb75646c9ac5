"""Execute the notebooks side by side. Each one's files are replaced only once all its cells ran."""

import os
import re
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Any

from nbclient import NotebookClient
from nbformat import NotebookNode
from traitlets.config import Config

from .pairs import NOTEBOOKS, Pair, PairError, find_pairs, replace
from .sandbox import QUIET, sandbox

CELL_TIMEOUT = 900
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}

interrupted = Event()
running: list[NotebookClient] = []


def say(pair: Pair, message: str) -> None:
    sys.stdout.write(f"{pair.name}: {message}\n")
    sys.stdout.flush()


def execute(pair: Pair, notebook: NotebookNode, folder: Path) -> None:
    last_report = time.monotonic()

    def before_cell(cell_index: int, **_: Any) -> None:
        nonlocal last_report
        if interrupted.is_set():
            raise PairError("interrupted")
        if time.monotonic() - last_report > 2:
            last_report = time.monotonic()
            say(pair, f"cell {cell_index + 1} of {len(notebook.cells)}")

    client = NotebookClient(
        notebook,
        kernel_name=KERNEL["name"],
        timeout=CELL_TIMEOUT,
        record_timing=False,
        coalesce_streams=True,
        store_widget_state=False,
        shutdown_kernel="immediate",
        on_cell_start=before_cell,
        # Local sockets: kernels that start together cannot race for a port.
        config=Config({"KernelManager": {"transport": "ipc", "ip": str(folder / ".kernel")}}),
        extra_arguments=["--HistoryManager.enabled=False"],
    )
    running.append(client)
    client.execute(cwd=str(folder))


def make_reproducible(notebook: NotebookNode) -> None:
    notebook.metadata.update(kernelspec=KERNEL, language_info={"name": "python"})
    notebook.metadata.pop("widgets", None)
    notebook.nbformat_minor = 5
    for number, cell in enumerate(notebook.cells, start=1):
        cell.id = f"cell-{number}"
        for volatile in ("execution", "trusted"):
            cell.metadata.pop(volatile, None)


def render(pair: Pair, notebook: NotebookNode) -> bool:
    started = time.monotonic()
    try:
        if interrupted.is_set():
            return False
        say(pair, "running")
        with sandbox() as box:
            execute(pair, notebook, box.root / NOTEBOOKS)
            make_reproducible(notebook)
            pair.write(notebook)
            for path in box.written():
                replace(path, (box.root / path).read_bytes())
    except Exception as error:  # a kernel killed while it starts can fail in any way
        cause = (
            "Interrupted."
            if interrupted.is_set()
            else re.sub(r"\x1b\[[\d;]*m", "", str(error) or repr(error))
        )
        say(pair, f"FAILED\n{cause}")
        return False
    say(pair, f"done in {time.monotonic() - started:.0f} s")
    return True


def stop(*_: object) -> None:
    """Stop the kernels, but let a notebook that is being written finish."""
    interrupted.set()
    for client in running:
        if process := getattr(client.km and client.km.provisioner, "process", None):
            process.kill()


def main() -> None:
    os.environ.update(QUIET)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    try:
        pairs = find_pairs(sys.argv[1:])
        notebooks = [pair.latest() for pair in pairs]
    except PairError as error:
        sys.exit(str(error))
    with ThreadPoolExecutor(max(4, os.cpu_count() or 1)) as pool:
        succeeded = list(pool.map(render, pairs, notebooks))
    sys.exit(130 if interrupted.is_set() else not all(succeeded))


if __name__ == "__main__":
    main()
