"""Scores in, results beside the random and human figures out."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.text import some_of
from vidsum_core.datasets.completion import completed
from vidsum_core.datasets.values import DatasetVideo
from vidsum_core.evaluation.metrics import Judge, papers_selection
from vidsum_core.evaluation.options import RANDOM_DRAWS, SelectionName
from vidsum_core.evaluation.product_selection import product_selection
from vidsum_core.evaluation.results import Evaluation, VideoResult
from vidsum_core.scoring.choice import Scorer

# A video, its fold if it has one, and its scores.
Prediction = tuple[DatasetVideo, int | None, NDArray[Any]]


def evaluate_scorer(scorer: Scorer, videos: Sequence[DatasetVideo], label: str) -> Evaluation:
    """One model on the labelled ones among these videos, with the papers' selection."""
    return judge(predictions(scorer, [video for video in videos if video.is_labelled]), label)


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
) -> Evaluation:
    select = product_selection if selection == "product" else papers_selection
    results, shotless, unrated = [], [], []
    for video, fold, scores in predicted:
        if not video.is_labelled:
            raise VidsumError(f"{video.name} is a test video, but has no labels")
        if not np.isfinite(scores).all():
            raise VidsumError(f"{label} gave {video.name} scores that are NaN or infinite")
        whole = completed(video)
        panel = Judge(whole, select)
        figures = panel.figures(scores), panel.random(random_draws), panel.human()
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
