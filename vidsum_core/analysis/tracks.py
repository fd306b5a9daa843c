"""A video's tracks. Each comes from the store if it is there, and is made and stored if it is not."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.activity import ActivityMeter
from vidsum_core.analysis.extract import activity_alone, extract
from vidsum_core.analysis.happenings import Happenings
from vidsum_core.analysis.sentences import phrases_in, sentences_of
from vidsum_core.analysis.shots import shot_starts
from vidsum_core.analysis.sound import Levels, speech_and_loudness
from vidsum_core.analysis.views import Views
from vidsum_core.analysis.words import NO_WORDS, Words
from vidsum_core.base.errors import UnreadableVideoError
from vidsum_core.base.heartbeat import locked
from vidsum_core.base.keys import key_of
from vidsum_core.base.machine import ThreadBudget
from vidsum_core.base.ranges import NO_RANGES, Ranges
from vidsum_core.media.listening import heard
from vidsum_core.media.probe import was_misread
from vidsum_core.media.source import SourceFile, Stamp
from vidsum_core.media.subtitles import Subtitles
from vidsum_core.settings import FeatureOptions
from vidsum_core.store.analysis import Analysis, read_analysis, write_analysis
from vidsum_core.store.space import FeatureSpace
from vidsum_core.store.stills import writing_stills
from vidsum_core.store.store import Entry, Store
from vidsum_core.store.tracks import ACTIVITY, LOUDNESS, SHOTS, SPEECH, Track


@dataclass(frozen=True)
class Tracks:
    source: SourceFile
    entry: Entry
    analysis: Analysis  # the features, the measures of each picture, and every frame's time
    activity: NDArray[np.void]
    speech: Levels
    loudness: Levels
    # `all_tracks_of` adds these.
    words: Words = NO_WORDS
    captions: Subtitles | None = None  # from a transcript, for a video without subtitles
    views: Views | None = None

    @cached_property
    def shot_starts(self) -> NDArray[np.int64]:
        return self.derived(SHOTS, lambda: shot_starts(self.analysis, self.happenings.slide_starts))

    @cached_property
    def happenings(self) -> Happenings:
        return Happenings.of(self.analysis, self.activity)

    def sentences(self, longest_seconds: float) -> Ranges:
        written = self.words.sentence_seconds if self.words.is_punctuated else NO_RANGES
        return sentences_of(self.phrases, longest_seconds, written)

    @cached_property
    def phrases(self) -> Ranges:
        return phrases_in(self.speech, self.loudness)

    def derived(self, track: Track, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """A track that is computed from the features."""
        features = self.analysis.features
        # Another decoder or device may have made the features again since, with slightly different values.
        made_from = key_of(len(features), float(features.lengths.sum(dtype=np.float64)))
        if (values := self.entry.read(track, made_from)) is None:
            values = compute()
            self.entry.write(track, values, made_from)
        return values


def tracks_of(
    source: str | Path | SourceFile,
    options: FeatureOptions,
    space: FeatureSpace | None = None,
    budget: ThreadBudget | None = None,
) -> Tracks:
    """Reads the video only for what the store lacks. Without `space`, it is the one that the options ask for."""
    source, store = SourceFile.of(source), Store(options.store_folder)
    stamp, budget = source.stamp(), budget or ThreadBudget()
    entry = Entry(
        store, space or options.feature_space(), store.content_of(source, stamp), options.sound_tracks
    )
    if (analysis := _stored_analysis(source, entry)) is None:
        with locked(entry.path("locks", ".lock")):  # a duplicate, or another run, may be at it already
            analysis = _stored_analysis(source, entry) or _analysed(source, stamp, entry, options, budget)
    activity = entry.read(ACTIVITY)
    if activity is None or len(activity) != len(analysis.features):
        activity = activity_alone(source, analysis, options.decoder, budget.threads)
        source.check_unchanged(stamp)
        entry.write(ACTIVITY, activity)
    analysis = replace(analysis, features=replace(analysis.features, space=entry.space))
    return Tracks(source, entry, analysis, activity, *_sound_tracks(source, stamp, entry, analysis))


def _stored_analysis(source: SourceFile, entry: Entry) -> Analysis | None:
    analysis = read_analysis(entry.features_path)
    return None if analysis and was_misread(source, analysis.info, analysis.problem) else analysis


def _sound_tracks(
    source: SourceFile, stamp: Stamp, entry: Entry, analysis: Analysis
) -> tuple[Levels, Levels]:
    speech, loudness = entry.read(SPEECH), entry.read(LOUDNESS)
    if speech is None or loudness is None:
        waves = (
            heard(source, analysis.duration_seconds, entry.sound_tracks) if analysis.info.has_sound else ()
        )
        speech, loudness = speech_and_loudness(waves)
        source.check_unchanged(stamp)
        entry.write(SPEECH, speech)
        entry.write(LOUDNESS, loudness)
    return speech, loudness


def _analysed(
    source: SourceFile, stamp: Stamp, entry: Entry, options: FeatureOptions, budget: ThreadBudget
) -> Analysis:
    """The tracks that need the pictures share one decoding."""
    activity = ActivityMeter()
    with writing_stills(entry.stills_path) as stills:
        try:
            analysis = extract(source, entry, options, budget, stills, activity)
        except UnreadableVideoError:
            source.check_unchanged(stamp, looks_unfinished=True)
            raise
        source.check_unchanged(stamp, looks_unfinished=analysis.problem is not None)
    entry.write(ACTIVITY, activity.track())
    write_analysis(entry.features_path, analysis, str(source))
    return analysis
