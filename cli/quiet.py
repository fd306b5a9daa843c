"""Keeping the libraries' logs off the user's terminal."""

import logging
import os
import warnings


def quiet_libraries() -> None:
    """Call it before Prefect is imported. A run's log still goes to the Prefect server."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault("DASK_LOGGING__DISTRIBUTED", "critical")
    logging.lastResort = logging.NullHandler()
    warnings.simplefilter("ignore")
