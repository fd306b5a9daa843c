"""A progress bar in Prefect's UI."""

from typing import cast
from uuid import UUID

from prefect import get_run_logger
from prefect.artifacts import create_progress_artifact, update_progress_artifact


class ProgressBar:
    def __init__(self, description: str) -> None:
        self._id = cast(UUID, create_progress_artifact(0.0, description=description))
        self._logger = get_run_logger()

    def show(self, share: float, description: str | None = None) -> None:
        try:
            update_progress_artifact(self._id, round(100 * share), description)
        except Exception as error:  # the view is no reason to stop the work
            self._logger.warning("Cannot update the progress: %s", error)
