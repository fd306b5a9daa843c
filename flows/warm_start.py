"""Importing once for all local workers. Light to import, so that it can start while the rest still loads."""

import multiprocessing
import signal
import sys
import threading

from vidsum_core.base.machine import limit_library_threads

# macOS has a fork server too, but its proxy lookup, which Prefect's client calls, may crash after a fork.
START_METHOD = "forkserver" if sys.platform == "linux" else "spawn"
_STAGE_MODULES = [
    "vidsum.flows.summarize",
    "vidsum.flows.worker_setup",
    "prefect.task_engine",
    "prefect_dask",
    "pandas",
]


def warm_workers() -> None:
    """Start the process that workers are forked from, also after a crash. Later calls do nothing."""
    limit_library_threads()
    if START_METHOD == "spawn":
        return
    from multiprocessing import forkserver

    multiprocessing.set_forkserver_preload(_STAGE_MODULES)
    if threading.current_thread() is not threading.main_thread():
        forkserver.ensure_running()
        return
    # Ctrl-C is for the run to handle, and an ignored signal stays ignored in a child.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        forkserver.ensure_running()
    finally:
        signal.signal(signal.SIGINT, handler)
