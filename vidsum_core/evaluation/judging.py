"""Scores in, results beside those of salience, random scores and people out."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.text import some_of
from vidsum_core.datasets.completion import completed
from vidsum_core.datasets.values import DatasetVideo
from vidsum_core.evaluation.figures import UNKNOWN, Figures
from vidsum_core.evaluation.metrics import Judge, papers_selection
from vidsum_core.evaluation.options import RANDOM_DRAWS, SelectionName
from vidsum_core.evaluation.product_selection import product_selection
from vidsum_core.evaluation.results import Evaluation, VideoResult
from vidsum_core.models.salience import Salience
from vidsum_core.scoring.choice import Scorer

# A video, its fold if it has one, and its scores.
Prediction = tuple[DatasetVideo, int | None, NDArray[Any]]
Baselines = tuple[Figures, Figures, Figures]  # of salience, random scores and people


def predictions(
    scorer: Scorer, videos: Sequence[DatasetVideo], fold: int | None = None
) -> Iterator[Prediction]:
    for video in videos:
        yield video, fold, scorer.score(video.example().features)


def judge(
    predicted: Iterable[Prediction],
    label: str,
    selection: SelectionName = "papers",
    random_draws: int = RANDOM_DRAWS,
    known: dict[DatasetVideo, Baselines] | None = None,
) -> Evaluation:
    """`known` keeps the baselines from one call to the next, since they cost more than the rest."""
    select = product_selection if selection == "product" else papers_selection
    known = {} if known is None else known
    results, shotless, unrated = [], [], []
    for video, fold, scores in predicted:
        if not video.is_labelled:
            raise VidsumError(f"{video.name} is a test video, but has no labels")
        if not np.isfinite(scores).all():
            raise VidsumError(f"{label} gave {video.name} scores that are NaN or infinite")
        whole = completed(video)
        panel = Judge(whole, select)
        if video not in known:
            salience = panel.figures(Salience().score(video.features)) if video.features else UNKNOWN
            known[video] = salience, panel.random(random_draws), panel.human()
        figures = panel.figures(scores), *known[video]
        results.append(VideoResult(whole, fold, scores, panel.chosen(scores), *figures))
        shotless += [video.name] * (video.shots is None)
        unrated += [video.name] * (video.ratings is None and video.summaries is not None)
    if not results:
        raise VidsumError("there is no labelled video to test on")
    unranked = [result.video.name for result in results if np.isnan(result.model.kendall_tau)]
    empty = [result.video.name for result in results if not result.chosen.any()]
    notes = [
        text.format(some_of(list(dict.fromkeys(names))))
        for names, text in (
            (shotless, "The file gives no shots for {}, so vidsum made its own."),
            (unrated, "With no ratings for {}, tau and rho are against each annotator's yes-or-no summary."),
            (unranked, "The labels rank nothing in {}, which tau and rho therefore leave out."),
            (empty, "No shot was chosen in {}, so the F-score there is 0."),
        )
        if names
    ]
    return Evaluation(label, tuple(results), tuple(notes))
