"""The tracks that tell what a video says and shows. Only subtitles are read without being asked for."""

from dataclasses import replace

import numpy as np

from vidsum_core.analysis.downloads import named_speech_model
from vidsum_core.analysis.image_text import image_text_model
from vidsum_core.analysis.tracks import Tracks, tracks_of
from vidsum_core.analysis.transcript import transcript_of
from vidsum_core.analysis.views import views_of
from vidsum_core.analysis.words import NO_WORDS, Words
from vidsum_core.base.heartbeat import step_of_analysis
from vidsum_core.base.machine import ThreadBudget
from vidsum_core.media.source import SourceFile
from vidsum_core.media.subtitles import Subtitles, embedded_subtitles, sidecar_subtitles
from vidsum_core.settings import SummaryOptions
from vidsum_core.store.space import FeatureSpace
from vidsum_core.store.store import Entry
from vidsum_core.store.subtitles import read_subtitles, write_subtitles
from vidsum_core.store.tracks import SUBTITLES

# Seconds of a core for a minute of 720p video, roughly. They only keep the time left honest.
_DECODING_SECONDS, _VIEWS_SECONDS, _TRANSCRIPT_SECONDS = 2.5, 1.2, 20.0


def all_tracks_of(
    source: SourceFile, options: SummaryOptions, space: FeatureSpace, budget: ThreadBudget
) -> Tracks:
    """Those of `tracks_of`, the words, and the views if the options need them."""
    costs = np.cumsum(
        [_DECODING_SECONDS, _VIEWS_SECONDS * options.needs_views, _TRANSCRIPT_SECONDS * options.transcribe]
    )
    decoded, viewed, _ = (costs / costs[-1]).tolist()
    with step_of_analysis(0, decoded):
        tracks = tracks_of(source, options, space, budget)
    entry, seconds = tracks.entry, tracks.analysis.duration_seconds
    subtitles, views, captions = source_subtitles(source, entry), None, None
    found = Words.of_tracks(subtitles, tracks.phrases, seconds) if subtitles else []
    if options.needs_views:
        with step_of_analysis(decoded, viewed):
            model = image_text_model(options.image_text_model)
            views = views_of(source, entry, tracks.analysis, model, options.device, budget)
    if options.transcribe and not found and len(tracks.phrases):
        with step_of_analysis(viewed, 1):
            transcript = transcript_of(
                source,
                entry,
                tracks.phrases,
                named_speech_model(options.speech_model),
                options.device,
                budget,
            )
        found = [Words.of_cues(transcript.cues, tracks.phrases, seconds)]
        captions = replace(transcript, cues=found[0].lines())
    return replace(tracks, words=found[0] if found else NO_WORDS, captions=captions, views=views)


def source_subtitles(source: SourceFile, entry: Entry) -> list[Subtitles]:
    """The files beside the video are read each time, since they can change while it does not."""
    if (embedded := read_subtitles(entry, SUBTITLES)) is None:
        stamp, embedded = source.stamp(), embedded_subtitles(source)
        if entry.store.content_of(source, stamp) == entry.content:
            write_subtitles(entry, SUBTITLES, embedded)
    return sidecar_subtitles(source) + embedded
