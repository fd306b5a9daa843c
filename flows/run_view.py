"""What Prefect's UI shows of a run: its progress, its log, and a table of failures and results."""

import time

from prefect import get_run_logger
from prefect.artifacts import create_table_artifact

from vidsum.flows.progress import ProgressBar
from vidsum_core.archive.manifest import PAGE_NAME
from vidsum_core.base.text import counted, duration, printable
from vidsum_core.base.urls import source_name
from vidsum_core.job import Outcome
from vidsum_core.outputs.record import Row
from vidsum_core.runner.run import Run

_UPDATE_SECONDS = 5.0
_FIRST_LOG_SECONDS = 15.0
_MOST_ROWS = 200
_MOST_LOGGED_FAILURES = 20
_NAME_CHARACTERS = 30  # of about 85 that the table shows in a window 1280 pixels wide


class RunView:
    def __init__(self, run: Run) -> None:
        self._run, self._logger = run, get_run_logger()
        self._results: list[Row] = []
        self._progress = ProgressBar(f"{counted(len(run.plan.jobs), 'video')} to do")
        self._began_at = self._updated_at = self._logged_at = time.monotonic()
        run.on_progress.append(self._show_progress)
        run.on_outcome.append(self._note)
        self._logger.info("Scoring with %s on %s", run.plan.setup.model.label, run.plan.setup.model.space)

    def finish(self) -> None:
        tally, setup = self._run.tally, self._run.plan.setup
        self._progress.show(1, str(tally))
        # The newest failures first, since those of earlier runs lead the tally.
        if rows := [*tally.failed[::-1], *self._results][:_MOST_ROWS]:
            create_table_artifact(
                [_cells(row) for row in rows],
                description=f"{tally}. Failures come first; the manifest has every row.",
            )
        for note in filter(None, [*self._run.notes(), self._run.plan.not_taken]):
            self._logger.warning("%s", note)
        self._logger.info(
            "%s. Results: %s", tally, setup.out / PAGE_NAME if setup.out else setup.store.folder
        )

    def _show_progress(self, share: float) -> None:
        now, tally, total = time.monotonic(), self._run.tally, len(self._run.plan.jobs)
        if now - self._updated_at > _UPDATE_SECONDS:
            self._updated_at = now
            self._progress.show(share, str(tally))
        # Ever more seldom, so that a run of days logs a few dozen lines.
        if now - self._logged_at > max(_FIRST_LOG_SECONDS, (now - self._began_at) / 8):
            self._logged_at = now
            self._logger.info(
                "%.0f%% of the work is done, and %d of %d videos", 100 * share, total - tally.not_tried, total
            )

    def _note(self, outcome: Outcome) -> None:
        row = outcome.row
        if row.status != "failed":
            self._results += [row] * (len(self._results) < _MOST_ROWS)
        elif len(self._run.tally.failed) - len(self._run.plan.known_failures) <= _MOST_LOGGED_FAILURES:
            self._logger.warning("%s failed: %s", printable(row.path), row.error)


def _cells(row: Row) -> dict[str, str]:
    """The UI shows cells as plain text on one line, so a long name would push the cause out of sight."""
    name = source_name(row.path)
    half = _NAME_CHARACTERS // 2
    return {
        "video": name if len(name) <= _NAME_CHARACTERS else f"{name[:half]}…{name[1 - half :]}",
        "result": row.error or row.status,
        "length": _length(row.duration_seconds),
        "summary": _length(row.summary_seconds),
        "path": printable(row.path),
    }


def _length(seconds: float | None) -> str:
    return "" if seconds is None else duration(seconds)
