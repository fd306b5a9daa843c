"""An evaluation's figures as tables for a terminal."""

from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from vidsum.cli.console import plain_table
from vidsum_core.base.text import printable
from vidsum_core.evaluation.figures import TITLES, Figures, shown

if TYPE_CHECKING:
    from vidsum_core.evaluation.intervals import Interval
    from vidsum_core.evaluation.results import Evaluation


def figures_table(evaluation: "Evaluation") -> Table:
    table = _table("")
    table.add_row("model", *_cells(evaluation.figures()), style="bold")
    table.add_row(
        "  95% interval",
        *(span(name, evaluation.interval(name)).replace(" to", "\nto") for name in TITLES),
        style="dim",
    )
    table.add_row("random", *_cells(evaluation.figures("random")))
    table.add_row("human", *_cells(evaluation.figures("human")))
    return table


def video_table(evaluation: "Evaluation") -> Table:
    table = _table("video")
    for title in ("random F", "human F", "human tau"):
        table.add_column(title.replace(" ", "\n"), justify="right")
    for result in evaluation.results:
        baselines = _cells(result.random)[1], *_cells(result.human)[1:3]
        table.add_row(Text(printable(result.video.name)), *_cells(result.model), *baselines)
    return table


def _table(corner: str) -> Table:
    table = plain_table()
    table.add_column(corner, overflow="fold")
    for title in TITLES.values():
        table.add_column(title, justify="right", no_wrap=True)
    return table


def _cells(figures: Figures) -> list[str]:
    return [shown(name, value) for name, value in figures._asdict().items()]


def span(figure: str, interval: "Interval") -> str:
    return (
        f"{shown(figure, interval.low)} to {shown(figure, interval.high)}"
        if interval.video_count > 1
        else "n/a"
    )
