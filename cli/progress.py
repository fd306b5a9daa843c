"""Progress and the time left: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn

from vidsum.cli.console import remarks
from vidsum_core.base.text import counted, duration
from vidsum_core.runner.run import Run

_LOG_SECONDS = 15


@contextmanager
def showing_progress(run: Run) -> Iterator[None]:
    total = len(run.plan.jobs)

    def describe() -> str:
        finished = total - run.tally.not_tried
        return f"of {counted(total, 'video')}" + f", {finished:,} finished" * (finished > 0)

    with showing_share(describe) as show:
        run.on_progress.append(show)
        yield


@contextmanager
def showing_task(task: str) -> Iterator[Callable[[float], None]]:
    """The core's `Progress`."""
    with showing_share(lambda: task) as show:
        show(0)
        yield show


@contextmanager
def showing_share(describe: Callable[[], str]) -> Iterator[Callable[[float], None]]:
    columns = SpinnerColumn(), BarColumn(), TaskProgressColumn(), TextColumn("{task.description}")
    bar = Progress(
        *columns, console=remarks, transient=True, refresh_per_second=4, disable=not remarks.is_terminal
    )
    task = bar.add_task("starting", total=None)
    began, logged = None, time.monotonic()

    def show(share: float) -> None:
        nonlocal began, logged
        now = time.monotonic()
        began = began or now
        text = describe()
        if 0 < share < 1 and now - began > 1:
            text += f", about {duration((now - began) * (1 - share) / share)} left"
        bar.update(task, completed=share, total=1, description=text)
        if not remarks.is_terminal and now - logged > _LOG_SECONDS and share < 0.99:
            logged = now
            remarks.print(f"{share:.0%} {text}")

    if remarks.is_terminal:
        with bar:
            yield show
    else:
        yield show
