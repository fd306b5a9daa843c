"""What an evaluation found."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from vidsum_core.datasets.values import DatasetVideo
from vidsum_core.evaluation.figures import Figures
from vidsum_core.evaluation.intervals import Interval, bootstrap, paired_bootstrap
from vidsum_core.evaluation.metrics import mean_figures

FORMAT_VERSION = 1
Who = Literal["model", "random", "human"]


@dataclass(frozen=True, eq=False)
class VideoResult:
    video: DatasetVideo
    fold: int | None  # counted from 1
    scores: NDArray[Any]  # per sample or per frame
    chosen: NDArray[np.bool_]  # (frames,)
    model: Figures
    random: Figures
    human: Figures

    def row(self) -> dict[str, Any]:
        return {
            "key": self.video.key,
            "name": self.video.name,
            "fold": self.fold,
            **_plain(self.model),
            "random": _plain(self.random),
            "human": _plain(self.human),
        }


@dataclass(frozen=True, eq=False)
class Evaluation:
    label: str  # of the model or the scores
    results: tuple[VideoResult, ...]
    notes: tuple[str, ...] = ()
    protocol: Mapping[str, Any] = field(default_factory=dict)  # what a repeat would need

    def figures(self, who: Who = "model") -> Figures:
        return mean_figures(getattr(result, who) for result in self.results)

    def interval(self, figure: str) -> Interval:
        videos, values = zip(*self._by_video(figure), strict=True)
        return bootstrap(values, videos)

    def gain_over_random(self, figure: str) -> Interval:
        return paired_bootstrap(self._by_video(figure), self._by_video(figure, "random"))

    def gain_over(self, other: "Evaluation", figure: str = "kendall_tau") -> Interval:
        """A paired bootstrap on the videos that both evaluated."""
        return paired_bootstrap(self._by_video(figure), other._by_video(figure))

    def summary(self) -> dict[str, Any]:
        """The object that `vidsum evaluate --json` prints. A figure that cannot be had is None."""
        return {
            "format_version": FORMAT_VERSION,
            "model": self.label,
            **_plain(self.figures()),
            "random": _plain(self.figures("random")),
            "human": _plain(self.figures("human")),
            "interval_95": {figure: _plain(self.interval(figure)) for figure in Figures._fields},
            "gain_over_random": {figure: _plain(self.gain_over_random(figure)) for figure in Figures._fields},
            **self.protocol,
            "notes": list(self.notes),
            "videos": [result.row() for result in self.results],
        }

    def _by_video(self, figure: str, who: Who = "model") -> list[tuple[str, float]]:
        return [(result.video.identity, getattr(getattr(result, who), figure)) for result in self.results]


def _plain(values: Figures | Interval) -> dict[str, float | None]:
    """JSON has no NaN."""
    return {name: None if math.isnan(value) else value for name, value in values._asdict().items()}
