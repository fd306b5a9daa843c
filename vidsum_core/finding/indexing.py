"""Bringing a folder's two indexes up to date. A video that cannot be indexed is left out, with a warning."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from vidsum_core.analysis.image_text import ImageTextModel
from vidsum_core.analysis.meaning import source_subtitles
from vidsum_core.analysis.sentences import phrases_in
from vidsum_core.analysis.transcript import joined
from vidsum_core.analysis.views import Views, views_of
from vidsum_core.analysis.words import Words
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.keys import key_of
from vidsum_core.base.machine import ThreadBudget
from vidsum_core.base.ranges import NO_RANGES
from vidsum_core.base.urls import is_url
from vidsum_core.finding.options import SearchOptions
from vidsum_core.finding.pictures import PictureIndex
from vidsum_core.finding.speech import SpeechIndex
from vidsum_core.finding.videos import Video
from vidsum_core.media.sidecars import sidecars_key
from vidsum_core.store.analysis import read_analysis
from vidsum_core.store.store import Store
from vidsum_core.store.subtitles import read_subtitles
from vidsum_core.store.tracks import LOUDNESS, SPEECH, Track, views_track

OnProgress = Callable[[float], None]  # the share of the indexing that is done


def picture_index(
    folder: Path,
    videos: Sequence[Video],
    options: SearchOptions,
    model: ImageTextModel,
    on_progress: OnProgress,
) -> PictureIndex:
    track, by_content = views_track(model.named.key), {video.content: video for video in videos}
    index = PictureIndex.read(folder / str(track))
    if index and not by_content.keys() >= set(index.contents):
        index = None
    known = set(index.contents if index else ())
    new = [video for content, video in by_content.items() if content not in known]
    entries = {}
    for video in new:
        with _or_left_out(video):
            entries[video] = video.entry(options)
    lacking = [video for video, entry in entries.items() if entry.read(track) is None]
    total_seconds, done_seconds = sum(video.duration_seconds for video in lacking) or 1, 0.0
    if lacking:
        on_progress(0)
        model.picture_tower(options.device)  # a model that cannot be had is no video's fault
    for video in lacking:

        def on_share(share: float, before: float = done_seconds, own: float = video.duration_seconds) -> None:
            on_progress(min((before + share * own) / total_seconds, 1))

        with _or_left_out(video):
            entry = entries[video]
            analysis = read_analysis(entry.features_path) or video.analysed(entry, options).analysis
            views_of(video.file, entry, analysis, model, options.device, ThreadBudget(), on_share)
        done_seconds += video.duration_seconds
    entries = {video: entry for video, entry in entries.items() if entry.track_path(track).exists()}

    def stored() -> Iterator[tuple[str, Views]]:
        for video, entry in entries.items():
            if (views := entry.read(track)) is not None:
                yield video.content, views

    return index if index and not entries else PictureIndex.write(folder / str(track), stored(), index)


def update_speech_index(index: SpeechIndex, videos: Sequence[Video], options: SearchOptions) -> None:
    """It holds every language of the subtitles, and any transcript that the store has."""
    transcripts = Store(options.store_folder).transcripts()
    keys = index.keys()
    for gone in keys.keys() - {video.folder for video in videos}:
        index.put(gone, None)
    for video in videos:
        own = transcripts.get(video.content, [])
        key = key_of(video.content, "" if is_url(video.source) else sidecars_key(video.file), own)
        if keys.get(video.folder) != key:
            with _or_left_out(video):
                index.put(video.folder, key, _words_of(video, own, options))


def _words_of(video: Video, transcripts: list[Track], options: SearchOptions) -> list[Words]:
    entry = video.entry(options)
    newest = next((parts for track in transcripts if (parts := read_subtitles(entry, track))), None)
    if not (tracks := source_subtitles(video.file, entry) + ([joined(newest)] if newest else [])):
        return []
    speech, loudness = entry.read(SPEECH), entry.read(LOUDNESS)
    phrases = NO_RANGES if speech is None or loudness is None else phrases_in(speech, loudness)
    return Words.of_tracks(tracks, phrases, video.duration_seconds)


@contextmanager
def _or_left_out(video: Video) -> Iterator[None]:
    try:
        yield
    except (VidsumError, OSError) as error:
        warnings.warn(f"{video.source} was left out: {error}", stacklevel=1)
