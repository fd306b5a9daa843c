"""From a video's tracks and scores to its edit, and to the summary that describes it."""

import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.shots import shot_start_seconds
from vidsum_core.analysis.tracks import Tracks
from vidsum_core.base.budget import Budget
from vidsum_core.editing.edit import Edit, Footage
from vidsum_core.editing.selector import select_parts
from vidsum_core.editing.summary import Span, Summary
from vidsum_core.editing.timeline import Timeline
from vidsum_core.settings import SummaryOptions

Scores = NDArray[np.float32]


def choose(tracks: Tracks, scores: Scores, options: SummaryOptions) -> Edit:
    timeline = Timeline.of_analysis(tracks.analysis, tracks.shot_starts, copied=options.lossless)
    return Edit.of(footage_of(tracks), select_parts(timeline, scores, _budget_seconds(tracks, options)))


def footage_of(tracks: Tracks) -> Footage:
    analysis = tracks.analysis
    return Footage(
        tracks.source, analysis.info, analysis.duration_seconds, analysis.frames, tracks.entry.sound_tracks
    )


def summary_of(edit: Edit, tracks: Tracks, scores: Scores, model: str, options: SummaryOptions) -> Summary:
    analysis = tracks.analysis
    return Summary(
        source=str(tracks.source),
        status="partial" if analysis.problem else "ok",
        problem=analysis.problem,
        duration_seconds=analysis.duration_seconds,
        recorded_at=edit.parts[0].footage.header.recorded_at,
        budget_seconds=round(_budget_seconds(tracks, options), 6),
        model=model,
        feature_space=tracks.entry.space,
        settings=options.model_dump(include={"budget", "lossless", "sound_tracks"}),
        segments=[Span.model_validate(part, from_attributes=True) for part in edit.parts],
        shots=_shots(tracks, scores),
    )


def _budget_seconds(tracks: Tracks, options: SummaryOptions) -> float:
    return Budget.parse(options.budget).seconds_of(tracks.analysis.duration_seconds)


def _shots(tracks: Tracks, scores: Scores) -> list[Span]:
    analysis, starts = tracks.analysis, tracks.shot_starts
    edges = [0.0, *shot_start_seconds(analysis, starts)[1:], analysis.duration_seconds]
    means = np.add.reduceat(scores.astype(np.float64), starts) / np.diff(starts, append=len(scores))
    return [
        Span(start_seconds=start, end_seconds=end, score=round(mean, 4))
        for start, end, mean in zip(edges, edges[1:], means, strict=False)
    ]
