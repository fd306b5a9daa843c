"""What Prefect's UI shows of a run: its progress, its log, and tables of failures and results."""

import re
import time
from collections.abc import Sequence

from prefect import get_run_logger
from prefect.artifacts import create_markdown_artifact

from vidsum.flows.progress import ProgressBar
from vidsum_core.archive.manifest import PAGE_NAME
from vidsum_core.base.text import counted, duration, printable
from vidsum_core.job import Outcome
from vidsum_core.outputs.record import Row
from vidsum_core.runner.run import Run

_UPDATE_SECONDS = 5.0
_FIRST_LOG_SECONDS = 15.0
_MOST_ROWS = 200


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
        failures = [(_code(row.folder or row.path), _cause(row)) for row in tally.failed[::-1][:_MOST_ROWS]]
        results = [
            (
                _code(row.folder or row.path),
                row.status,
                *map(_length, (row.duration_seconds, row.summary_seconds)),
            )
            for row in self._results
        ]
        tables = _table(("failed", "cause"), failures) + _table(
            ("video", "status", "length", "summary"), results
        )
        create_markdown_artifact(f"{tally}. The manifest has every row.\n\n{tables}", description="Results")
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
        if outcome.row.status != "failed" and len(self._results) < _MOST_ROWS:
            self._results.append(outcome.row)


def _table(titles: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> str:
    lines = [titles, ("---",) * len(titles), *rows] if rows else []
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines) + "\n"


def _length(seconds: float | None) -> str:
    return "" if seconds is None else duration(seconds)


def _cause(row: Row) -> str:
    """Plain words stay plain, so that they wrap. Any other word may be a user's, and is set as code."""
    words = (row.error or "").split()
    return " ".join(word if re.fullmatch(r"[A-Za-z0-9'-]+[,:;.]?", word) else _code(word) for word in words)


def _code(text: str) -> str:
    """Markdown shows a code span as it is. In a table, only a bar still needs its backslash."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {printable(text)} {fence}".replace("|", "\\|")
