"""What an evaluation found."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidsum_core.datasets.values import DatasetVideo
from vidsum_core.evaluation.figures import BASELINES, Figures
from vidsum_core.evaluation.intervals import Interval, bootstrap, paired_bootstrap
from vidsum_core.evaluation.metrics import mean_figures

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class VideoResult:
    video: DatasetVideo
    fold: int | None  # counted from 1
    scores: NDArray[Any]  # per sample or per frame
    chosen: NDArray[np.bool_]  # (frames,)
    model: Figures
    salience: Figures  # unknown for a video without features
    random: Figures
    human: Figures

    def row(self) -> dict[str, Any]:
        return {
            "key": self.video.key,
            "name": self.video.name,
            "fold": self.fold,
            **_plain(self.model),
            **{who: _plain(getattr(self, who)) for who in BASELINES},
        }


@dataclass(frozen=True, eq=False)
class Evaluation:
    label: str  # of the model or the scores
    results: tuple[VideoResult, ...]
    notes: tuple[str, ...] = ()
    protocol: Mapping[str, Any] = field(default_factory=dict)  # what a repeat would need

    def figures(self, who: str = "model") -> Figures:
        """`who` can also be one of the baselines."""
        return mean_figures(getattr(result, who) for result in self.results)

    def interval(self, figure: str) -> Interval:
        videos, values = zip(*self._by_video(figure), strict=True)
        return bootstrap(values, videos)

    def gain_over(self, other: "Evaluation | str", figure: str = "kendall_tau") -> Interval:
        """A paired bootstrap against a baseline, or against another evaluation on the videos that both have."""
        theirs = self._by_video(figure, other) if isinstance(other, str) else other._by_video(figure)
        return paired_bootstrap(self._by_video(figure), theirs)

    @property
    def baselines(self) -> list[str]:
        """Those that a table should show."""
        has_salience = self.label != "salience" and any(result.video.features for result in self.results)
        return [who for who in BASELINES if who != "salience" or has_salience]

    def summary(self) -> dict[str, Any]:
        """As JSON takes it. A figure that cannot be had is None."""
        return {
            "format_version": FORMAT_VERSION,
            "model": self.label,
            **_plain(self.figures()),
            **{who: _plain(self.figures(who)) for who in BASELINES},
            "interval_95": {figure: _plain(self.interval(figure)) for figure in Figures._fields},
            **{
                f"gain_over_{who}": {
                    figure: _plain(self.gain_over(who, figure)) for figure in Figures._fields
                }
                for who in ("salience", "random")
            },
            **self.protocol,
            "notes": list(self.notes),
            "videos": [result.row() for result in self.results],
        }

    def _by_video(self, figure: str, who: str = "model") -> list[tuple[str, float]]:
        return [(result.video.identity, getattr(getattr(result, who), figure)) for result in self.results]


def rows_of(evaluations: Sequence[Evaluation]) -> list[tuple[str, Figures]]:
    """Each model, and then the baselines, on the videos of the one that has most."""
    labels = [evaluation.label for evaluation in evaluations]
    fullest = max(evaluations, key=lambda evaluation: len(evaluation.results))
    return [(evaluation.label, evaluation.figures()) for evaluation in evaluations] + [
        (who, fullest.figures(who)) for who in fullest.baselines if who not in labels
    ]


def notes_of(evaluations: Sequence[Evaluation]) -> list[str]:
    """A note that does not hold for all of them says whose it is."""
    notes = (
        note if all(note in other.notes for other in evaluations) else f"{evaluation.label}: {note}"
        for evaluation in evaluations
        for note in evaluation.notes
    )
    return list(dict.fromkeys(notes))


def summary_of(evaluations: Sequence[Evaluation]) -> dict[str, Any]:
    """What `vidsum evaluate --json` prints."""
    summaries = [evaluation.summary() for evaluation in evaluations]
    return (
        summaries[0] if len(summaries) == 1 else {"format_version": FORMAT_VERSION, "evaluations": summaries}
    )


def _plain(values: Figures | Interval) -> dict[str, float | None]:
    """JSON has no NaN."""
    return {name: None if math.isnan(value) else value for name, value in values._asdict().items()}
