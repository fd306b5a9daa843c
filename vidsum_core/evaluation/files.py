"""An evaluation as files: its figures, the per-video table and the plots."""

import csv
import io
import json
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from vidsum_core.base.atomic import write_atomically
from vidsum_core.base.errors import VidsumError
from vidsum_core.evaluation.figures import Figures
from vidsum_core.evaluation.plots import overview_plot, video_plot
from vidsum_core.evaluation.results import Evaluation

# Numbered, since keys repeat across folds and data sets. Nothing else in the folder has such a name.
_PLOT_NAME = re.compile(r"plot-\d{4,}-[\w-]*\.png")


def check_folder(folder: Path) -> None:
    """Only an earlier evaluation is written over. Call it before a long training, too."""
    if folder.exists() and not folder.is_dir():
        raise VidsumError(f"{folder} is a file: give --out a folder")
    taken = [name for name in ("videos.csv", "overview.png") if (folder / name).exists()]
    if taken and not (folder / "evaluation.json").exists():
        raise VidsumError(f"{folder / taken[0]} is not from an evaluation: choose another --out")


def write_evaluations(evaluations: Sequence[Evaluation], folder: Path) -> None:
    """Several get a folder each, such as 1-linear."""
    for number, evaluation in enumerate(evaluations, 1):
        own = folder / f"{number}-{_file_name(evaluation.label[-80:])}" if len(evaluations) > 1 else folder
        write_evaluation(evaluation, own)


def write_evaluation(evaluation: Evaluation, folder: Path) -> None:
    """Plots of an earlier evaluation go, so that the folder describes one."""
    check_folder(folder)
    written = set()
    for name, content in _files(evaluation):
        write_atomically(folder / name, content)
        written.add(folder / name)
    for plot in (folder / "plots").iterdir():
        if plot not in written and _PLOT_NAME.fullmatch(plot.name):
            plot.unlink()


def _files(evaluation: Evaluation) -> Iterator[tuple[str, str | bytes]]:
    yield "evaluation.json", json.dumps(evaluation.summary(), indent=2) + "\n"
    yield "videos.csv", _table(evaluation)
    yield "overview.png", overview_plot(evaluation)
    for number, result in enumerate(evaluation.results, 1):
        yield f"plots/plot-{number:04}-{_file_name(result.video.key[:80])}.png", video_plot(result)


def _file_name(text: str) -> str:
    return re.sub(r"[^\w-]", "_", text, flags=re.ASCII)


def _table(evaluation: Evaluation) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    columns = [who + figure for who in ("", "random_", "human_", "salience_") for figure in Figures._fields]
    writer.writerow(["key", "name", "fold", *columns])
    for result in evaluation.results:
        values = (*result.model, *result.random, *result.human, *result.salience)
        names = (_as_text(result.video.key), _as_text(result.video.name))
        writer.writerow(
            [*names, result.fold, *("" if math.isnan(value) else round(value, 4) for value in values)]
        )
    return text.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return re.sub(r"^(?=[=+\-@\t\r])", "'", cell)
