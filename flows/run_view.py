"""What Prefect's UI shows of a run: its progress, and a table of results and failures."""

import re
import time

from prefect import get_run_logger
from prefect.artifacts import create_table_artifact

from vidsum.flows.progress import ProgressBar
from vidsum_core.archive.job import Outcome
from vidsum_core.archive.row import Row
from vidsum_core.archive.run import Run

_UPDATE_SECONDS = 5.0
_MOST_ROWS = 200


class RunView:
    def __init__(self, run: Run) -> None:
        self._run, self._logger = run, get_run_logger()
        self._results: list[Row] = []
        self._progress = ProgressBar(f"{len(run.plan.jobs):,} videos to do")
        self._updated_at = time.monotonic()
        run.on_progress.append(self._show_progress)
        run.on_outcome.append(self._note)
        self._logger.info("Scoring with %s on %s", run.plan.setup.model.label, run.plan.setup.model.space)
        for notice in run.plan.notices:
            self._logger.warning("%s", notice)

    def finish(self) -> None:
        account = self._run.account
        self._update(1.0)
        table = [
            {
                "video": _as_text(row.path),
                "status": row.status,
                "seconds": round(row.duration_seconds or 0, 1),
                "summary seconds": round(row.summary_seconds or 0, 1),
                "error": _as_text(row.error or ""),
            }
            for row in (account.failed + self._results)[:_MOST_ROWS]
        ]
        create_table_artifact(
            table, description=f"{account}. Failures come first; the manifest has every row."
        )

    def _show_progress(self, share: float) -> None:
        if time.monotonic() - self._updated_at > _UPDATE_SECONDS:
            self._update(share)

    def _update(self, share: float) -> None:
        self._updated_at = time.monotonic()
        self._progress.show(share, str(self._run.account))

    def _note(self, outcome: Outcome) -> None:
        if outcome.row.status != "failed" and len(self._results) < _MOST_ROWS:
            self._results.append(outcome.row)


def _as_text(text: str) -> str:
    """The UI reads cells as Markdown."""
    return re.sub(r"([\\`*<>\[\]])", r"\\\1", text)
