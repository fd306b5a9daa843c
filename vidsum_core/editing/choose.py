"""From a video's tracks and scores to its edit, and to the summary that describes it."""

import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.shots import shot_start_seconds
from vidsum_core.analysis.tracks import Tracks
from vidsum_core.base.budget import Budget
from vidsum_core.base.ranges import lengths
from vidsum_core.editing.edit import Edit, Footage
from vidsum_core.editing.filler import without_filler
from vidsum_core.editing.marks import NO_MARKS, Marks
from vidsum_core.editing.selector import select_parts
from vidsum_core.editing.summary import Span, Summary
from vidsum_core.editing.timeline import BREATH_SECONDS, Timeline
from vidsum_core.media.info import COPY_START, PLAYS_AS_IS
from vidsum_core.settings import SummaryOptions

Scores = NDArray[np.float32]


def choose(tracks: Tracks, scores: Scores, options: SummaryOptions, marks: Marks = NO_MARKS) -> Edit:
    budget_seconds = _budget_seconds(tracks, options, marks)
    timeline = timeline_of(tracks, budget_seconds, options.lossless)
    timeline = without_filler(timeline, tracks.words, scores, budget_seconds)
    # A fixed camera's events must be shown from their start, wherever the keyframes lie.
    may_copy = timeline.events is None and not (
        options.lossless or tracks.analysis.problem or tracks.analysis.info.is_light
    )
    keyed = timeline.from_keyframes(tracks.analysis, COPY_START | PLAYS_AS_IS) if may_copy else None
    keyed = keyed if keyed and len(keyed.starts_seconds) else None
    return Edit.of(footage_of(tracks), select_parts(timeline, scores, budget_seconds, marks, keyed))


def timeline_of(tracks: Tracks, budget_seconds: float, copied: bool = False) -> Timeline:
    sentences = tracks.sentences(budget_seconds - 3 * BREATH_SECONDS)
    return Timeline.of_analysis(tracks.analysis, tracks.shot_starts, tracks.happenings, sentences, copied)


def footage_of(tracks: Tracks) -> Footage:
    analysis = tracks.analysis
    return Footage(
        tracks.source,
        analysis.info,
        analysis.duration_seconds,
        analysis.frames,
        tracks.entry.sound_tracks,
        tracks.captions,
    )


def summary_of(
    edit: Edit, tracks: Tracks, scores: Scores, model: str, options: SummaryOptions, marks: Marks = NO_MARKS
) -> Summary:
    analysis = tracks.analysis
    return Summary(
        source=str(tracks.source),
        status="partial" if analysis.problem else "ok",
        problem=analysis.problem,
        duration_seconds=analysis.duration_seconds,
        recorded_at=edit.parts[0].footage.header.recorded_at,
        budget_seconds=round(_budget_seconds(tracks, options, marks), 6),
        model=model,
        feature_space=tracks.entry.space,
        settings=options.model_dump(
            include={"budget", "lossless", "sound_tracks"}
            | options.meaning_settings.keys() & {"about", "transcribe"}
        ),
        segments=[Span.model_validate(part, from_attributes=True) for part in edit.parts],
        shots=_shots(tracks, scores),
        active_seconds=round(lengths(tracks.happenings.active).sum(), 3),
        speech_seconds=round(lengths(tracks.phrases).sum(), 3),
        events=_events(tracks, scores),
        marks=list(marks.ranges),
        own_budget=marks.budget,
    )


def _budget_seconds(tracks: Tracks, options: SummaryOptions, marks: Marks) -> float:
    return Budget.parse(marks.budget or options.budget).seconds_of(tracks.analysis.duration_seconds)


def _shots(tracks: Tracks, scores: Scores) -> list[Span]:
    analysis, starts = tracks.analysis, tracks.shot_starts
    edges = [0.0, *shot_start_seconds(analysis, starts)[1:], analysis.duration_seconds]
    means = np.add.reduceat(scores.astype(np.float64), starts) / np.diff(starts, append=len(scores))
    return [
        Span(start_seconds=start, end_seconds=end, score=round(mean, 4))
        for start, end, mean in zip(edges, edges[1:], means, strict=False)
    ]


def _events(tracks: Tracks, scores: Scores) -> list[Span]:
    times, events = tracks.analysis.features.times_seconds, tracks.happenings.events
    return [
        Span(
            start_seconds=start,
            end_seconds=end,
            score=round(float(scores[slice(*times.searchsorted((start, end)))].mean()), 4),
        )
        for start, end in (() if events is None else events)
    ]
