"""What Prefect's UI shows of a training or an evaluation."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from prefect import get_run_logger
from prefect.artifacts import create_table_artifact

from vidsum.flows.progress import ProgressBar
from vidsum.tasks.training import epoch_line
from vidsum_core.base.text import duration
from vidsum_core.evaluation.figures import TITLES, shown
from vidsum_core.evaluation.results import Evaluation, notes_of, rows_of

_SHOWN_EVERY_SECONDS = 5


def log_epoch(epoch: int, figures: dict[str, float]) -> None:
    get_run_logger().info("%s", epoch_line(epoch, figures))


@contextmanager
def showing_task(task: str) -> Iterator[Callable[[float], None]]:
    """The core's `Progress`: a bar, and the time left in the log."""
    bar = ProgressBar(task.capitalize())
    began = last = time.monotonic()

    def show(share: float) -> None:
        nonlocal last
        if 0 < share < 1 and (now := time.monotonic()) - last > _SHOWN_EVERY_SECONDS:
            last = now
            bar.show(share)
            get_run_logger().info("%s, about %s left", task, duration((now - began) * (1 - share) / share))

    yield show
    bar.show(1)


def show_figures(evaluations: Sequence[Evaluation], description: str) -> None:
    table = [
        {"scores": who} | {TITLES[name]: shown(name, value) for name, value in figures._asdict().items()}
        for who, figures in rows_of(evaluations)
    ]
    create_table_artifact(table, description=description)
    for note in notes_of(evaluations):
        get_run_logger().warning("%s", note)
