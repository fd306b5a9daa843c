"""Dask runs this in each local worker as it starts."""

import gc
import os


def dask_setup(worker: object) -> None:
    # A worker's failures reach the user as outcomes, and its log goes to Prefect.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    # The imported libraries are a million objects that no collection needs to visit.
    gc.freeze()
