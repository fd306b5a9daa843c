"""Dask runs this in each local worker as it starts."""

import gc
import os
import signal


def dask_setup(worker: object) -> None:
    # Ctrl-C is for the run to handle. A spawned worker has not inherited that.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A worker's failures reach the user as outcomes, and its log goes to Prefect.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    # The imported libraries are a million objects that no collection needs to visit.
    gc.freeze()
