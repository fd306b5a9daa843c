"""From a stored analysis to a summary."""

import numpy as np
from numpy.typing import NDArray

from vidsum_core.features.analysis import Analysis
from vidsum_core.features.derived import derived
from vidsum_core.features.store import Entry
from vidsum_core.scoring.choice import ModelChoice, load_scorer
from vidsum_core.selection.budget import Budget
from vidsum_core.selection.timeline import Timeline
from vidsum_core.selection.watchable import select_parts
from vidsum_core.settings import SummaryOptions
from vidsum_core.shots import boundaries
from vidsum_core.summary import Span, Summary


def summary_of(
    source: str, entry: Entry, analysis: Analysis, model: ModelChoice, options: SummaryOptions
) -> Summary:
    starts = derived(entry, analysis, boundaries.METHOD, lambda: boundaries.shot_starts(analysis))
    scores = stored_scores(entry, analysis, model)
    budget_seconds = Budget.parse(options.budget).seconds_of(analysis.duration_seconds)
    timeline = Timeline.of_analysis(analysis, starts, copied=options.lossless)
    return Summary(
        source=source,
        status="partial" if analysis.problem else "ok",
        problem=analysis.problem,
        duration_seconds=analysis.duration_seconds,
        budget_seconds=round(budget_seconds, 6),
        model=model.label,
        feature_space=model.space,
        settings=options.model_dump(include={"budget", "lossless"}),
        segments=select_parts(timeline, scores, budget_seconds),
        shots=shots_of(analysis, starts, scores),
    )


def stored_scores(entry: Entry, analysis: Analysis, model: ModelChoice) -> NDArray[np.float32]:
    return derived(entry, analysis, model.fingerprint, lambda: load_scorer(model).score(analysis.features))


def shots_of(analysis: Analysis, starts: NDArray[np.int64], scores: NDArray[np.float32]) -> list[Span]:
    edges = [0.0, *boundaries.shot_start_seconds(analysis, starts)[1:], analysis.duration_seconds]
    means = np.add.reduceat(scores.astype(np.float64), starts) / np.diff(starts, append=len(scores))
    return [
        Span(start_seconds=start, end_seconds=end, score=round(mean, 4))
        for start, end, mean in zip(edges, edges[1:], means, strict=False)
    ]
