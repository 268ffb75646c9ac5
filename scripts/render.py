"""Execute the notebooks side by side. Each one's files are replaced only once all its cells ran."""

import os
import re
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from nbclient import NotebookClient
from traitlets.config import Config

from .cells import KERNEL
from .pairs import MINE, Pair, PairError, find_pairs, replace
from .sandbox import CELL_TIMEOUT, QUIET, dated_files, sandbox

interrupted = Event()
running: list[NotebookClient] = []


def say(pair: Pair, message: str) -> None:
    print(f"{pair.name}: {message}\n", end="", flush=True)


def check_interrupt(**_: object) -> None:
    if interrupted.is_set():
        raise InterruptedError


def render(pair: Pair) -> bool:
    started = time.monotonic()
    try:
        notebook = pair.latest()
        notebook.metadata.kernelspec = KERNEL
        say(pair, "running")
        with sandbox(mine=pair.md.parent == MINE) as root:
            at_start = dated_files(root)
            client = NotebookClient(
                notebook,
                timeout=CELL_TIMEOUT,
                record_timing=False,
                coalesce_streams=True,
                store_widget_state=False,
                shutdown_kernel="immediate",
                on_cell_start=check_interrupt,
                # Local sockets: kernels that start together cannot race for a port.
                config=Config(KernelManager={"transport": "ipc", "ip": str(root / ".kernel")}),
                extra_arguments=["--HistoryManager.enabled=False"],
            )
            running.append(client)
            client.execute(cwd=str(root / pair.md.parent))
            for notice in pair.write(notebook):
                say(pair, notice)
            for path, _ in dated_files(root) - at_start:
                replace(path.relative_to(root), path.read_bytes())
    except Exception as error:  # a kernel killed while it starts can fail in any way
        cause = re.sub(r"\x1b\[[\d;]*m", "", str(error) or repr(error))
        say(pair, "interrupted" if interrupted.is_set() else f"FAILED\n{cause}")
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
        pairs = find_pairs(" ".join(sys.argv[1:]))
    except PairError as error:
        sys.exit(str(error))
    # The longest first, so that none runs on alone at the end.
    pairs.sort(key=lambda pair: -len(pair.stored.get(pair.md, b"")))
    with ThreadPoolExecutor(max(4, os.cpu_count() or 1)) as pool:
        succeeded = list(pool.map(render, pairs))
    sys.exit(130 if interrupted.is_set() else not all(succeeded))


if __name__ == "__main__":
    main()
