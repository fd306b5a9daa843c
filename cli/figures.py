"""An evaluation's figures as tables for a terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from vidsum.cli.console import plain_table
from vidsum_core.base.text import printable
from vidsum_core.evaluation.figures import TITLES, Figures, shown

if TYPE_CHECKING:
    from vidsum_core.evaluation.intervals import Interval
    from vidsum_core.evaluation.results import Evaluation


def figures_table(evaluations: Sequence["Evaluation"]) -> Table:
    from vidsum_core.evaluation.results import rows_of

    table = _table("")
    for number, (label, figures) in enumerate(rows_of(evaluations)):
        table.add_row(
            Text(printable(label)), *_cells(figures), style="bold" if number < len(evaluations) else None
        )
        if number == 0 and len(evaluations) == 1:
            spans = (span(name, evaluations[0].interval(name)).replace(" to", "\nto") for name in TITLES)
            table.add_row("  95% interval", *spans, style="dim")
    return table


def video_table(evaluation: "Evaluation") -> Table:
    table = _table("video")
    for title in ("salience tau", "random F", "human F", "human tau"):
        table.add_column(title.replace(" ", "\n"), justify="right")
    for result in evaluation.results:
        baselines = _cells(result.salience)[2], _cells(result.random)[1], *_cells(result.human)[1:3]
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
